"""The text of a memory file as it is saved, whether it came whole or with its middle cut out."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from inspector.model import SUMMARY_FILE, Entry, Kind
from inspector.text.decoding import utf16_codec

_CODEX_CUT = re.compile(r"…\d{1,12} (?:tokens|chars) truncated…")
_GAP = "\n\n…\n\n"
_OPENS_BLOCK = re.compile(r"^[ \t]*+(?:[-*+] |#{1,6} |$)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Copy:
    """`cut` is the number of entries before the gap of a partial copy."""

    entries: list[Entry]
    cut: int | None = None


def plain(data: bytes | str) -> str:
    """One spelling for a file on disk, in git and in a rollout, where Codex trims it."""
    raw = data.encode("utf-8", "replace") if isinstance(data, str) else data
    text = raw.decode(utf16_codec(raw) or "utf-8", "replace")
    text = text.replace("\r\n" if "\n" in text else "\r", "\n").strip().lstrip("\ufeff \n")
    return f"{text}\n" if text else ""


def from_rollout(injected: str) -> tuple[str, bool]:
    """An injected summary, and whether it is partial. The entries that the cut tore are left out."""
    text = plain(injected)
    marker = min(_CODEX_CUT.finditer(text), key=lambda found: abs(found.start() - len(text) // 2), default=None)
    if marker is None:
        return text, False
    return _whole_blocks_before(text[: marker.start()]) + _GAP + _whole_blocks_after(text[marker.end() :]), True


def is_cut_from(partial: str, whole: str) -> bool:
    head, _, tail = partial.rpartition(_GAP)
    return whole.startswith(head) and whole.endswith(tail)


def read_copy(file: str, text: str, partial: bool) -> Copy:
    from inspector.codex.entries import parse_entries

    if not partial:
        return Copy(parse_entries(file, text.encode()))
    head, _, tail = text.rpartition(_GAP)
    before = parse_entries(SUMMARY_FILE, head.encode())
    # Only the index has headings below the second level, so one of those tells where the cut ended.
    heading = next((line for line in tail.split("\n") if line.startswith("#")), "")
    in_index = heading.startswith("###") or (not heading and bool(before) and before[-1].kind is Kind.TOPIC)
    after = parse_entries(SUMMARY_FILE, tail.encode())
    if in_index:
        after = [replace(entry, kind=Kind.TOPIC) if entry.kind is Kind.TEXT else entry for entry in after]
    return Copy(before + after, len(before))


def _whole_blocks_before(head: str) -> str:
    starts = [found.start() for found in _OPENS_BLOCK.finditer(head)]
    return head[: starts[-1] if starts else 0].rstrip("\n")


def _whole_blocks_after(tail: str) -> str:
    rest = tail.partition("\n")[2]
    found = _OPENS_BLOCK.search(rest)
    return rest[found.start() :].lstrip("\n") if found else ""
