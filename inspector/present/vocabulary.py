"""Tells ordinary words from names, by our word lists and by how a store writes them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from inspector.bundled import resource

_CODE = re.compile(r"`[^`]*+`")
_PLAIN_WORD = re.compile(r"(?<=[^.!?:\s] )[A-Za-z]{2,}+(?=[,.;:]?(?:\s|$))")
_ENDINGS = ("", "s", "es", "ed", "d", "ing", "ly")


@cache
def _listed() -> frozenset[str]:
    lines = (line for file in resource("words").iterdir() for line in file.read_text(encoding="utf-8").splitlines())
    return frozenset(word for line in lines if not line.startswith("#") for word in re.split(r"[\s/]+", line) if word)


def is_listed(word: str) -> bool:
    """Whether anyone's memory could hold it."""
    word = word.lower().strip(" _.-")
    return any(re.sub("ie$", "y", word.removesuffix(ending)) in _listed() for ending in _ENDINGS)


def possible_names(text: str) -> list[str]:
    """The unknown words that have a capital in mid-sentence, the most frequent first."""
    found = Counter(word for word in _PLAIN_WORD.findall(text) if word[0].isupper() and not is_listed(word))
    return [word for word, _ in found.most_common()]


class Vocabulary:
    """In mid-sentence, an ordinary word is written in small letters and a name is not."""

    def __init__(self, texts: Iterable[str]) -> None:
        written = Counter(word for text in texts for word in _PLAIN_WORD.findall(_CODE.sub("`", text)))
        self._small = Counter({word: times for word, times in written.items() if word.islower()})
        self._capital = Counter(word.lower() for word in written.elements() if not word.islower())

    def is_ordinary(self, word: str) -> bool:
        return is_listed(word) or self._small[word.lower()] > self._capital[word.lower()]

    def is_capitalised(self, word: str) -> bool:
        return self._capital[word.lower()] > self._small[word.lower()]
