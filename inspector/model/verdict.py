"""A model's checked judgement of the store."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from inspector.model.finding import Evidence


class Advice(StrEnum):
    KEEP = "keep"
    SCOPE = "scope"
    REWORD = "reword"
    REMOVE = "remove"


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the review says of one entry. A sound entry has no `rules` and no harm.

    `reason` says what would go wrong. `twins` holds the entries that say the same thing, and `theme` names what they
    share. Each of `quotes` stands in the evidence that was sent.
    """

    entry: str
    rules: tuple[str, ...]
    harm: int
    action: Advice
    reason: str
    judge: str
    time: datetime
    wording: str | None = None
    twins: tuple[str, ...] = ()
    theme: str = ""
    quotes: tuple[Evidence, ...] = ()


@dataclass(frozen=True, slots=True)
class Review:
    """The verdicts that hold for today's entries, by entry id and most urgent first.

    `waiting` holds the entries that a review covers and that have no verdict yet.
    """

    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    waiting: tuple[str, ...] = ()
    is_sample: bool = False
