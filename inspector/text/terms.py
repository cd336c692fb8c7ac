"""The terms that both search indexes hold. Scripts without spaces are cut into overlapping pairs of characters."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from inspector.text.patterns import deferred

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_UNSPACED += "\uff66-\uff9f\U00020000-\U0003134f"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # vowel signs, which \w leaves out
_RUN = deferred(rf"([{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]+|[{_MARKS}])+")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]")
_ASCII = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256)).lower()
_LONGEST = 64


def terms(text: str) -> list[str]:
    """In order, without case or accents. Paths and snake_case names fall into their words, so a phrase finds them."""
    if text.isascii():
        words = text.encode().translate(_ASCII).decode().split()
        return words if max(map(len, words), default=0) <= _LONGEST else [word[:_LONGEST] for word in words]
    return [term for term, _, _ in placed_terms(text)]


def placed_terms(text: str) -> Iterator[tuple[str, int, int]]:
    """Each term with its span. An unspaced run ends in its last character alone, so every character starts a term."""
    for run in _RUN().finditer(text):
        start, end = run.span()
        if run[1]:
            for position in range(start, end):
                stop = min(position + 2, end)
                yield text[position:stop], position, stop
        elif term := _folded(run[0]):
            yield term, start, end


def is_unspaced(term: str) -> bool:
    found = None if term.isascii() else _RUN().match(term)
    return bool(found and found[1])


def _folded(word: str) -> str:
    if word.isascii():
        return word[:_LONGEST].lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", word[: 4 * _LONGEST]).casefold())
    return "".join(char for char in plain if char.isalnum() or not char.isascii())[:_LONGEST]
