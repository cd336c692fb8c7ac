"""Reads an inbox. A candidate is a record with all that was written around it: a condition, a warning, a verdict."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence

from inspector.plugins.curated.markdown import Line, lines
from inspector.plugins.curated.records import Record, is_title, records_in
from inspector.text.cues import cues

# A ruler ends a candidate, and so does another candidate that was commented out.
_BORDER = re.compile(
    rb"(?:^|(?<=\r))[ \t]*(?:[-*_]{3,}\s*$|<!--(?:(?!-->).){0,4000}?Lesson\W{0,3}:)",
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)
_COMMENT = re.compile(rb"<!--.{0,2000}?-->", re.DOTALL)


def read_candidates(data: bytes) -> list[Record]:
    found = lines(data)
    records, starts = records_in(found), [line.start for line in found]
    headings: list[Line] = []
    position = 0
    for record, limit in zip(records, [*(each.start for each in records[1:]), len(data)], strict=False):
        first, after = bisect_left(starts, record.start), bisect_left(starts, record.end)
        for line in found[position : first + 1]:
            if line.kind == "heading":
                headings = [*(each for each in headings if each.level < line.level), line]
        record.under = [each.text for each in headings if each is not found[first] and _says_something(each)]
        headings, position = [each for each in headings if each is not found[first]], after
        end = _tail_end(data, record, found[first].level, found[after : bisect_left(starts, limit)], limit)
        record.tail = data[record.end : end]
        record.comments = [each.decode("utf-8", "replace") for each in _COMMENT.findall(data, record.start, record.end)]
    return records


def _says_something(heading: Line) -> bool:
    """Unlike the file's title, a date, or a heading such as "Candidates"."""
    has_letters = any(map(str.isalpha, heading.text))
    return heading.start > 3 and has_letters and not cues.has("candidate_plain_heading", heading.text)


def _tail_end(data: bytes, record: Record, level: int, following: Sequence[Line], limit: int) -> int:
    """The end of the last line before the next candidate, ruler, or heading that is not below the record's own."""
    end = record.end
    for line in following:
        if _BORDER.search(data, end, line.start) or (is_title(line) and not line.level > level > 0):
            limit = line.start
            break
        end = line.end
    border = _BORDER.search(data, end, limit)
    comments = data[end : border.start() if border else limit].splitlines(keepends=True)
    while comments and not comments[-1].strip():
        comments.pop()
    return end + sum(map(len, comments))
