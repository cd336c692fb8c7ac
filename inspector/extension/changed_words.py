"""A diff as people read it: the words that change, with a little of what stands around them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from inspector.model import Span
from inspector.text.word_diff import word_diff, word_edge
from inspector.text.wording import clip

_AROUND = 45  # letters kept on each side of a change
_LONGEST_REMOVED = 300
_SAME_LINE = 45  # percent alike, from which an added line is a removed one rewritten
_MOST_PAIRED = 200
_BULLET = re.compile(r"^\s*[-*+] ")


class Edit(NamedTuple):
    """A line that goes (`-`), comes (`+`) or stays (a space). If it has `spans`, only those words go or come."""

    sign: str
    text: str
    spans: tuple[Span, ...] = ()


def exact_lines(diff: str) -> list[Edit]:
    """The lines of a unified diff, below the file's names."""
    lines = diff.replace("\r", "").rstrip("\n").split("\n")
    first = next((number for number, line in enumerate(lines) if line.startswith("@@")), -1)
    return [Edit(" ", line) if line.startswith("@@") else Edit(line[:1], line[1:]) for line in lines[first + 1 :]]


def changed_words(diff: str) -> list[Edit]:
    edits: list[Edit] = []
    for is_changed, run in groupby(exact_lines(diff), lambda line: line.sign in ("+", "-")):
        lines = [(line.sign, _BULLET.sub("", line.text).strip()) for line in run if is_changed and line.text.strip()]
        edits += _paired(*([text for sign, text in lines if sign == side] for side in "-+"))
    return edits


def rewritten(old: str, new: str) -> list[Edit]:
    """How one line became another. A side in which no word changes is left out."""
    sides = zip("-+", (old, new), word_diff(old, new), strict=True)
    edits = [Edit(sign, *abridged(text, spans)) for sign, text, spans in sides if spans]
    return edits or [Edit("-", old), Edit("+", new)]  # only capitals or spaces differ


def abridged(text: str, spans: Sequence[Span]) -> tuple[str, tuple[Span, ...]]:
    """The text without the long stretches outside the spans, and where the spans are then."""
    short, moved, at = "", [], 0
    for start, end in spans:
        short += _stretch(text[at:start], keeps_start=at > 0, keeps_end=True)
        moved.append((len(short), len(short) + end - start))
        short, at = short + text[start:end], end
    return short + _stretch(text[at:], keeps_start=True, keeps_end=False), tuple(moved)


def _paired(removed: list[str], added: list[str]) -> Iterator[Edit]:
    from rapidfuzz import fuzz, process

    for old in removed:
        match = process.extractOne(old, added[:_MOST_PAIRED], scorer=fuzz.partial_ratio, score_cutoff=_SAME_LINE)
        is_likeliest = match and process.extractOne(match[0], removed[:_MOST_PAIRED], scorer=fuzz.partial_ratio)
        if match and is_likeliest and is_likeliest[0] == old:
            yield from rewritten(old, added.pop(match[2]))
        else:
            yield Edit("-", clip(old, _LONGEST_REMOVED))
    yield from (Edit("+", new) for new in added)


def _stretch(text: str, *, keeps_start: bool, keeps_end: bool) -> str:
    if len(text) <= _AROUND * (keeps_start + keeps_end) + 10:
        return text
    start = f"{text[: word_edge(text, _AROUND, -1)].rstrip()} " if keeps_start else ""
    end = f" {text[word_edge(text, len(text) - _AROUND, 1) :].lstrip()}" if keeps_end else ""
    return f"{start}…{end}"
