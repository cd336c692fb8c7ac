"""Adds a preference to the summary, where Codex will send it."""

from __future__ import annotations

from collections.abc import Iterator

from inspector.codex.entries import parse_entries
from inspector.codex.headings import heading_kind
from inspector.codex.injection import as_sent
from inspector.fix.files import exact_bytes, exact_text, line_ending
from inspector.model import SUMMARY_FILE, Entry, InspectorError, Kind
from inspector.text.blocks import scan

_HEADING = "## User preferences"
_EMPTY_SUMMARY = f"v1\n\n## User Profile\n\n{_HEADING}\n\n## General Tips\n\n## What's in Memory\n".encode()


def with_preference(data: bytes, bullet: str, *, must_be_sent: bool = True) -> bytes:
    """The summary with this Markdown bullet, at the first place where it is sent whole, and where it neither comes
    under a lead-in nor takes a line under itself. Every other byte stays."""
    data = data if data.strip() else _EMPTY_SUMMARY
    if reason := must_be_sent and as_sent(data).withheld:
        raise InspectorError(f"{reason} Mend it first.")
    ending = exact_bytes(line_ending(exact_text(data)))
    lines = exact_bytes(bullet).replace(b"\n", ending)
    expected = sorted(map(_sense, (*parse_entries(SUMMARY_FILE, data), *parse_entries(SUMMARY_FILE, lines))))
    fitting = (
        result
        for result in _insertions(data, lines + ending, ending)
        if sorted(map(_sense, parse_entries(SUMMARY_FILE, result))) == expected
    )
    fallback = None
    for result in fitting:
        sent = as_sent(result)
        if any(exact_text(lines) in part for part in (sent.head, sent.tail)):
            return result
        fallback = fallback or result
    if fallback is None or must_be_sent:
        raise InspectorError(f"{SUMMARY_FILE} has no place where Codex would send all of this. `trim` makes room.")
    return fallback


def _insertions(data: bytes, lines: bytes, ending: bytes) -> Iterator[bytes]:
    """After the last preference, before the first, or else in a section of its own at the top or at the end."""
    headings = [block for block in scan(data) if block.type == "heading"]
    own = next((block for block in headings if heading_kind(block.text) is Kind.PREFERENCE), None)
    places = []
    if own:
        limit = next((block.start for block in headings if block.start > own.start), len(data))
        under = [entry for entry in parse_entries(SUMMARY_FILE, data) if own.end <= entry.start < limit]
        places = [(under[-1].end, lines), (under[0].start, lines)] if under else []
        places += [(own.end, lines), (own.end, lines + ending)]
    section = exact_bytes(_HEADING) + ending + lines
    places += [(block.start, section + ending) for block in headings[:1]] + [(len(data), ending + section)]
    for at, added in places:
        gap = b"" if not at or data[:at].endswith((b"\n", b"\r")) else ending
        yield data[:at] + gap + added + data[at:]


def _sense(entry: Entry) -> tuple[str, tuple[str, ...]]:
    return entry.text, entry.lead_ins
