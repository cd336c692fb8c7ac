"""How two texts with nearly the same words can still mean different things."""

from __future__ import annotations

import re
from collections import deque
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby, product

from inspector.text.clauses import plain
from inspector.text.cues import cues
from inspector.text.meaning.orders import plainly
from inspector.text.meaning.reading import read
from inspector.text.meaning.vocabulary import families, light_tokens, terms
from inspector.text.meaning.wording import wording
from inspector.text.tokens import has_unspaced, tokens
from inspector.text.words import word_set

_OPTION = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]{0,40}")
_DOTTED = re.compile(r"\d{1,20}(?:[.:]\d{1,20}){1,4}")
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
    reading = read(text)
    return reading.numbers, frozenset(_OPTION.findall(text)), frozenset(_DOTTED.findall(text)), keys(text)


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
    mine, theirs = deque(wording(plainly(first))), deque(wording(plainly(second)))
    whole = list(map(_sense, mine)), list(map(_sense, theirs))
    following = ""
    for end in (0, -1):
        while mine and theirs and _sense(mine[end]) == _sense(theirs[end]):
            following = mine[end] if end else ""
            del mine[end], theirs[end]
    was, now = list(mine), list(theirs)
    if was and sorted(map(_sense, was)) == sorted(map(_sense, now)):
        is_moved = _is_rotation(*whole) or _is_rotation(list(map(_sense, was)), list(map(_sense, now)))
        return Difference.NONE if is_moved or _items(was) == _items(now) else Difference.OTHER
    if _says_something(was) and _says_something(now):
        return Difference.OTHER if _is_swap(was, now, first, second) else Difference.NONE
    if _matter(now) - terms(first) and not read(_joined(now)).ruled_out:
        return _addition(now, following, Difference.LIMITED, Difference.SINGLED_OUT)
    if _matter(was) - terms(second) and not read(_joined(was)).ruled_out:
        return _addition(was, following, Difference.FREED, Difference.FREED)
    is_pivot = all(len(side) == 1 and side[0] in word_set("pivots") for side in (was, now))
    return Difference.OTHER if is_pivot and {*was, *now} != {"in", "on"} else Difference.NONE


def _addition(units: list[str], following: str, as_phrase: Difference, as_adjective: Difference) -> Difference:
    """Words that only one text has. Unless they form a phrase or describe the next word, they are another object."""
    if not tokens(units[0]) and not has_unspaced(units[0]):
        return as_phrase
    if not _is_small(units) or all(unit.endswith("ly") for unit in units):
        return Difference.NONE
    return as_adjective if tokens(following) or has_unspaced(following) else Difference.OTHER


def _is_swap(was: list[str], now: list[str], first: str, second: str) -> bool:
    """Whether a word or two gave way to others that are not akin to them."""
    old, new = _joined(was), _joined(now)
    if (
        not (_is_small(was) and _is_small(now))
        or terms(old) & terms(new)
        or families(tokens(old)) & families(tokens(new))
    ):
        return False
    return has_unspaced(old + new) or bool(terms(old) - terms(second) or terms(new) - terms(first))


def _says_something(units: list[str]) -> bool:
    """One character is no token, but may be a word."""
    text = _joined(units)
    return bool(tokens(text) - light_tokens()) or (has_unspaced(text) and text not in word_set("common"))


def _matter(units: list[str]) -> frozenset[str]:
    return terms(_joined(units)) - light_tokens()


def _is_small(units: list[str]) -> bool:
    return len(units) <= (_SMALL_UNSPACED_EDIT if has_unspaced("".join(units)) else _SMALL_EDIT)


def _joined(units: list[str]) -> str:
    return ("" if has_unspaced("".join(units)) else " ").join(units)


def _sense(unit: str) -> str:
    return " ".join(sorted(terms(unit))) if unit.isalpha() and terms(unit) else unit.lower()


def _items(units: list[str]) -> list[list[str]]:
    """Those of a list, whose order says nothing."""
    runs = groupby(units, key=_JOINERS.__contains__)
    return sorted(list(map(_sense, run)) for is_joiner, run in runs if not is_joiner)


def _is_rotation(first: list[str], second: list[str]) -> bool:
    return any(first[at:] + first[:at] == second for at in range(len(first)))
