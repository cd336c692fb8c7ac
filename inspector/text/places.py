"""Finds the sentences that hold some words, without cutting a long text into sentences."""

from __future__ import annotations

from collections.abc import Iterable

from inspector.model import Span
from inspector.text.clauses import sentence_spans
from inspector.text.tokens import lowered

_MOST_PLACES = 20  # for each key
_AROUND = 200


def sentences_with(text: str, keys: Iterable[str]) -> set[Span]:
    """The sentences or lines in which one of the lower-case `keys` stands."""
    folded, spans = lowered(text), set()
    for key in keys:
        at = -1
        for _ in range(_MOST_PLACES):
            if (at := folded.find(key, at + 1)) < 0:
                break
            offset = max(at - _AROUND, 0)
            near = sentence_spans(text[offset : at + _AROUND])
            spans |= {(offset + start, offset + end) for start, end in near if start <= at - offset < end}
    return spans
