"""What Codex makes of `memory_summary.md` when it starts a task. Checked against Codex 0.163 and 0.169."""

from __future__ import annotations

from inspector.codex.config import feature_key
from inspector.codex.home import Home
from inspector.model import SUMMARY_FILE
from inspector.model.health import SentSummary
from inspector.storage.files import cause, read_limited

SUMMARY_BYTES = 10_000
BYTES_PER_TOKEN = 4  # Codex's own estimate
# Unicode's White_Space, which Codex trims. `str.strip` would also take U+001C to U+001F.
_WHITESPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def trim(text: str) -> str:
    return text.strip(_WHITESPACE)


def sent_summary(home: Home) -> SentSummary:
    """What the next task gets from the active store. A bare folder is shown as if Codex used it."""
    if home.problems:
        return _withheld(" ".join(f"{problem.file}: {problem.message}" for problem in home.problems))
    if not home.bare and not home.memory_enabled:
        return _withheld(
            f"Memory is switched off: `{feature_key(home.config, 'memories')}` under [features] is not true."
        )
    if home.setting("memories", "use_memories") is False:
        return _withheld("`use_memories` under [memories] is false.")
    path = home.store_path(home.active) / SUMMARY_FILE
    try:
        return as_sent(read_limited(path))
    except (FileNotFoundError, NotADirectoryError):
        return _withheld(f"There is no {SUMMARY_FILE} in {path.parent.name}/.")
    except OSError as error:
        return _withheld(f"{SUMMARY_FILE} cannot be read: {cause(error)}.")


def as_sent(data: bytes) -> SentSummary:
    """Trim a summary and cut out its middle, as Codex does. A byte order mark and CRLF stay."""
    try:
        whole = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return _withheld(f"Line {line} of {SUMMARY_FILE} is not valid UTF-8, so Codex skips the whole file.")
    text = trim(whole)
    trimmed = text.encode()
    if not text:
        return _withheld(f"{SUMMARY_FILE} is empty.")
    if len(trimmed) <= SUMMARY_BYTES:
        return SentSummary(SUMMARY_BYTES, len(trimmed), text)
    half = SUMMARY_BYTES // 2
    head, tail = trimmed[:half].decode(errors="ignore"), trimmed[-half:].decode(errors="ignore")
    cut = text[len(head) : -len(tail)]
    tokens = -((SUMMARY_BYTES - len(trimmed)) // BYTES_PER_TOKEN)
    first = whole.count("\n", 0, len(whole) - len(whole.lstrip(_WHITESPACE)) + len(head)) + 1
    lines = first, first + cut.count("\n", 0, -1)
    return SentSummary(SUMMARY_BYTES, len(trimmed), head, f"…{tokens} tokens truncated…", tail, cut, lines)


def _withheld(reason: str) -> SentSummary:
    return SentSummary(SUMMARY_BYTES, withheld=reason)
