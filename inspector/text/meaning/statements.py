"""Finds the parts of a text that state a claim, or a clause of it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from math import sqrt

from inspector.model import Span
from inspector.text.clauses import plain
from inspector.text.cues import cues
from inspector.text.meaning.opposing import at_odds
from inspector.text.meaning.reading import Part, is_report, read
from inspector.text.meaning.stance import is_negated, negations, orders, plainly
from inspector.text.meaning.vocabulary import as_terms, light_tokens, terms
from inspector.text.meaning.wording import Difference, difference, keys, same

# How sure it is that one part states another.
VERBATIM = 0.9
CLOSE = 0.8  # no word of substance came or went: enough for a finding
PARAPHRASE = 0.7
DOUBTFUL = 0.5

NOT = "¬"  # stands for any negation, as one more term
_FEW = 5  # shared terms
_MOST_PAIRS = 500  # of parts; only a text that repeats itself has more
_ANOTHER_CLAIM = (Difference.OTHER, Difference.REVERSED)


@dataclass(frozen=True, slots=True)
class Statement:
    """A part of the text that states a part of the claim."""

    claimed: Part
    said: Part
    confidence: float
    difference: Difference = Difference.NONE


def claimed_parts(claim: str, text: str) -> list[Part]:
    """Those of the claim that the text has enough words for."""
    return [part for part in _claimed(claim) if _may_hold(terms(text), part)]


@lru_cache(maxsize=256)
def _claimed(claim: str) -> list[Part]:
    """Its sentences and clauses. One word of a longer claim, such as "and ship", is no claim by itself."""
    reading = read(claim)
    larger = [part for part in reading.parts if part.text in (part.sentence, read(part.sentence).conclusion)]
    parts = dict.fromkeys([*larger, *reading.clauses])
    return [part for part in parts if len(part.terms) > 1 or len(reading.clauses) == 1]


def _may_hold(held: frozenset[str], part: Part) -> bool:
    """The cheap test that spares nearly all of a store from being cut into clauses."""
    return 2 * len(held & part.terms) >= len(part.terms)


def statements(claim: str, claimed: list[Part], text: str) -> list[Statement]:
    """The best of them that do not overlap."""
    pairs = ((mine, said) for mine in claimed for said in read(text).parts if _may_hold(said.terms, mine))
    found = [each for mine, said in islice(pairs, _MOST_PAIRS) if (each := _statement(claim, mine, said))]
    found.sort(key=lambda each: (-len(each.said.terms & terms(claim)), -each.confidence, len(each.said.text)))
    chosen: list[Statement] = []
    for each in found:
        if not any(overlap(each.said.span, other.said.span) for other in chosen):
            chosen.append(each)
    return chosen


def _statement(claim: str, claimed: Part, said: Part) -> Statement | None:
    if not (confidence := _confidence(claim, claimed, said)) or _is_other_occasion(claimed.sentence, said.sentence):
        return None
    if confidence == VERBATIM:
        return Statement(claimed, said, confidence)
    changed = difference(claimed.text, said.text)
    if changed in _ANOTHER_CLAIM or at_odds(claimed.text, said.text):
        return None
    if any(_is_barred(one.text) and not _restrains(other.text) for one, other in ((claimed, said), (said, claimed))):
        return None
    # Each alone can be a part of the other, while the two sentences differ in just that word.
    is_one_each = all(len(read(part.sentence).clauses) == 1 for part in (claimed, said))
    if is_one_each and _are_two_claims(claimed.sentence, said.sentence):
        return None
    return Statement(claimed, said, DOUBTFUL if changed is Difference.SINGLED_OUT else confidence, changed)


def _are_two_claims(first: str, second: str) -> bool:
    return difference(first, second) in _ANOTHER_CLAIM or at_odds(first, second)


def _confidence(claim: str, claimed: Part, said: Part) -> float:
    """That they say the same, judging by their words. 0 if too few are shared."""
    if claimed.terms == said.terms and same(claimed.text, said.text):
        return VERBATIM
    mine, theirs = substance(claimed.text, said.text), substance(said.text, claimed.text)
    shared, foreign = mine & theirs, theirs - terms(claim) - {NOT}
    if not shared - {NOT} or (keys(claimed.text) - terms(said.sentence) and (foreign or len(shared) < 2)):
        return 0.0
    # A few words of a long claim are also found by chance.
    if len(theirs - foreign) < min(4, len(terms(claim)) / 3):
        return 0.0
    if mine == theirs:
        return CLOSE
    if len(shared) < 2:  # only a name will do, and only if nothing else is said
        return PARAPHRASE if shared == theirs and shared <= keys(claimed.text) else 0.0
    if len(shared) < 3 and ((_describes(said.text) and foreign) or (_describes(claimed.text) and mine - theirs)):
        return 0.0  # "MongoDB storage is encrypted" has every word of "prefers MongoDB for storage"
    if foreign and mine - theirs and len(shared) < _FEW:
        return 0.0  # in a short rule, a word in place of another is the whole point
    if mine < theirs and difference(claimed.text, said.text) in (Difference.LIMITED, Difference.SINGLED_OUT):
        return PARAPHRASE
    explained = 1 - len(foreign) / len(theirs)
    is_enough = sqrt(explained * len(shared) / len(mine)) >= 0.58 and explained >= (0.5 if len(shared) > 2 else 0.6)
    return PARAPHRASE if is_enough else 0.0


def substance(text: str, other: str) -> frozenset[str]:
    """Its terms, less those of a contrast that the other does not draw: "…, not pounds" adds nothing to "in kilos"."""
    plainer = read(plainly(text))
    held = plainer.terms - light_tokens()
    if cues.has("contrast", plainer.text) and not is_negated(plainer.text):
        return held - (as_terms(plainer.refused) - terms(other))
    return held | {NOT} if plainer.ruled_out or _is_barred(text) else held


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


def is_limited(sentence: str, other: str) -> bool:
    """Whether it holds in fewer cases than the other, or only allows what the other orders."""
    for name in ("qualifier", "optional"):
        found = cues.find(name, plain(sentence))
        if found and not cues.has(name, other) and terms(sentence[slice(*found)]).isdisjoint(terms(other)):
            return True
    if cues.has("everywhere", other) and not cues.has("everywhere", sentence):
        return True
    is_asking = [_is_barred(each) or any(order.approval > 0 for order in orders(each)) for each in (sentence, other)]
    return bool(_condition(sentence) - terms(other)) or (is_asking[0] and not is_asking[1])


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]
