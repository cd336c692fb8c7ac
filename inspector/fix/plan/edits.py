"""What each action makes of an entry's text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from inspector.fix.plan.phrasing import cut, splice
from inspector.model import InspectorError, Span
from inspector.model.memory import RESTRICTED
from inspector.text.meaning import body
from inspector.text.tokens import TAG

_LONGEST_WORDING = 4000
_UNWRITABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_LIMIT = re.compile(re.escape(RESTRICTED) + ".{1,1000}?: ")
_LEADING_MARKER = re.compile(r"[-*+•] +")


def remainder(text: str, spans: Sequence[Span]) -> str:
    """What is left of an entry without these spans. Empty if that says nothing, such as a lone `learnings:`."""
    start, end = body(text)
    inside = [(max(first, start) - start, min(last, end) - start) for first, last in spans]
    if all(start <= first and last <= end for first, last in spans) and not cut(text[start:end], inside):
        return "" if not text.startswith("rollout_summaries/") else cut(text, spans)
    return cut(text, spans)


def limited(text: str, spans: Sequence[Span], project: str) -> str:
    """The condition goes first for a whole entry, and after a clause, where it cannot be read into the next one."""
    if not remainder(text, spans):
        start = body(text)[0]
        earlier = _LIMIT.match(text, start)
        return f"{text[:start]}{RESTRICTED}{project}: {text[earlier.end() if earlier else start :]}"
    ends = {len(text[:end].rstrip(" .;,。；，")) for _, end in spans}
    return splice(text, [(end, end, f" (only in the project {project})") for end in ends])


def is_restricted(text: str, project: str) -> bool:
    return limited(text, [(0, len(text))], project) == text


def reworded(text: str, span: Span, wording: str) -> str:
    """A whole entry keeps its task tags, which tie it to its sources."""
    if span != (0, len(text)):
        return splice(text, [(*span, wording)])
    tags = [tag for tag in TAG.findall(text) if "task" in tag.lower() and tag not in wording]
    return f"{wording} {''.join(tags)}".rstrip()


def one_line(text: str, what: str) -> str:
    """Text from the user, as it can stand in a bullet."""
    line = " ".join(text.split())
    line = line[marker.end() :] if (marker := _LEADING_MARKER.match(line)) else line
    if not any(map(str.isalnum, line)):
        raise InspectorError(f"The {what} is empty.")
    if _UNWRITABLE.search(line):
        raise InspectorError(f"The {what} holds a control character or bytes that are not valid text.")
    if "MEMORY_SUMMARY" in line and "=====" in line:
        raise InspectorError(f"The {what} holds the line with which Codex marks the edge of its summary.")
    if len(line) > _LONGEST_WORDING:
        raise InspectorError(f"The {what} is longer than {_LONGEST_WORDING:,} characters.")
    return line
