"""What the user wants for good, and whether Codex is told."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from inspector.model.receipt import Quote
from inspector.model.verdict import Questions


class WishState(StrEnum):
    """Most urgent first."""

    CONTRADICTED = "contradicted"
    MISSING = "missing"
    PARTLY = "partly"
    UNCHECKED = "unchecked"
    HELD = "held"


class Bearing(StrEnum):
    """How an instruction stands to a wish."""

    HOLDS = "holds"
    PART = "part"
    AGAINST = "against"


@dataclass(frozen=True, slots=True)
class Instruction:
    """A line that Codex is sent or, without `is_sent`, may look up. With a `project`, it applies only there.

    It is known through the thread `thread_id`, if any, and may be sent to a model only if that thread may.
    """

    text: str
    place: str
    entry: str | None = None
    project: str = ""
    is_sent: bool = True
    thread_id: str | None = None


@dataclass(frozen=True, slots=True)
class Lapse:
    """A rule that these threads were sent in an AGENTS.md, and that is there no longer."""

    text: str
    threads: tuple[str, ...]
    first: datetime | None
    last: datetime | None
    project: str = ""


@dataclass(frozen=True, slots=True)
class Wish:
    """`quotes` has one for each turn that makes it, oldest first. `project` is empty if it is meant everywhere."""

    id: str
    text: str
    state: WishState = WishState.UNCHECKED
    quotes: tuple[Quote, ...] = ()
    project: str = ""
    held_by: tuple[Instruction, ...] = ()
    against: tuple[Instruction, ...] = ()
    lapse: Lapse | None = None
    is_dismissed: bool = False

    @property
    def entries(self) -> list[str]:
        """The entries that its state rests on."""
        lines = self.against if self.state is WishState.CONTRADICTED else self.held_by
        return [line.entry for line in lines if line.entry]

    @property
    def threads(self) -> int:
        return len({quote.thread_id for quote in self.quotes})

    @property
    def first(self) -> datetime | None:
        return min((quote.time for quote in self.quotes if quote.time), default=None)

    @property
    def last(self) -> datetime | None:
        return max((quote.time for quote in self.quotes if quote.time), default=None)


@dataclass(frozen=True, slots=True)
class WishList:
    """Of the user's `turns`, no model has read the `waiting` ones. `is_outdated` if one should check the wishes."""

    wishes: tuple[Wish, ...] = ()
    dismissed: tuple[Wish, ...] = ()
    turns: int = 0
    waiting: int = 0
    is_outdated: bool = False


@dataclass(frozen=True, slots=True)
class WishPlan(Questions):
    """With no `turns`, a question only has the known wishes merged, and checked against today's instructions."""

    turns: int
