"""When an entry reached a task, and how well it is holding up."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


@dataclass(frozen=True, slots=True)
class Counted:
    """How many of the home's threads have been read. Every count of exposure is over those alone."""

    indexed: int
    total: int

    @property
    def complete(self) -> bool:
        return self.indexed >= self.total

    def __str__(self) -> str:
        if not self.total:
            return "This home holds no conversations."
        if self.complete:
            return f"Counted over all conversations ({self.total:,})."
        return f"Counted over the {self.indexed:,} of {self.total:,} conversations that are indexed so far."


@dataclass(frozen=True, slots=True)
class Use:
    """The first turn of a thread at which an entry was sent, opened or cited."""

    thread_id: str
    turn: int | None
    time: datetime | None
    project: str | None
    title: str


@dataclass(frozen=True, slots=True)
class PushBack:
    """A turn in which the user objected to what an entry says, after it had reached that thread."""

    thread_id: str
    turn: int
    time: datetime | None
    project: str | None
    text: str


@dataclass(frozen=True, slots=True)
class Period:
    """What happened on one side of a fix. `threads` counts all threads, whether or not the entry reached them."""

    threads: int
    sent: int
    opened: int
    cited: int
    push_backs: int


@dataclass(frozen=True, slots=True)
class FixEffect:
    decision: str
    time: datetime
    before: Period
    after: Period


@dataclass(frozen=True, slots=True)
class Exposure:
    """The threads that an entry reached, in this or an earlier wording, newest first.

    `cited` is the model's own report, not proof. `outside` is the part of `sent` that lies outside `projects`,
    the folders that the entry came from; both are empty for an entry that belongs to no project.
    """

    entry: str
    text: str
    sent: tuple[Use, ...]
    opened: tuple[Use, ...]
    cited: tuple[Use, ...]
    projects: tuple[str, ...]
    outside: tuple[Use, ...]
    push_backs: tuple[PushBack, ...]
    counted: Counted
    fix: FixEffect | None = None


@dataclass(frozen=True, slots=True)
class MemoryInPlay:
    """`text` is the wording of that day. `entry` is what it has become, or None if it has left the store."""

    file: str
    text: str
    entry: str | None
    sent: bool
    opened: bool
    cited: bool
    push_backs: tuple[PushBack, ...] = ()


@dataclass(frozen=True, slots=True)
class InPlay:
    """The memories that reached one thread, those with the most signs of use first."""

    thread_id: str
    memories: tuple[MemoryInPlay, ...]
    notices: tuple[str, ...] = ()


class Suggestion(StrEnum):
    MOVE = "move"  # to AGENTS.md
    DEMOTE = "demote"


@dataclass(frozen=True, slots=True)
class Strength:
    """A score from 0 to 1. `reasons` are the sentences that explain it, with their figures."""

    entry: str
    score: float
    reasons: tuple[str, ...]
    suggestion: Suggestion | None = None
