"""How one text stands to another."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from math import sqrt

from inspector.model import Span
from inspector.model.weights import Weights
from inspector.text.clauses import plain
from inspector.text.cues import cues
from inspector.text.meaning.differences import Difference, difference, keys
from inspector.text.meaning.opposing import at_odds, contradiction
from inspector.text.meaning.orders import Order, orders, plainly
from inspector.text.meaning.reading import Part, is_report, read
from inspector.text.meaning.stance import negations
from inspector.text.meaning.vocabulary import as_terms, light_tokens, terms
from inspector.text.meaning.wording import same

# Confidences that callers ask for.
SURE = 0.95  # enough to act on without asking
CLOSE = 0.8  # no word of substance came or went: enough for a finding
LIKELY = 0.6  # enough to tell the user, or to hold something back

_VERBATIM, _PARAPHRASE, _DOUBTFUL = 0.9, 0.7, 0.5
_FEW = 5  # shared terms
_AKIN = 0.2  # the likeness from which two texts are related
_ANOTHER_CLAIM = (Difference.OTHER, Difference.REVERSED)
_KEPT = (Difference.NONE, Difference.FREED)
_NOT = "¬"  # stands for any negation, as one more term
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


@dataclass(frozen=True, slots=True)
class _Statement:
    """A part of the text that states a part of the claim."""

    claimed: Part
    said: Part
    confidence: float
    difference: Difference = Difference.NONE


def likeness(first: str, second: str, weights: Weights = _EVEN) -> float:
    """From 0 to 1: how many words two texts share, whole or in their conclusions."""
    whole = weights.similarity(terms(first), terms(second))
    return whole and max(whole, weights.similarity(terms(read(first).conclusion), terms(read(second).conclusion)))


def compare(claim: str, text: str, weights: Weights = _EVEN) -> Comparison:
    """How `text` stands to `claim`. `weights`, such as `Candidates.weights`, make rare words count for more."""
    alike, whole = likeness(claim, text, weights), ((0, len(text)),)
    if (alike > 0.5 or not terms(claim)) and same(claim, text):
        return Comparison(Relation.SAME, 1.0, whole, 1.0)
    claimed = [part for part in _claimed(claim) if _may_hold(terms(text), part)] if alike else []
    if not claimed and alike < _AKIN and read(claim).rivals.isdisjoint(terms(text)):
        return Comparison(Relation.UNRELATED, likeness=alike)
    is_one_each = len(read(claim).clauses) == len(read(text).clauses) == 1
    if is_one_each and alike >= 0.5 and difference(claim, text) is Difference.REVERSED:
        return Comparison(Relation.OPPOSED, LIKELY, whole, alike)
    if found := _statements(claim, claimed, text):
        relation, confidence = _verdict(claim, text, found)
        spans = whole if relation is Relation.SAME else tuple(sorted(each.said.span for each in found))
        return Comparison(relation, confidence, spans, alike)
    if span := contradiction(text, claim):
        return Comparison(Relation.OPPOSED, CLOSE, (span,), alike)
    if spans := tuple(said.span for said in read(text).parts if any(_denies(said, part) for part in read(claim).parts)):
        return Comparison(Relation.OPPOSED, LIKELY, spans[:1], alike)
    if alike < _AKIN:
        return Comparison(Relation.UNRELATED, likeness=alike)
    return Comparison(Relation.RELATED, min(alike, _DOUBTFUL), _nearest(claim, text, weights) or whole, alike)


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


def _claimed(claim: str) -> list[Part]:
    """Its sentences and clauses. One word of a longer claim, such as "and ship", is no claim by itself."""
    reading = read(claim)
    larger = [part for part in reading.parts if part.text in (part.sentence, read(part.sentence).conclusion)]
    parts = dict.fromkeys([*larger, *reading.clauses])
    return [part for part in parts if len(part.terms) > 1 or len(reading.clauses) == 1]


def _may_hold(held: frozenset[str], part: Part) -> bool:
    """The cheap test that spares nearly all of a store from being cut into clauses."""
    return 2 * len(held & part.terms) >= len(part.terms)


def _statements(claim: str, claimed: list[Part], text: str) -> list[_Statement]:
    """The best of them that do not overlap."""
    pairs = ((mine, said) for mine in claimed for said in read(text).parts if _may_hold(said.terms, mine))
    found = [each for mine, said in pairs if (each := _statement(claim, mine, said))]
    found.sort(key=lambda each: (-len(each.said.terms & terms(claim)), -each.confidence, len(each.said.text)))
    chosen: list[_Statement] = []
    for each in found:
        if not any(_overlap(each.said.span, other.said.span) for other in chosen):
            chosen.append(each)
    return chosen


def _statement(claim: str, claimed: Part, said: Part) -> _Statement | None:
    if not (confidence := _confidence(claim, claimed, said)) or _is_other_occasion(claimed.sentence, said.sentence):
        return None
    if confidence == _VERBATIM:
        return _Statement(claimed, said, confidence)
    changed = difference(claimed.text, said.text)
    if changed in _ANOTHER_CLAIM or at_odds(claimed.text, said.text):
        return None
    if any(_is_barred(one.text) and not _restrains(other.text) for one, other in ((claimed, said), (said, claimed))):
        return None
    # Each alone can be a part of the other, while the two sentences differ in just that word.
    is_one_each = all(len(read(part.sentence).clauses) == 1 for part in (claimed, said))
    if is_one_each and difference(claimed.sentence, said.sentence) in _ANOTHER_CLAIM:
        return None
    return _Statement(claimed, said, _DOUBTFUL if changed is Difference.SINGLED_OUT else confidence, changed)


def _confidence(claim: str, claimed: Part, said: Part) -> float:
    """That they say the same, judging by their words. 0 if too few are shared."""
    if claimed.terms == said.terms and same(claimed.text, said.text):
        return _VERBATIM
    mine, theirs = _substance(claimed.text, said.text), _substance(said.text, claimed.text)
    shared, foreign = mine & theirs, theirs - terms(claim) - {_NOT}
    if not shared - {_NOT} or (keys(claimed.text) - terms(said.sentence) and (foreign or len(shared) < 2)):
        return 0.0
    # A few words of a long claim are also found by chance.
    if len(theirs - foreign) < min(4, len(terms(claim)) / 3):
        return 0.0
    if mine == theirs:
        return CLOSE
    if len(shared) < 2:  # only a name will do, and only if nothing else is said
        return _PARAPHRASE if shared == theirs and shared <= keys(claimed.text) else 0.0
    if len(shared) < 3 and ((_describes(said.text) and foreign) or (_describes(claimed.text) and mine - theirs)):
        return 0.0  # "MongoDB storage is encrypted" has every word of "prefers MongoDB for storage"
    if foreign and mine - theirs and len(shared) < _FEW:
        return 0.0  # in a short rule, a word in place of another is the whole point
    if mine < theirs and difference(claimed.text, said.text) in (Difference.LIMITED, Difference.SINGLED_OUT):
        return _PARAPHRASE
    explained = 1 - len(foreign) / len(theirs)
    is_enough = sqrt(explained * len(shared) / len(mine)) >= 0.58 and explained >= (0.5 if len(shared) > 2 else 0.6)
    return _PARAPHRASE if is_enough else 0.0


def _substance(text: str, other: str) -> frozenset[str]:
    """Its terms, less those of a contrast that the other does not draw: "…, not pounds" adds nothing to "in kilos"."""
    plainer = read(plainly(text))
    held = plainer.terms - light_tokens()
    if cues.has("contrast", plainer.text):
        return held - (as_terms(plainer.refused) - terms(other))
    return held | {_NOT} if plainer.ruled_out or _is_barred(text) else held


def _restrains(text: str) -> bool:
    """Unlike "push without testing", which only rules out a step."""
    first = next((text[start:end].lower() for start, end in negations(text)), "without")
    return first != "without" or any(order.approval > 0 for order in orders(text))


def _is_barred(text: str) -> bool:
    return any(order.is_barred for order in orders(text))


def _describes(text: str) -> bool:
    return cues.has("describing", text) and not cues.has("prescribing", text)


def _is_other_occasion(first: str, second: str) -> bool:
    """Both say when they apply, and share no word in that."""
    mine, theirs = _condition(first), _condition(second)
    return bool(mine and theirs and mine.isdisjoint(terms(second)) and theirs.isdisjoint(terms(first)))


def _condition(sentence: str) -> frozenset[str]:
    """Before an arrow stands a report, not a condition."""
    if is_report(sentence):
        return frozenset()
    trigger = read(sentence).trigger
    opening = frozenset() if "user" in trigger or cues.has("everywhere", trigger) else terms(trigger)
    return opening | as_terms(token for order in orders(sentence) for token in order.trigger | order.condition)


def _is_limited(sentence: str, other: str) -> bool:
    """Whether it holds in fewer cases than the other, or only allows what the other orders."""
    for name in ("qualifier", "optional"):
        found = cues.find(name, plain(sentence))
        if found and not cues.has(name, other) and terms(sentence[slice(*found)]).isdisjoint(terms(other)):
            return True
    if cues.has("everywhere", other) and not cues.has("everywhere", sentence):
        return True
    is_asking = [_is_barred(each) or any(order.approval > 0 for order in orders(each)) for each in (sentence, other)]
    return bool(_condition(sentence) - terms(other)) or (is_asking[0] and not is_asking[1])


def _verdict(claim: str, text: str, found: list[_Statement]) -> tuple[Relation, float]:
    confidence, changes = max(each.confidence for each in found), {each.difference for each in found}
    stated = frozenset[str]().union(*(each.said.terms for each in found))
    is_partial = any(
        not any(_overlap(part.span, each.claimed.span) for each in found) or not part.terms & stated
        for part in read(claim).clauses
    )
    is_limited = any(_is_limited(each.said.sentence, claim) for each in found)
    if is_partial or is_limited or changes & {Difference.LIMITED, Difference.SINGLED_OUT}:
        return Relation.NARROWER, confidence
    confidence = min(each.confidence for each in found)
    says_more = any(
        not any(_overlap(part.span, each.said.span) for each in found) or part.terms.isdisjoint(terms(claim))
        for part in read(text).clauses
    )
    is_freed = Difference.FREED in changes or any(_is_limited(each.claimed.sentence, text) for each in found)
    mine, theirs = _asked(claim, text) - terms(plainly(text)), _asked(text, claim) - terms(plainly(claim))
    if mine and not theirs and not is_freed:
        return Relation.NARROWER, confidence
    if says_more or is_freed or (theirs and not mine) or theirs - stated:
        return Relation.WIDER, confidence
    is_close = _substance(claim, text) == _substance(text, claim)
    return Relation.SAME, confidence if is_close else min(confidence, _PARAPHRASE)


def _asked(text: str, other: str) -> set[str]:
    """The substance of its clauses."""
    return {term for part in read(text).clauses for term in _substance(part.text, other)} - {_NOT}


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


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
