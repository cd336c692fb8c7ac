"""Memory text made safe to quote to a model."""

from __future__ import annotations

from inspector.text.clauses import untagged
from inspector.text.secrets import MASK, find_secrets, mask_secrets

_LONGEST = 600
_SHORTEST_PART = 4


def secrets_in(*texts: str) -> list[str]:
    return sorted({text[start:end] for text in texts for start, end in find_secrets(text)}, key=len, reverse=True)


def quotable(text: str, *around: str) -> str:
    """One short line without secrets. A password is known by the words around it, so `around` gives the texts that
    this one was cut from. A secret that the cut went through is masked too."""
    for secret in secrets_in(*around):
        text = MASK if text.strip() and text.strip() in secret else text.replace(secret, MASK)
        for size in range(min(len(secret), len(text)), _SHORTEST_PART - 1, -1):
            if text.startswith(secret[-size:]):
                text = MASK + text[size:]
            if text.endswith(secret[:size]):
                text = text[:-size] + MASK
    line = " ".join(untagged(mask_secrets(text)).replace('"', "'").split())
    line = line.encode("utf-8", "replace").decode()
    return line if len(line) <= _LONGEST else line[:_LONGEST] + "…"
