"""Which words differ between two texts, in any script."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from inspector.model import Span
from inspector.text.tokens import has_unspaced

# Scripts without spaces are compared one character at a time.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+(?:['’][^\W{_UNSPACED}]+)?|\S")
_LONGEST_ALIGNED = 5_000  # words; aligning is quadratic
_LONGEST_WORD = 40
_CHANCE_MATCH = 3  # letters that two changes may share by chance
_THAI_BEFORE, _THAI_AFTER = "เแโใไ", "ะาำๆ"  # vowels and signs that belong to the letter after or before them


def word_diff(old: str, new: str) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    """The spans of `old` that were removed, and those of `new` that were put in."""
    from rapidfuzz.distance import Indel

    before, after = list(_WORD.finditer(old)), list(_WORD.finditer(new))
    if max(len(before), len(after)) > _LONGEST_ALIGNED:
        return ((0, len(old)),), ((0, len(new)),)
    removed: list[Span] = []
    inserted: list[Span] = []
    for edit in Indel.opcodes([word[0].casefold() for word in before], [word[0].casefold() for word in after]):
        if edit.tag == "delete":
            _extend(removed, old, before[edit.src_start].start(), before[edit.src_end - 1].end())
        elif edit.tag == "insert":
            _extend(inserted, new, after[edit.dest_start].start(), after[edit.dest_end - 1].end())
    return _whole_words(old, removed), _whole_words(new, inserted)


def _extend(spans: list[Span], text: str, start: int, end: int) -> None:
    if spans and not text[spans[-1][1] : start].strip():
        start = spans.pop()[0]
    spans.append((start, end))


def _whole_words(text: str, spans: Sequence[Span]) -> tuple[Span, ...]:
    """Scripts without spaces are compared letter by letter, which leaves crumbs and parts a letter from its marks."""
    whole: list[Span] = []
    for first, last in spans:
        start, end = word_edge(text, first, -1), word_edge(text, last, 1)
        if whole and start - whole[-1][1] <= _CHANCE_MATCH:
            start = whole.pop()[0]
        whole.append((start, end))
    return tuple(whole)


def word_edge(text: str, at: int, step: int) -> int:
    """The nearest place in that direction at which the text may be parted."""

    def is_in_word(letter: str) -> bool:
        return unicodedata.category(letter)[0] in "LMN" and not has_unspaced(letter)

    for place in range(at, at + step * _LONGEST_WORD, step):
        if not 0 < place < len(text):
            return place
        before, after = text[place - 1], text[place]
        is_attached = unicodedata.category(after)[0] == "M" or after in _THAI_AFTER or before in _THAI_BEFORE
        if not is_attached and not (is_in_word(before) and is_in_word(after)):
            return place
    return at
