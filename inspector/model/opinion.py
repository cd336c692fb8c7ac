"""A second opinion on one finding: what is sent to the judge, and what comes back."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from inspector.model.asking import Question, Recipient
from inspector.model.finding import Evidence


class Soundness(StrEnum):
    FAULTY = "faulty"
    SOUND = "sound"
    UNSURE = "unsure"

    @property
    def sentence(self) -> str:
        return "The evidence does not settle it." if self is Soundness.UNSURE else f"The memory looks {self}."


@dataclass(frozen=True, slots=True)
class OpinionPlan:
    """Everything that asking would do. `evidence` is the masked text that the question holds."""

    entry: str
    rule: str | None
    memory: str
    evidence: tuple[Evidence, ...]
    question: Question
    recipient: Recipient


@dataclass(frozen=True, slots=True)
class Opinion:
    """A model's advice. Each of `quotes` stands in the evidence; `discarded` counts those that did not."""

    entry: str
    rule: str | None
    judge: str
    time: datetime
    verdict: Soundness
    reason: str
    wording: str | None = None
    quotes: tuple[Evidence, ...] = ()
    discarded: int = 0

    @property
    def label(self) -> str:
        """To be shown wherever the opinion is."""
        return f"A model's advice, from {self.judge}. It may be wrong, and it changed nothing."

    @property
    def caveat(self) -> str:
        if not self.discarded:
            return ""
        were = "1 quote was" if self.discarded == 1 else f"{self.discarded} quotes were"
        return f"{were} discarded, because the evidence holds no such words."
