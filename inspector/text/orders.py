"""Reads a text as orders, to tell when two cannot both be followed.

`claims.opposed` is the wide test, which keeps twins apart. This is the narrow one, which a finding can rest on: the
two orders must be about the same thing, in the same circumstances.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Generic, TypeVar

from inspector.model import Span
from inspector.text.claims import choices, rivals_of, stances
from inspector.text.clauses import clause_spans, plain, split_rule
from inspector.text.cues import cues
from inspector.text.tokens import tokens

T = TypeVar("T")
_MOST_CLAUSES = 8
_CROWD = 24  # entries that are looked at for one word
_CODE = re.compile(r"`([^`]{1,80})`")
_BY_MEANS_OF = re.compile(r"(?:\b(?:with|using|via|through|use)|用|使用) ?`", re.IGNORECASE)
_REPORT = re.compile(r",? (?:the )?user\b|▪|用户")


@dataclass(frozen=True, slots=True)
class Order:
    """One clause. `approval` is 1 if leave must be asked for the action, and -1 if it need not be."""

    span: Span
    trigger: frozenset[str]
    wanted: frozenset[str]
    refused: frozenset[str]
    picks: frozenset[str]  # tools that have rivals
    command: frozenset[str]  # the tokens of the code span that says how to do it
    approval: int
    provisos: frozenset[str]  # the words that open its conditions
    verb: frozenset[str]  # the token of its first word, unless that says nothing
    is_oblique: bool  # it may rule something out in words that are no negation

    @property
    def numbers(self) -> frozenset[str]:
        return frozenset(filter(str.isdigit, self.wanted | self.refused))


@lru_cache(maxsize=2048)
def orders(text: str) -> tuple[Order, ...]:
    start, end = split_rule(text)[0]
    report = _REPORT.search(plain(text), start, end)  # "when adding packages, the user said …"
    occasion = text[start : report.start() if report else end]
    trigger = frozenset() if cues.has("everywhere", occasion) else tokens(occasion)
    return tuple(_order(text, span, trigger) for span in clause_spans(text)[:_MOST_CLAUSES])


def _order(text: str, span: Span, trigger: frozenset[str]) -> Order:
    clause, approval = text[slice(*span)], 0
    if found := cues.find("no_approval", plain(clause)):
        approval = 1 if cues.has("negation", plain(clause)[: found[0]]) else -1
    elif found := cues.find("needs_approval", plain(clause)):
        approval = -1 if cues.has("negation", plain(clause)[: found[0]][-12:]) else 1
    if found:
        clause = f"{clause[: found[0]]} {clause[found[1] :]}"
    wanted, refused = (tokens(clause), frozenset[str]()) if approval else stances(clause)
    code = _CODE.findall(clause)
    command = tokens(code[0]) if len(code) == 1 and _BY_MEANS_OF.search(clause) else frozenset()
    openers = (clause[slice(*cue)].lower() for cue in cues.spans("proviso", plain(clause)))
    provisos = frozenset("if" if word.startswith("when") else word for word in openers)
    if refused and cues.has("additive", plain(clause)):
        refused = frozenset()
    opening = clause.split(maxsplit=1)[0] if clause.strip() else ""
    verb = tokens(opening) if opening.isascii() else frozenset()
    picks, is_oblique = frozenset(choices(clause)), cues.has("excluding", plain(clause))
    return Order(span, trigger, wanted, refused, picks, command & wanted, approval, provisos, verb, is_oblique)


def clash(first: str, second: str, *, loosely: bool = False) -> Span | None:
    """The clause of `first` that `second` contradicts.

    `loosely` also counts a terse order ("Use pnpm") against a fuller one, and two commands for the same job.
    """
    pairs = ((mine, theirs) for mine in orders(first) for theirs in orders(second))
    return next((mine.span for mine, theirs in pairs if _clash(mine, theirs, loosely)), None)


def _clash(first: Order, second: Order, loosely: bool) -> bool:
    if first.trigger != second.trigger and _likeness(first.trigger, second.trigger) < 0.6:
        return False
    if first.provisos != second.provisos:
        return False
    least = 0.8 if first.provisos else 0.6
    if first.approval or second.approval:
        return first.approval == -second.approval and _likeness(first.wanted, second.wanted) >= least
    if first.is_oblique != second.is_oblique:
        return False
    return _refuses(first, second, least) or _refuses(second, first, least) or _differ(first, second, loosely)


def _refuses(first: Order, second: Order, least: float) -> bool:
    """All that one rules out is what the other asks for."""
    if not first.refused or not first.refused <= second.wanted:
        return False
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
        return rest[0] == rest[1] or _likeness(*rest) >= 0.6 or (loosely and (rest[0] <= rest[1] or rest[1] <= rest[0]))
    if first.numbers - second.numbers and second.numbers - first.numbers:
        rest = [order.wanted - order.numbers for order in (first, second)]
        return rest[0] == rest[1] and len(rest[0]) >= 2 and first.refused == second.refused
    if loosely and first.command - second.command and second.command - first.command:
        job = first.wanted - first.command
        return len(job) >= 2 and job == second.wanted - second.command
    return False


def repeats(text: str, *others: str) -> bool:
    """Whether the others say every clause of `text`, and as widely."""
    theirs = [order for other in others for order in orders(other)]
    return bool(orders(text)) and all(any(_says(order, mine) for order in theirs) for mine in orders(text))


def _says(order: Order, other: Order) -> bool:
    """Whether `order` holds all of `other`, and little else that could narrow it."""
    mine, theirs = order.wanted | order.refused, other.wanted | other.refused
    return (
        other.wanted <= order.wanted
        and other.refused <= order.refused
        and order.trigger <= other.trigger | theirs
        and (order.approval, order.provisos) == (other.approval, other.provisos)
        and 2 * len(theirs) >= len(mine) > 0
    )


def _likeness(first: Set[str], second: Set[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 0.0


class Neighbours(Generic[T]):
    """Finds the few texts that could say the same as another, or the opposite, without comparing every pair."""

    def __init__(self, items: Iterable[tuple[Set[str], T]]) -> None:
        self._items = list(items)
        self._holders: dict[str, list[int]] = {}
        for position, (held, _) in enumerate(self._items):
            for token in held:
                self._holders.setdefault(token, []).append(position)

    def of(self, held: Set[str], also: Set[str] = frozenset()) -> Iterator[T]:
        """Those that share a rare token and half of the shorter text, or that hold a token of `also`."""
        rarest = sorted(held & self._holders.keys(), key=lambda token: (len(self._holders[token]), token))[:6]
        near = chain.from_iterable(islice(self._holders.get(token, ()), _CROWD) for token in (*rarest, *also))
        for position in sorted(set(near)):
            other, item = self._items[position]
            shared = len(held & other)
            if shared >= 3 or 2 * shared >= min(len(held), len(other)) or not also.isdisjoint(other):
                yield item


def rival_tokens(text: str) -> frozenset[str]:
    """The tokens of the tools that compete with those that a text picks."""
    return tokens(" ".join(rival for pick in choices(text) for rival in rivals_of(pick)))
