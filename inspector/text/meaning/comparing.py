"""How one text stands to another."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum

from inspector.model import Span
from inspector.model.weights import Weights
from inspector.text.clauses import clause_spans, untagged
from inspector.text.meaning.opposing import contradiction
from inspector.text.meaning.reading import read
from inspector.text.meaning.vocabulary import terms
from inspector.text.orders import repeats
from inspector.text.restating import restates
from inspector.text.statements import Likeness, statements

SURE = 0.95  # enough to act on without asking
LIKELY = 0.6  # enough to tell the user, or to hold something back
_EVEN = Weights()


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
    def holds_claim(self) -> bool:
        """The text likely states the whole claim, alone or among other things."""
        return self.relation in (Relation.SAME, Relation.WIDER) and self.confidence >= LIKELY

    @property
    def is_akin(self) -> bool:
        """Worth listing beside the claim: neither unrelated nor its opposite."""
        return self.relation not in (Relation.OPPOSED, Relation.UNRELATED)


def same(first: str, second: str) -> bool:
    """Whether the whole of each is surely the same claim. When in doubt, it is not."""
    return _wording(first) == _wording(second)


def _wording(text: str) -> list[str]:
    units = re.findall(r"\w+|\S", untagged(text).casefold().strip(" .。"))
    return [unit for unit in units if unit not in ("a", "an", "the", "always")]


def compare(claim: str, text: str, weights: Weights = _EVEN) -> Comparison:
    """How `text` stands to `claim`. `weights`, such as `Candidates.weights`, make rare words count for more."""
    whole = ((0, len(text)),)
    if same(claim, text):
        return Comparison(Relation.SAME, 1.0, whole, 1.0)
    alike = likeness(claim, text, weights)
    if alike and (span := contradiction(text, claim)):
        return Comparison(Relation.OPPOSED, 0.8, (span,), alike)
    if alike and restates(claim, text):
        return Comparison(Relation.SAME, 0.8, whole, alike)
    if exact := tuple(span for span in clause_spans(text) if alike and same(claim, text[slice(*span)])):
        return Comparison(Relation.WIDER, 0.9, exact, alike)
    if not (found := statements(claim, text)):
        return Comparison(Relation.UNRELATED, likeness=alike)
    best = max(each.likeness for each in found)
    spans = tuple(each.span for each in found if each.likeness is best)
    if best is Likeness.MAYBE:
        return Comparison(Relation.RELATED, alike, spans, alike)
    return Comparison(Relation.WIDER if len(terms(text)) > len(terms(claim)) else Relation.NARROWER, 0.7, spans, alike)


def likeness(first: str, second: str, weights: Weights = _EVEN) -> float:
    """From 0 to 1: how many words two texts share, whole or in their conclusions."""
    whole = weights.similarity(terms(first), terms(second))
    return whole and max(whole, weights.similarity(terms(read(first).conclusion), terms(read(second).conclusion)))


def covered(text: str, *others: str) -> bool:
    """Whether the others say every clause of `text`, and as widely."""
    return repeats(text, *others)
