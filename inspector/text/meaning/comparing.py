"""How one text stands to another, and which texts are worth comparing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, islice
from typing import Generic, TypeVar

from inspector.model import Span
from inspector.model.weights import Weights
from inspector.text.meaning.opposing import at_odds, contradiction
from inspector.text.meaning.reading import Part, read
from inspector.text.meaning.stance import Order, orders, plainly
from inspector.text.meaning.statements import (
    CLOSE,
    DOUBTFUL,
    NOT,
    PARAPHRASE,
    Statement,
    claimed_parts,
    is_limited,
    overlap,
    statements,
    substance,
)
from inspector.text.meaning.vocabulary import as_terms, light_tokens, terms
from inspector.text.meaning.wording import Difference, difference, same

# Confidences that callers ask for.
SURE = 0.95  # enough to act on without asking
LIKELY = 0.6  # enough to tell the user, or to hold something back

_AKIN = 0.2  # the likeness from which two texts are related
_KEPT = (Difference.NONE, Difference.FREED)
_EVEN = Weights()
T = TypeVar("T")
_CROWD = 24  # texts that `near` looks at for one word


class Relation(StrEnum):
    """How a text stands to a claim."""

    SAME = "same"
    WIDER = "wider"  # it says all of the claim, and more: further clauses, or the claim without one of its limits
    NARROWER = "narrower"  # it says a part of the claim: some of its clauses, or the claim for some cases only
    OPPOSED = "opposed"
    RELATED = "related"  # alike enough to show to the user, but it may well be another claim
    UNRELATED = "unrelated"


@dataclass(frozen=True, slots=True)
class Comparison:
    """`spans` are the words of the text that bear on the claim. `likeness` is from 0 to 1, and ranks texts."""

    relation: Relation
    confidence: float = 0.0
    spans: tuple[Span, ...] = ()
    likeness: float = 0.0

    @property
    def is_same(self) -> bool:
        """Surely the same, as `same` tells."""
        return self.relation is Relation.SAME and self.confidence >= SURE

    @property
    def restates(self) -> bool:
        """The same, with at most synonyms and another order of phrases."""
        return self.relation is Relation.SAME and self.confidence >= CLOSE

    @property
    def holds_claim(self) -> bool:
        """The text likely states the whole claim, alone or among other things."""
        return self.relation in (Relation.SAME, Relation.WIDER) and self.confidence >= LIKELY

    @property
    def holds_part(self) -> bool:
        """The text likely states the claim, a clause of it, or the claim under a condition."""
        return self.holds_claim or (self.relation is Relation.NARROWER and self.confidence >= LIKELY)

    @property
    def is_akin(self) -> bool:
        """Worth listing beside the claim: neither unrelated nor its opposite."""
        return self.relation not in (Relation.OPPOSED, Relation.UNRELATED)


def likeness(first: str, second: str, weights: Weights = _EVEN) -> float:
    """From 0 to 1: how many words two texts share, whole or in their conclusions."""
    whole = weights.similarity(terms(first), terms(second))
    return whole and max(whole, weights.similarity(terms(read(first).conclusion), terms(read(second).conclusion)))


def compare(claim: str, text: str, weights: Weights = _EVEN) -> Comparison:
    """How `text` stands to `claim`. `weights`, such as `Candidates.weights`, make rare words count for more."""
    alike, whole = likeness(claim, text, weights), ((0, len(text)),)
    if (alike > 0.5 or not terms(claim)) and same(claim, text):
        return Comparison(Relation.SAME, 1.0, whole, 1.0)
    claimed = claimed_parts(claim, text) if alike else []
    if not claimed and alike < _AKIN and read(claim).rivals.isdisjoint(terms(text)):
        return Comparison(Relation.UNRELATED, likeness=alike)
    is_one_each = len(read(claim).clauses) == len(read(text).clauses) == 1
    if is_one_each and alike >= 0.5 and difference(claim, text) is Difference.REVERSED:
        return Comparison(Relation.OPPOSED, LIKELY, whole, alike)
    if found := statements(claim, claimed, text):
        relation, confidence = _verdict(claim, text, found)
        spans = whole if relation is Relation.SAME else tuple(sorted(each.said.span for each in found))
        return Comparison(relation, confidence, spans, alike)
    if span := contradiction(text, claim):
        return Comparison(Relation.OPPOSED, CLOSE, (span,), alike)
    if spans := tuple(said.span for said in read(text).parts if any(_denies(said, part) for part in read(claim).parts)):
        return Comparison(Relation.OPPOSED, LIKELY, spans[:1], alike)
    if alike < _AKIN:
        return Comparison(Relation.UNRELATED, likeness=alike)
    return Comparison(Relation.RELATED, min(alike, DOUBTFUL), _nearest(claim, text, weights) or whole, alike)


def restates(first: str, second: str) -> bool:
    """The same, with at most synonyms and another order of phrases. Quick for texts that are not."""
    return likeness(first, second) > 0.5 and compare(first, second).restates


def _denies(said: Part, claimed: Part) -> bool:
    """The same words with the opposite stance. One item of a list is too little."""
    matter = said.terms - light_tokens()
    is_enough = len(matter) > 1 or (said.text == said.sentence and claimed.text == claimed.sentence)
    return is_enough and matter == claimed.terms - light_tokens() and at_odds(claimed.text, said.text)


def _nearest(claim: str, text: str, weights: Weights) -> tuple[Span, ...]:
    """The clauses that share most with the claim."""
    shares = {part.span: weights.similarity(terms(claim), part.terms) for part in read(text).clauses}
    return tuple(span for span, share in shares.items() if share and share >= 0.7 * max(shares.values()))


def _verdict(claim: str, text: str, found: list[Statement]) -> tuple[Relation, float]:
    confidence, changes = max(each.confidence for each in found), {each.difference for each in found}
    stated = frozenset[str]().union(*(each.said.terms for each in found))
    is_partial = any(
        not any(overlap(part.span, each.claimed.span) for each in found) or not part.terms & stated
        for part in read(claim).clauses
    )
    holds_less = any(is_limited(each.said.sentence, claim) for each in found)
    if is_partial or holds_less or changes & {Difference.LIMITED, Difference.SINGLED_OUT}:
        return Relation.NARROWER, confidence
    confidence = min(each.confidence for each in found)
    says_more = any(
        not any(overlap(part.span, each.said.span) for each in found) or part.terms.isdisjoint(terms(claim))
        for part in read(text).clauses
    )
    is_freed = Difference.FREED in changes or any(is_limited(each.claimed.sentence, text) for each in found)
    mine, theirs = _asked(claim, text) - terms(plainly(text)), _asked(text, claim) - terms(plainly(claim))
    if mine and not theirs and not is_freed:
        return Relation.NARROWER, confidence
    if says_more or is_freed or (theirs and not mine) or theirs - stated:
        return Relation.WIDER, confidence
    is_close = substance(claim, text) == substance(text, claim)
    return Relation.SAME, confidence if is_close else min(confidence, PARAPHRASE)


def _asked(text: str, other: str) -> set[str]:
    """The substance of its clauses."""
    return {term for part in read(text).clauses for term in substance(part.text, other)} - {NOT}


def covered(text: str, *others: str) -> bool:
    """Whether the others say every clause of `text`, and as widely."""
    theirs = [(order, other[slice(*order.span)]) for other in others for order in orders(other)]
    return bool(orders(text)) and all(
        any(_says(order, mine) and difference(text[slice(*mine.span)], words) in _KEPT for order, words in theirs)
        for mine in orders(text)
    )


def _says(order: Order, other: Order) -> bool:
    """Whether `order` holds all of `other`, and little else that could narrow it."""
    mine, theirs = order.wanted | order.refused, other.wanted | other.refused
    return (
        other.wanted <= order.wanted
        and other.refused <= order.refused
        and order.trigger <= other.trigger | theirs
        and (order.approval, order.provisos, order.is_barred) == (other.approval, other.provisos, other.is_barred)
        and other.condition <= order.condition
        and 2 * len(theirs) >= len(mine) > 0
    )


class Candidates(Generic[T]):
    """An index of `(text, item)` pairs. `weights` says how rare each term is among them, for `compare`."""

    def __init__(self, pairs: Iterable[tuple[str, T]]) -> None:
        self._items = [(terms(text), item) for text, item in pairs]
        self._holders: dict[str, list[int]] = {}
        for position, (held, _) in enumerate(self._items):
            for term in held:
                self._holders.setdefault(term, []).append(position)
        self.weights = Weights(held for held, _ in self._items)

    def near(self, text: str) -> list[T]:
        """The few that could say the same or the opposite, in their given order. Quick enough to ask for every text."""
        held, rivals = terms(read(text).conclusion), as_terms(read(text).rivals)
        rarest = sorted(held & self._holders.keys(), key=lambda term: (len(self._holders[term]), term))[:6]
        near = chain.from_iterable(islice(self._holders.get(term, ()), _CROWD) for term in (*rarest, *sorted(rivals)))
        found = []
        for position in sorted(set(near)):
            other, item = self._items[position]
            shared = len(held & other)
            if shared >= 3 or 2 * shared >= min(len(held), len(other)) or not rivals.isdisjoint(other):
                found.append(item)
        return found

    def ranked(self, text: str, limit: int | None = None) -> list[T]:
        """All that share a term with the text, those with the most and rarest first."""
        shared = Counter[int]()
        for term in sorted(terms(text)):
            shared.update(dict.fromkeys(self._holders.get(term, ()), round(1000 * self.weights.of(term))))
        return [self._items[position][1] for position, _ in shared.most_common(limit)]
