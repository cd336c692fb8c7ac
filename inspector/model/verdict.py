"""Questions for a model, and its checked answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from inspector.model.errors import InspectorError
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


@dataclass(frozen=True, slots=True)
class Case:
    """One entry as the reviewer sees it. `line` is what is sent, and holds `evidence`.

    `text` and `place` are what a verdict follows. `faults` are those that the receipt can bear out. `shown` and
    `known` are digests of the evidence that is sent, and of all that the receipt has.
    """

    entry: str
    text: str
    place: str
    line: str
    evidence: tuple[Evidence, ...]
    faults: tuple[str, ...]
    shown: frozenset[str]
    known: frozenset[str]
    is_sent: bool
    gives_orders: bool


@dataclass(frozen=True, slots=True)
class Questions:
    """All that would be sent. There is no `recipient` when the questions are only exported.

    `withheld` counts the conversations that may not be quoted.
    """

    questions: tuple[Question, ...]
    recipient: Recipient | None
    withheld: int

    @property
    def tokens(self) -> int:
        return self.recipient.tokens(self.questions) if self.recipient else sum(q.tokens for q in self.questions)


@dataclass(frozen=True, slots=True)
class ReviewPlan(Questions):
    """`is_first` is set until the store has a verdict."""

    cases: Mapping[str, Case]
    is_first: bool

    @property
    def entries(self) -> int:
        return sum(len(question.entries) for question in self.questions)


@dataclass(frozen=True, slots=True)
class ReviewResult:
    """How many verdicts were kept. `remarks` name parts of answers that were left out, `failures` whole answers."""

    judged: int = 0
    remarks: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()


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


EFFORTS = ("low", "medium", "high", "xhigh")


@dataclass(frozen=True, slots=True)
class Question:
    """`text` is self-contained, and is sent exactly as it is. `schema` describes the answer."""

    name: str
    text: str
    schema: Mapping[str, object]
    entries: tuple[str, ...] = ()

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)


@dataclass(frozen=True, slots=True)
class Recipient:
    """The program that questions go to. `remarks` say where they end up, and what else leaves the machine.

    `codex_home` and `provider` are set when it is Codex, which adds `overhead` tokens to each question.
    """

    name: str
    command: tuple[str, ...]
    remarks: tuple[str, ...] = ()
    codex_home: Path | None = None
    provider: str | None = None
    overhead: int = 0

    def tokens(self, questions: Sequence[Question]) -> int:
        return sum(question.tokens + self.overhead for question in questions)


class BadAnswer(InspectorError):
    """One answer is of no use. Other questions may still be asked."""


def estimate_tokens(text: str) -> int:
    """A Chinese character costs about a token, where English takes nearly four letters to fill one."""
    plain = len(text.encode("ascii", "ignore"))
    return round(plain / 3.6 + (len(text.encode("utf-8", "replace")) - plain) / 3)
