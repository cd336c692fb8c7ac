"""Whether Codex's memory is working, what became of one thread, and what a task is sent."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from inspector.model.conversation import Thread

_MOST_DETAILS = 10


class State(StrEnum):
    """In the order in which checks are shown."""

    PROBLEM = "problem"
    WAITING = "waiting"  # something is not in memory yet, and Codex will get to it by itself
    OK = "ok"
    SKIPPED = "skipped"  # the home does not hold what the check needs


@dataclass(frozen=True, slots=True)
class Check:
    """`details` name the files, threads and errors behind `message`. `advice` says what to do.

    `figures` repeats the numbers of `message` for programs.
    """

    name: str
    title: str
    state: State
    message: str
    advice: str = ""
    details: tuple[str, ...] = ()
    figures: Mapping[str, int] = field(default_factory=dict, hash=False)

    @property
    def ok(self) -> bool:
        return self.state in (State.OK, State.SKIPPED)

    @property
    def text(self) -> str:
        """All that the check has to say."""
        return "\n".join(filter(None, (self.message, *self.details, self.advice)))


class Outcome(StrEnum):
    REMEMBERED = "remembered"
    WAITING = "waiting"
    FAILED = "failed"
    NOTHING_KEPT = "nothing-kept"
    EXPIRED = "expired"
    MISSED = "missed"  # it grew too old before Codex got to it
    EXCLUDED = "excluded"
    UNKNOWN = "unknown"

    @property
    def label(self) -> str:
        return self.replace("-", " ").capitalize()


@dataclass(frozen=True, slots=True)
class Fate:
    """Why a thread was or was not remembered. `rollout_summary` names Codex's account of it, if the store has one."""

    thread: Thread
    outcome: Outcome
    message: str
    advice: str = ""
    rollout_summary: str | None = None


def headline(checks: Sequence[Check]) -> str:
    problems, waiting = (sum(check.state is state for check in checks) for state in (State.PROBLEM, State.WAITING))
    if problems:
        return f"{problems} of {len(checks)} checks found a problem."
    return "No check found a problem, but something is still waiting." if waiting else "No check found a problem."


@dataclass(frozen=True, slots=True)
class SentSummary:
    """The summary as it is injected.

    `size` counts the bytes of the whole trimmed file. When that is over `limit`, `marker` stands between `head` and
    `tail` in place of `cut`, which spans `cut_lines` of the file. When nothing is sent, `withheld` says why.
    """

    limit: int
    size: int = 0
    head: str = ""
    marker: str = ""
    tail: str = ""
    cut: str = ""
    cut_lines: tuple[int, int] | None = None
    withheld: str | None = None

    @property
    def text(self) -> str:
        return self.head + self.marker + self.tail

    @property
    def budget(self) -> str:
        if self.withheld:
            return "Nothing is sent"
        over = f", {len(self.cut.encode()):,} cut out" if self.cut else ""
        return f"{self.size:,} of {self.limit:,} bytes ({self.size / self.limit:.0%}){over}"


@dataclass(frozen=True, slots=True)
class AgentsFile:
    """One file of instructions. `text` is what Codex takes from it, and `note` says why that is not all of it."""

    path: Path
    is_global: bool
    text: str = ""
    size: int = 0
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Briefing:
    """`instructions` is the text of `agents_files` as Codex joins it."""

    project: Path | None
    summary: SentSummary
    agents_files: tuple[AgentsFile, ...]
    instructions: str
    rules: str = ""  # what the guard delivers in `project`


def first_few(details: Sequence[str]) -> tuple[str, ...]:
    """For `Check.details`."""
    rest = len(details) - _MOST_DETAILS
    return (*details[:_MOST_DETAILS], f"And {rest:,} more.") if rest > 1 else tuple(details)
