"""Cuts the part of a text that shows why it matched."""

from __future__ import annotations

from collections.abc import Sequence

from inspector.model import Span
from inspector.text.query import Phrase
from inspector.text.terms import placed_terms

_WIDTH = 220
_LEAD = 60


def snippet(text: str, phrases: Sequence[Phrase]) -> tuple[str, tuple[Span, ...]]:
    """One line of the text, and the spans in it to highlight."""
    text = " ".join(text.split())
    placed = list(placed_terms(text))
    found = [term for term, _, _ in placed]
    matches = sorted(
        (placed[start][1], _end(phrase, placed[start + len(phrase.terms) - 1]), which)
        for which, phrase in enumerate(phrases)
        for start in phrase.starts_in(found)
    )

    def variety(position: int) -> int:
        limit = matches[position][0] + _WIDTH - _LEAD
        return len({which for start, _, which in matches[position : position + 20] if start < limit})

    anchor, anchor_end, _ = matches[max(range(min(len(matches), 200)), key=variety)] if matches else (0, 0, 0)
    begin = max(0, min(anchor - _LEAD, len(text) - _WIDTH))
    begin = text.find(" ", begin, anchor) + 1 or begin if begin else 0
    end = max(begin + _WIDTH, anchor_end)
    if end < len(text) and (space := text.rfind(" ", max(anchor_end, end - 30), end + 1)) > 0:
        end = space
    shift = bool(begin) - begin
    spans: list[Span] = []
    for start, stop, _ in matches:
        if begin <= start and stop <= end:
            if spans and start + shift <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(spans[-1][1], stop + shift)
            else:
                spans.append((start + shift, stop + shift))
    return "…" * bool(begin) + text[begin:end] + "…" * (end < len(text)), tuple(spans)


def _end(phrase: Phrase, last: tuple[str, int, int]) -> int:
    """A lone Chinese character matches the pair that it starts, and only it is highlighted."""
    _, start, end = last
    return start + 1 if end - start == 2 and len(phrase.terms[-1]) == 1 and not last[0].isascii() else end
