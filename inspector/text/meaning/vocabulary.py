"""Which words mean the same, which are akin, and which compete."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, lru_cache

from inspector.text.tokens import tokens, word_lines, word_set


@lru_cache(maxsize=16_384)
def terms(text: str) -> frozenset[str]:
    """Tokens, with near synonyms made one. Lower case first, so that `MongoDB` is one word and not two."""
    return as_terms(tokens(text.lower()))


def as_terms(held: Iterable[str]) -> frozenset[str]:
    kin = _kin()
    return frozenset(kin.get(token, token) for token in held) - {""}


def families(held: Iterable[str]) -> frozenset[str]:
    """For each term that has one, its family: words that Codex swaps for one another, though they are no synonyms."""
    return frozenset(filter(None, map(_family_of().get, held)))


@cache
def light_tokens() -> frozenset[str]:
    """Those that only say "do it" or "do not"."""
    return tokens(" ".join(word_set("light")))


def rivals_of(word: str) -> frozenset[str]:
    """The tools or conventions that a project would pick in place of this one."""
    return _rivals().get(word, frozenset())


def opposites_of(token: str) -> frozenset[str]:
    """The other answers to the same choice, such as a language or a unit."""
    return _opposites().get(token, frozenset())


@cache
def _kin() -> dict[str, str]:
    kin: dict[str, str] = {}
    for line in word_lines("kin"):
        head = "" if line[0] == "-" else min(tokens(" ".join(line[:2])))
        kin.update((token, head) for word in line for token in tokens(word))
    return kin


@cache
def _family_of() -> dict[str, str]:
    return {term: line[0] for line in reversed(word_lines("kindred")) for word in line for term in terms(word)}


@cache
def _rivals() -> dict[str, frozenset[str]]:
    """Two spellings of one tool, such as postgres and postgresql, are no rivals."""
    lines = word_lines("rivals")
    return {word: frozenset(other for other in line if other[:6] != word[:6]) for line in lines for word in line}


@cache
def _opposites() -> dict[str, frozenset[str]]:
    lines = [[tokens(answer.replace("/", " ")) for answer in line] for line in word_lines("opposites")]
    return {token: frozenset().union(*line) - answer for line in lines for answer in line for token in answer}
