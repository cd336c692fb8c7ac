"""How two texts with nearly the same words can still mean different things."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby, product, takewhile
from operator import eq

from inspector.text.clauses import plain, untagged
from inspector.text.cues import cues
from inspector.text.meaning.orders import plainly
from inspector.text.meaning.reading import read
from inspector.text.meaning.vocabulary import light_tokens, terms
from inspector.text.meaning.wording import wording
from inspector.text.tokens import has_unspaced, tokens
from inspector.text.words import word_set

Units = tuple[str, ...]  # of a text's `wording`

_OPTION = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]{0,40}")
_DOTTED = re.compile(r"\d{1,20}(?:[.:]\d{1,20}){1,4}")
_SIGNED = re.compile(r"(?<![\w-])-?\d{1,20}")
_COMPARISON = re.compile(r"(?<![-=])[<>]=?(?= ?-?\d)|[≤≥]")
_COMMA = re.compile("[,，]")
_JOINERS = frozenset({"and", "or", "y", "und", "et", "и", "和", "与", "或", "、", "と", ",", ";"})
_LONGEST_ORDERED = 400  # characters that are searched for steps and directions
_SMALL_EDIT, _SMALL_UNSPACED_EDIT = 2, 10  # words, and characters


class Difference(Enum):
    """What the second text did to the first."""

    NONE = auto()
    REVERSED = auto()  # the same steps in the opposite order, or the opposite bound
    OTHER = auto()  # another object, number, option or direction
    LIMITED = auto()  # a phrase came, as in "push to main on Fridays"
    SINGLED_OUT = auto()  # an adjective came, as in "skip flaky tests"
    FREED = auto()  # either of those went


def difference(first: str, second: str) -> Difference:
    if _is_reversed(first, second, "then", "after") or {_bound(first), _bound(second)} == {"above", "below"}:
        # "Never commit before testing" turns the order round twice.
        return Difference.REVERSED if read(first).is_ban == read(second).is_ban else Difference.OTHER
    if _is_reversed(first, second, "towards", "away_from"):
        return Difference.OTHER
    for mine, theirs in zip(_particulars(first), _particulars(second), strict=True):
        if mine - theirs and theirs - mine:
            return Difference.OTHER
    return _edit(first, second)


def _particulars(text: str) -> tuple[frozenset[str], ...]:
    """`pytest -q` is not `pytest -x`, though an option is too short to be a token."""
    signs = (frozenset(pattern.findall(untagged(text))) for pattern in (_OPTION, _DOTTED, _SIGNED, _COMPARISON))
    return read(text).numbers, keys(text), *signs


def keys(text: str) -> frozenset[str]:
    """The terms of its names, tools and numbers, which a paraphrase keeps."""
    reading = read(text)
    return terms(" ".join([*reading.names, *reading.choices])) | reading.numbers


def _bound(text: str) -> str:
    return "".join(name for name in ("above", "below") if cues.has(name, text))


def _is_reversed(first: str, second: str, forward: str, backward: str) -> bool:
    mine, theirs = _ordered(first, forward, backward), _ordered(second, forward, backward)
    turned = {(right, left) for left, right in mine - theirs} & (theirs - mine)
    return bool(turned) and len(turned) >= len(mine & theirs)


@lru_cache(maxsize=4096)
def _ordered(text: str, forward: str, backward: str) -> frozenset[tuple[str, str]]:
    """The pairs of terms that cues of the two classes put in order."""
    text = text[:_LONGEST_ORDERED]
    marks = sorted((*span, name) for name in (forward, backward) for span in cues.spans(name, plain(text)))
    edges = [0, *(edge for start, end, _ in marks for edge in (start, end)), len(text)]
    sides = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    pairs: set[tuple[str, str]] = set()
    for (_, _, name), left, right in zip(marks, sides, sides[1:], strict=False):
        if not terms(left) and _COMMA.search(right):  # "before testing, lint"
            right, left = _COMMA.split(right, maxsplit=1)
        earlier, later = (terms(left), terms(right)) if name == forward else (terms(right), terms(left))
        pairs.update(product(earlier - later, later - earlier))
    return frozenset(pairs)


def _edit(first: str, second: str) -> Difference:
    """Looks for the same sentence with one thing changed. A paraphrase changes the sentence's frame too."""
    mine, theirs = wording(plainly(first)), wording(plainly(second))
    start = _shared_length(mine, theirs)
    end = _shared_length(mine[start:][::-1], theirs[start:][::-1])
    was, now = mine[start : len(mine) - end], theirs[start : len(theirs) - end]
    if was and sorted(_senses(was)) == sorted(_senses(now)):
        is_moved = _is_rotation(mine, theirs) or _is_rotation(was, now) or _items(was) == _items(now)
        return Difference.NONE if is_moved else Difference.OTHER
    if _says_something(was) and _says_something(now):
        return Difference.OTHER if _is_swap(was, now, first, second) else Difference.NONE
    following = mine[-end] if end else ""
    is_adjective = bool(tokens(following)) or (has_unspaced(following) and not start)
    if _is_new(now, first):
        return _addition(now, Difference.LIMITED, Difference.SINGLED_OUT if is_adjective else Difference.OTHER)
    if _is_new(was, second):
        return _addition(was, Difference.FREED, Difference.FREED if is_adjective else Difference.OTHER)
    is_pivot = all(len(side) == 1 and side[0].lower() in word_set("pivots") for side in (was, now))
    return Difference.OTHER if is_pivot and {*was, *now} != {"in", "on"} else Difference.NONE


