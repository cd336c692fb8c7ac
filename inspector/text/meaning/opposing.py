"""When two texts cannot both be followed."""

from __future__ import annotations

from collections.abc import Set

from inspector.model import Span
from inspector.text.meaning.reading import read
from inspector.text.meaning.stance import Order, is_negated, orders
from inspector.text.meaning.vocabulary import as_terms, opposites_of, rivals_of
from inspector.text.tokens import tokens

_TIMING = frozenset({"before", "after"})
_DOING = "run add write include give"  # "skip the tests" rules out "run the tests"
_INCLUSIVE = "support speak accept offer allow handle know read test"  # one can do these for both answers


def at_odds(first: str, second: str) -> bool:
    """One asks for what the other rules out, or they pick rival tools. Their circumstances are not compared."""
    mine, theirs = read(read(first).conclusion).choices, read(read(second).conclusion).choices
    if any(rivals_of(word) & (theirs - mine) for word in mine - theirs):
        return True
    (my_yes, my_no), (their_yes, their_no) = _sides(first), _sides(second)
    approvals = [{order.approval for order in orders(text)} - {0} for text in (first, second)]
    if all(approvals) and approvals[0].isdisjoint(approvals[1]) and my_yes & their_yes:
        return True
    if my_no and their_no and (my_no <= their_no or their_no <= my_no):
        # They share a contrast, as "use tabs, not spaces" does with "never use tabs, not spaces".
        is_flipped = any(yes and yes <= no for yes, no in ((my_yes, their_no), (their_yes, my_no)))
        return is_flipped and is_negated(first) != is_negated(second)
    flipped, agreed = (my_yes & their_no) | (my_no & their_yes), (my_yes & their_yes) | (my_no & their_no)
    is_one_sided = not (my_no and their_no) and 2 * len(flipped) >= len(my_no | their_no)
    return bool(flipped) and (is_one_sided or len(flipped) >= len(agreed))


def _sides(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """What it asks for and what it refuses. "Never X unless Y" does neither."""
    wanted = as_terms(token for order in orders(text) if not order.is_barred for token in order.wanted)
    return wanted, as_terms(token for order in orders(text) for token in order.refused) - wanted


def contradiction(first: str, second: str, *, loosely: bool = False) -> Span | None:
    """The clause of `first` that `second` contradicts: about the same thing, in the same circumstances.

    `loosely` also counts a terse order ("Use pnpm") against a fuller one, two commands for the same job, and a ban
    in `second` that `first` breaks in some cases only.
    """
    pairs = ((mine, theirs) for mine in orders(first) for theirs in orders(second))
    return next((mine.span for mine, theirs in pairs if _clash(mine, theirs, loosely)), None)


def _clash(first: Order, second: Order, loosely: bool) -> bool:
    if loosely and _forbids(second, first):
        return True
    if first.trigger != second.trigger and _overlap(first.trigger, second.trigger) < 0.6:
        return False
    if first.provisos != second.provisos:
        return _bans(first, second) or _bans(second, first)
    least = 0.8 if first.provisos else 0.6
    if first.approval or second.approval:
        return first.approval == -second.approval and _overlap(first.wanted, second.wanted) >= least
    if first.is_oblique != second.is_oblique:
        return _are_opposites(first, second)
    if first.is_barred != second.is_barred:
        is_same = first.condition == second.condition and _matter(first.wanted) == _matter(second.wanted)
        return is_same and first.provisos <= _TIMING
    return _refuses(first, second, least) or _refuses(second, first, least) or _differ(first, second, loosely)


def _forbids(ban: Order, order: Order) -> bool:
    """A ban with no condition, and an order to do that very thing in whatever way."""
    if not ban.refused or ban.wanted or ban.trigger or ban.provisos or ban.is_oblique != order.is_oblique:
        return False
    is_telling = len(ban.refused) >= 2 or ban.refused <= tokens(" ".join(order.picks))
    action = order.wanted - order.condition
    is_order = not (order.is_barred or order.approval > 0) and _matter(order.verb) <= ban.refused
    return is_telling and is_order and ban.refused <= action


def _bans(first: Order, second: Order) -> bool:
    """An outright ban on what the other asks for at some step. Under an "if" or an "only" that is an exception."""
    is_step = second.provisos <= _TIMING and not (second.is_barred or second.approval or second.refused)
    action = second.wanted - second.condition
    return is_step and not first.provisos and len(first.refused) >= 2 and first.refused - second.condition == action


def _refuses(first: Order, second: Order, least: float) -> bool:
    """All that one rules out is what the other asks for."""
    if not first.refused or not first.refused <= second.wanted:
        return False
    if not first.wanted and first.refused == _matter(second.wanted):
        return True
    # "Format with Ruff instead of Black": what it is about stands on the wanted side.
    about = first.wanted & second.wanted
    matched = first.refused | about
    # Another verb makes another order, and one bare word is too little unless it names a tool.
    is_telling = len(matched) >= 2 or not first.wanted or bool(second.picks)
    return is_telling and second.verb <= matched and len(matched) >= least * len(second.wanted)


def _differ(first: Order, second: Order, loosely: bool) -> bool:
    """The same order, with another tool, number or command in it."""
    mine, theirs = first.picks - second.picks, second.picks - first.picks
    if any(rivals_of(pick) & theirs for pick in mine):
        rest = [order.wanted - order.command - tokens(" ".join(order.picks)) for order in (first, second)]
        return rest[0] == rest[1] or _overlap(*rest) >= 0.6 or (loosely and (rest[0] <= rest[1] or rest[1] <= rest[0]))
    if first.numbers - second.numbers and second.numbers - first.numbers:
        rest = [order.wanted - order.numbers for order in (first, second)]
        return rest[0] == rest[1] and len(rest[0]) >= 2 and first.refused == second.refused
    if loosely and first.command - second.command and second.command - first.command:
        return first.job == second.job and bool(_matter(first.job))
    return _are_opposites(first, second)


def _are_opposites(first: Order, second: Order) -> bool:
    """They differ in nothing but the answer to one choice, such as a language or a unit."""
    mine, theirs = _matter(first.wanted - second.wanted), _matter(second.wanted - first.wanted)
    if not (mine and theirs) or first.is_barred or second.is_barred or first.wanted & tokens(_INCLUSIVE):
        return False
    return all(theirs <= opposites_of(token) for token in mine)


def _matter(held: frozenset[str]) -> frozenset[str]:
    return held - tokens(_DOING)


def _overlap(first: Set[str], second: Set[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 0.0
