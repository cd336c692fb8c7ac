"""A fix before it is applied, and how it fares afterwards. All of it can be pickled."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from inspector.model.decision import MARK_ACTIONS, Action, Decision
from inspector.model.errors import InspectorError
from inspector.model.memory import Entry, Layout
from inspector.model.receipt import Span

PURGE_WARNING = (
    "Its text, receipt, saved versions and undo data are erased from the ledger, and the cache is emptied. "
    "It can then be neither undone nor watched. Codex's own files are not touched."
)


class PlanOutdated(InspectorError):
    """A file changed after the preview. Nothing was written: plan again."""


@dataclass(frozen=True, slots=True)
class Request:
    """What the user asked for. A plan keeps it, so that it can be made again with other ticks or newer files."""

    action: Action
    entries: tuple[Entry, ...] = ()
    span: Span | None = None  # part of the one entry's text
    wording: str = ""  # reword
    project: str = ""  # restrict, retire
    target: Path | None = None  # move
    newer: str = ""  # replace: the text that takes over
    thread: str = ""  # forget
    codex: str | None = None  # forget: the user's own binary
    repeats: str | None = None  # the decision that this applies again
    skip: frozenset[str] = frozenset()
    also: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Twin:
    """Something that a fix may take along, if it is ticked: the same claim elsewhere, or for `forget` a fork or an
    entry that rests on the thread. `spans` mark the words of `text` that it is about."""

    id: str
    file: str
    line: int
    text: str
    spans: tuple[Span, ...]
    ticked: bool
    reason: str


@dataclass(frozen=True, slots=True)
class Change:
    """One file before and after; None means absent. `file` is its name for people, and `diff` a unified diff."""

    path: Path
    file: str
    before: bytes | None
    after: bytes | None
    diff: str


@dataclass(frozen=True, slots=True)
class ThreadChange:
    """A thread that the user's Codex is asked to exclude from memory, or to include again."""

    thread_id: str
    title: str
    disable: bool
    archived: bool


@dataclass(frozen=True, slots=True)
class Plan:
    """`now`, `open_threads` and `waits` are sentences on when it takes effect, and may be empty.

    `decision` is what the ledger will record. When `undoes` is set, it is the decision to be undone.
    """

    title: str
    decision: Decision
    changes: tuple[Change, ...] = ()
    twins: tuple[Twin, ...] = ()
    threads: tuple[ThreadChange, ...] = ()
    now: str = ""
    open_threads: str = ""
    waits: str = ""
    warnings: tuple[str, ...] = ()
    request: Request | None = None
    undoes: bool = False
    codex: str | None = None
    stores: tuple[Layout, ...] = ()  # those whose lock it needs

    @property
    def is_empty(self) -> bool:
        """Whether things already are as the plan wants them, so that there is nothing to confirm."""
        return not (self.changes or self.threads or self.undoes)

    @property
    def effects(self) -> list[str]:
        return [sentence for sentence in (self.now, self.open_threads, self.waits) if sentence]

    def fields(self) -> dict[str, Any]:
        """The plan as a command prints it with `--json`."""
        return {
            "changes": [{"file": change.file, "diff": change.diff} for change in self.changes],
            "twins": [
                {"id": twin.id, "file": twin.file, "text": twin.text, "ticked": twin.ticked, "reason": twin.reason}
                for twin in self.twins
            ],
            "threads": [
                {"thread_id": thread.thread_id, "mode": "disabled" if thread.disable else "enabled"}
                for thread in self.threads
            ],
            "effects": self.effects,
            "warnings": list(self.warnings),
        }


class State(StrEnum):
    PENDING = "pending"  # applied, and no consolidation has run since
    HOLDING = "holding"  # also a mark or a file edit that stands, since neither waits for Codex
    CAME_BACK = "came-back"
    UNDONE = "undone"


@dataclass(frozen=True, slots=True)
class Standing:
    """A decision today. `reason` explains the state in a sentence, and `returned` holds the entries that came back."""

    decision: Decision
    state: State
    reason: str
    returned: tuple[Entry, ...] = ()

    @property
    def is_fix(self) -> bool:
        return self.decision.action not in (*MARK_ACTIONS, Action.EDIT)

    @property
    def label(self) -> str:
        """The state in words for people."""
        return "in force" if self.state is State.HOLDING and not self.is_fix else self.state.replace("-", " ")


@dataclass(frozen=True, slots=True)
class Hook:
    """A command that Codex runs on an event such as SessionStart. `timeout` is in seconds."""

    event: str
    command: str
    timeout: int = 10


@dataclass(frozen=True, slots=True)
class Setup:
    """What to put in, or take out of, Codex's own settings.

    `marker` is a piece of text that is in each of the caller's hook commands and in nobody else's: the hooks that
    hold it are replaced by `hooks`. `servers` maps a name under `[mcp_servers]` to its table, or to None to remove it.
    """

    marker: str
    hooks: tuple[Hook, ...] = ()
    servers: Mapping[str, Mapping[str, Any] | None] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class GuardStatus:
    """`trusted` means that Codex has a trust record for the hook's place in hooks.json."""

    installed: bool
    trusted: bool
    message: str
