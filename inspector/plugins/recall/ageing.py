"""Strength decays with time and grows with use. With importance and recency, it tilts the ranking."""

from __future__ import annotations

from datetime import datetime

from inspector.plugins.recall.passages import USUAL_IMPORTANCE, Mark, Passage, Tier

LONG_TERM_ABOVE, ARCHIVED_BELOW = 0.7, 0.3
# The share of the way to full strength that each kind of use covers.
GAINS = {Mark.VISIBLE: 0.1, Mark.PARTICIPATING: 0.3}

_HALF_LIFE_DAYS_PER_IMPORTANCE = 30
_LONG_TERM_SLOWING = 4
_RECENCY_HALF_LIFE_DAYS = 30


def first_strength(importance: int) -> float:
    return 0.3 + 0.05 * importance


def strength(passage: Passage, at: datetime) -> float:
    """The clock starts when a passage is stored, so that importing old notes does not archive them."""
    half_life = _HALF_LIFE_DAYS_PER_IMPORTANCE * passage.importance
    if passage.tier is Tier.LONG_TERM:
        half_life *= _LONG_TERM_SLOWING
    held = first_strength(passage.importance) if passage.strength is None else passage.strength
    return held * _decay(passage.touched or passage.added, at, half_life)


def reinforced(passage: Passage, at: datetime, share: float) -> float:
    held = strength(passage, at)
    return held + share * (1 - held)


def due_tier(passage: Passage, at: datetime) -> Tier:
    """Where consolidation puts an active passage."""
    held = strength(passage, at)
    if held < ARCHIVED_BELOW:
        return Tier.ARCHIVED
    return Tier.LONG_TERM if held > LONG_TERM_ABOVE else Tier.WORKING


def tilts(passage: Passage, at: datetime) -> dict[str, float]:
    """The share by which each of the three raises a score: enough to settle a near tie, never to bury a match."""
    return {
        "importance": 0.02 * (passage.importance - USUAL_IMPORTANCE),
        "recency": 0.04 * _decay(passage.time, at, _RECENCY_HALF_LIFE_DAYS),
        "use": 0.1 * (strength(passage, at) - first_strength(passage.importance)),
    }


def _decay(since: datetime, at: datetime, half_life_days: float) -> float:
    return float(0.5 ** (max((at - since).total_seconds(), 0) / 86_400 / half_life_days))
