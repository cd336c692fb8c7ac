"""Reads a model's answer. It may come in any shape, and may quote words that nobody said."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from inspector.model import Evidence
from inspector.model.asking import BadAnswer
from inspector.text.secrets import MASK, mask_secrets

REMOVED = "[a quote that is not in the evidence]"
_REASON_LENGTH, _WORDING_LENGTH, _MOST_QUOTES = 2000, 1000, 20
_OPENING = re.compile(r'\{\s{0,100}"')
_QUOTED = re.compile(
    r"""\"[^"]{1,500}"|“[^“”]{1,500}”|「[^「」]{1,500}」|«[^«»]{1,500}»|(?<!\w)['‘][^'‘’]{1,500}['’](?!\w)"""
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_MARKS = "\"'“”‘’「」«» …"


def object_with(key: str, answer: str) -> dict[str, Any]:
    """The last object that has `key`: models like to wrap it in a code fence, or to think aloud first."""
    found, end = None, 0
    for opening in islice(_OPENING.finditer(answer), 2000):
        if opening.start() >= end:
            try:
                value, end = json.JSONDecoder(strict=False).raw_decode(answer, opening.start())
            except (ValueError, RecursionError):
                continue
            found = value if key in value else found
    if found is None:
        start = printable(answer[:2000])[:120]
        raise BadAnswer(f'it holds no JSON object with "{key}", and begins {start!r}' if start else "it is empty")
    return dict(found)


def checked_words(
    fields: dict[str, Any], evidence: Sequence[Evidence], sent: str
) -> tuple[str, str | None, tuple[Evidence, ...], int]:
    """An answer's reason, wording and quotes, and how many quotes were discarded.

    Quotes must stand in the evidence. The prose may also quote `sent`.
    """
    reason, wording, quoted = fields.get("reason"), fields.get("wording"), fields.get("quotes") or []
    if not isinstance(reason, str) or not reason.strip():
        raise BadAnswer('it gives no "reason"')
    if not isinstance(wording, str | None) or len(wording or "") > _WORDING_LENGTH:
        raise BadAnswer(f'"wording" is not a text of at most {_WORDING_LENGTH:,} characters')
    if not isinstance(quoted, list) or not all(isinstance(quote, str) for quote in quoted):
        raise BadAnswer('"quotes" is not a list of texts')
    located = [locate(quote, evidence) for quote in quoted[:_MOST_QUOTES]]
    quotable = (Evidence("", sent), *evidence)
    reason = _without_inventions(printable(reason)[:_REASON_LENGTH], quotable)
    wording = _without_inventions(printable(wording or "").removeprefix("- "), quotable)
    discarded = located.count(None) + reason.count(REMOVED) + wording.count(REMOVED)
    usable = wording if wording and REMOVED not in wording and MASK not in wording else None
    return reason, usable, tuple(dict.fromkeys(filter(None, located))), discarded


def locate(quote: str, evidence: Sequence[Evidence]) -> Evidence | None:
    """The passage as the evidence has it, with its true speaker. Only spacing and case may differ."""
    words = quote.strip(_MARKS).split()
    if not words or len(quote) > _REASON_LENGTH:
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)
    return next((replace(piece, text=found[0]) for piece in evidence if (found := pattern.search(piece.text))), None)


def quotations(prose: str) -> list[str]:
    return [_inside(found) for found in _QUOTED.finditer(prose)]


def printable(text: str) -> str:
    """One line of printable, valid Unicode."""
    line = " ".join(mask_secrets(_COLOUR.sub("", text)).split())
    return "".join(character for character in line if character.isprintable() or character in "\u200c\u200d")


def _without_inventions(prose: str, quotable: Sequence[Evidence]) -> str:
    return _QUOTED.sub(lambda found: found[0] if locate(_inside(found), quotable) else REMOVED, prose)


def _inside(quotation: re.Match[str]) -> str:
    return quotation[0][1:-1].strip(".,;…")