def _shared_length(first: Units, second: Units) -> int:
    return len(list(takewhile(bool, map(eq, _senses(first), _senses(second)))))


def _is_new(units: Units, text: str) -> bool:
    """Whether they add something to the text, and are no mere contrast such as "not pounds"."""
    added = read(_joined(units))
    return bool(added.terms - light_tokens() - terms(text)) and not added.ruled_out


def _addition(units: Units, as_phrase: Difference, as_word: Difference) -> Difference:
    """For words that only one text has. One more item of a list limits nothing, and neither does an adverb."""
    opening = next(unit for unit in units if unit != ",")
    if opening in _JOINERS or opening == "then":
        return Difference.NONE
    if not tokens(opening) and not has_unspaced(opening):
        return as_phrase
    return as_word if _is_small(units) and not all(unit.endswith("ly") for unit in units) else Difference.NONE


def _is_swap(was: Units, now: Units, first: str, second: str) -> bool:
    """Whether a word or two gave way to others that are no synonyms, as "push" does to "force-push"."""
    old, new = _joined(was), _joined(now)
    if not (_is_small(was) and _is_small(now)) or (terms(old) & terms(new) and len(was + now) > 2):
        return False
    return has_unspaced(old + new) or bool(terms(old) - terms(second) or terms(new) - terms(first))


def _says_something(units: Units) -> bool:
    """One character is no token, but may be a word."""
    text = _joined(units)
    if cues.find("negation", text) == (0, len(text)):
        return False
    return bool(tokens(text) - light_tokens()) or (has_unspaced(text) and text not in word_set("common"))


def _is_small(units: Units) -> bool:
    return len(units) <= (_SMALL_UNSPACED_EDIT if has_unspaced("".join(units)) else _SMALL_EDIT)


def _joined(units: Units) -> str:
    return ("" if has_unspaced("".join(units)) else " ").join(units)


def _senses(units: Iterable[str]) -> list[str]:
    bare = (unit.removesuffix("'s") for unit in units)
    return [(unit.isalpha() and " ".join(sorted(terms(unit)))) or unit.lower() for unit in bare]


def _items(units: Units) -> list[list[str]]:
    """Those of a list, whose order says nothing."""
    return sorted(_senses(run) for is_joiner, run in groupby(units, key=_JOINERS.__contains__) if not is_joiner)


def _is_rotation(first: Units, second: Units) -> bool:
    return f" {' '.join(_senses(second))} " in f" {' '.join(_senses(first * 2))} "
