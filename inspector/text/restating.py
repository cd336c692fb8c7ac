"""Whether one text is another over again: the same order, with nothing gained or lost."""

from __future__ import annotations

import re
from functools import lru_cache

from inspector.text.claims import names
from inspector.text.clauses import plain, split_rule
from inspector.text.cues import cues
from inspector.text.orders import clash, light_tokens, orders, plainly
from inspector.text.statements import terms
from inspector.text.tokens import tokens

_WORDS_PER_SPARE = 4  # shared words that make up for one which only one of the two has
_MOST_CHANGED = 8  # tokens; this spares nearly every pair the closer look
_RELATION = re.compile(r"\b(?:before|after|then|than|from|to|into)\b|之?[前后]", re.IGNORECASE)


@lru_cache(maxsize=2048)
def _gist(text: str) -> frozenset[str]:
    """Its words, with near synonyms made one."""
    return terms(plainly(text).replace("之", "")) - light_tokens()


def restates(text: str, other: str) -> bool:
    """One may have a word to spare. A word in place of another makes another claim."""
    if len(tokens(text) ^ tokens(other)) > _MOST_CHANGED:
        return False
    mine, theirs = _gist(text), _gist(other)
    if not (mine and theirs and (mine <= theirs or theirs <= mine)) or len(mine ^ theirs) > 2:
        return False
    # "…, not pounds" adds nothing to "report weights in kilograms".
    spare = (mine ^ theirs) - _stances(text)[1] - _stances(other)[1]
    if len(spare) * _WORDS_PER_SPARE > len(mine & theirs) or _force(text) != _force(other):
        return False
    named = terms(" ".join([*names(text), *names(other)]))
    if any(word in named or word.isdigit() for word in mine ^ theirs) or clash(text, other):
        return False
    # A spare word in a trigger is a limit: "for slow tests, …" is not "for tests, …".
    limits = _gist(" ".join(each[slice(*split_rule(each)[0])] for each in (text, other)))
    return limits.isdisjoint(mine ^ theirs) and _same_stance(text, other) and _same_roles(text, other, mine & theirs)


def _force(text: str) -> tuple[object, ...]:
    """What must not change, though it lies in small words."""
    parts = orders(text)
    return (
        {word.removeprefix("之") for order in parts for word in order.provisos} - {"if", "前", "后"},
        {order.approval for order in parts} - {0},
        any(order.is_barred or (order.refused and not order.wanted) for order in parts),
        *(cues.has(name, plain(text)) for name in ("qualifier", "everywhere")),
    )


def _same_stance(text: str, other: str) -> bool:
    """Neither asks for a word that the other rules out."""
    (my_yes, my_no), (their_yes, their_no) = _stances(text), _stances(other)
    return my_no.isdisjoint(their_yes) and their_no.isdisjoint(my_yes)


def _stances(text: str) -> tuple[set[str], set[str]]:
    wanted = {token for order in orders(text) for token in order.wanted}
    return wanted, {token for order in orders(text) for token in order.refused} - wanted


def _same_roles(text: str, other: str, shared: frozenset[str]) -> bool:
    """The same words can swap roles, as in "lint before testing" and "test before linting"."""
    mine, theirs = (
        {
            found[0].lower().lstrip("之"): _gist(each[: found.start()]) & shared
            for found in _RELATION.finditer(each[:600])
        }
        for each in (text, other)
    )
    is_swapped = ("前" in mine and "后" in theirs) or ("后" in mine and "前" in theirs)
    return (mine.keys() == theirs.keys() or not is_swapped) and all(mine[w] == theirs[w] for w in mine.keys() & theirs)
