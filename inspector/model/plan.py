"""A fix before it is applied, and how it fares afterwards. All of it can be pickled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inspector.model.decision import FORGETTING, MARK_ACTIONS, Action, Decision
from inspector.model.errors import InspectorError
from inspector.model.memory import SUMMARY_FILE, Entry, Layout
from inspector.model.receipt import Span

if TYPE_CHECKING:
    from inspector.model.room import Cut

_MOST_FILES = 4
PURGE_WARNING = (
    "Its text, receipt, saved versions and undo data are erased from the ledger, and the cache is emptied. "
    "The plugins' copies go too, also in curated files. "
    "It can then be neither undone nor watched. Codex's own files are not touched. "
    "A rule that the guard delivers must be removed first. An exclusion keeps its name and holds until you undo it."
)


class PlanOutdated(InspectorError):
    """A file changed after the preview. Nothing was written: plan again."""


class SummaryFull(InspectorError):
    """The summary would grow too large. A trim must first make `room` for so many bytes."""

    room = 0


@dataclass(frozen=True, slots=True)
class Request:
    """What the user asks for. An entry is given as an Entry or by its id.

    A plan keeps its request, so that it can be made again with other ticks or newer files.
    """

    action: Action
    entries: Sequence[Entry | str] = ()
    span: Span | None = None  # part of the one entry's text
    wording: str = ""  # reword, remember
    project: str = ""  # restrict, retire, remember: its folder or its name
    whole_project: bool = False  # also take each preference and tip that came from `project` alone
    spared: Sequence[Entry | str] = ()  # but not these
    to: Path | str | None = None  # move: a file, a project's folder, or None for the global AGENTS.md
    newer: Entry | str | None = None  # replace: the entry that takes over
    thread: str = ""  # forget
    provider: str = ""  # exclude: this provider's threads, or else those of `project`
    automations: bool = False  # exclude: the threads of all automations
    codex: str | None = None  # the user's own binary, which switches threads and tells whether the guard runs
    repeats: str | None = None  # the decision that this applies again
    skip: frozenset[str] = frozenset()
    also: frozenset[str] = frozenset()
    rewrites: tuple[tuple[str, str], ...] = ()  # a twin's id, and the user's own text for it; empty removes it
    room: int = 0  # trim: bytes to leave free below the limit


@dataclass(frozen=True, slots=True)
class Twin:
    """Something that a fix may take along, if it is ticked: the same claim elsewhere, or for `forget` a fork or an
    entry that rests on the thread. `spans` mark the words of `text` that it is about.

    `proposal` is the line's text once it is ticked, and is empty if the line then goes. It is None for a fork.
    `holds_claim` is false where the line only resembles the claim.
    """

    id: str
    file: str
    line: int
    text: str
    spans: tuple[Span, ...]
    ticked: bool
    reason: str
    proposal: str | None = None
    holds_claim: bool = False

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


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
    records: tuple[str, ...] = ()  # Codex's accounts of threads that hold the claim too, and that no edit can change
    about: str = ""  # one sentence on a change to settings, which a preview shows in place of their JSON

    @property
    def is_empty(self) -> bool:
        """Whether things already are as the plan wants them, so that there is nothing to confirm."""
        return not (self.changes or self.threads or self.undoes)

    @property
    def effects(self) -> list[str]:
        return [sentence for sentence in (self.now, self.open_threads, self.waits) if sentence]

    @property
    def left(self) -> list[Twin]:
        """The lines in which the claim stands, or may stand, after the plan is applied."""
        if self.decision.action in (*FORGETTING, Action.TRIM, Action.WITHHOLD):
            return []
        return [twin for twin in self.twins if not twin.ticked or twin.proposal == twin.text]

    @property
    def still_stands(self) -> list[str]:
        """Sentences on where the claim remains."""
        sure = [twin for twin in self.left if twin.holds_claim]
        unsure = [twin for twin in self.left if not twin.holds_claim]
        if self.decision.action is Action.REMEMBER:
            return [f"What it repeats or contradicts stays, unless you tick it: {_listed(sure)}."] if sure else []
        records = f"{len(self.records)} of its files" if len(self.records) > 1 else "".join(self.records)
        places = {
            "The claim still stands in {}.": _listed(sure),
            "Similar lines stay, and may hold the claim: {}.": _listed(unsure),
            "Codex's record of past conversations keeps it too, until you forget them: {}.": records,
        }
        return [sentence.format(found) for sentence, found in places.items() if found]

    def fields(self) -> dict[str, Any]:
        """The plan as a command prints it with `--json`."""
        return {
            "changes": [{"file": change.file, "diff": change.diff} for change in self.changes],
            "twins": [asdict(twin) for twin in self.twins],
            "still_stands": {
                "lines": [twin.id for twin in self.left],
                "records": list(self.records),
                "message": " ".join(self.still_stands),
            },
            "threads": [
                {"thread_id": thread.thread_id, "mode": "disabled" if thread.disable else "enabled"}
                for thread in self.threads
            ],
            "effects": self.effects,
            "warnings": list(self.warnings),
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class TrimPlan(Plan):
    """Its twins are lines of the summary, and the ticked ones go. The summary is then still `over` by so many bytes."""

    cut: Cut  # as it is before the trim
    over: int

    def fields(self) -> dict[str, Any]:
        return {**Plan.fields(self), "cut": self.cut.fields(), "fits": not self.over, "over": self.over}


@dataclass(frozen=True, slots=True)
class ExclusionPlan(Plan):
    """Its twins are the threads, ticked, and the entries that rest on them, unticked.

    It may change no file and no thread, and still have something to record: the exclusion, or a spared thread.
    """

    is_news: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.is_news or self.changes or self.threads)


def _listed(twins: Sequence[Twin]) -> str:
    """A file's only line by its number, and several by their count. The summary leads."""
    lines = Counter(twin.file for twin in twins)
    places = {
        twin.file: f"{twin.file} ({lines[twin.file]} lines)" if lines[twin.file] > 1 else twin.place for twin in twins
    }
    named = [places[file] for file in sorted(places, key=lambda file: file != SUMMARY_FILE)]
    more = len(named) - _MOST_FILES
    return ", ".join(named[:_MOST_FILES]) + (f" and {more} more" if more > 0 else "")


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
        if self.state is State.CAME_BACK and self.decision.action is Action.REMEMBER and not self.returned:
            return "dropped"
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
    """`trusted` is Codex's word. The guard `runs` if its command also names this app, this home and this data.

    `withheld` counts the rules that only the guard delivers, and `waiting` the restricted lines still in the summary.
    """

    installed: bool
    trusted: bool
    message: str
    runs: bool = False
    withheld: int = 0
    waiting: int = 0

    @property
    def advice(self) -> str:
        """How the restricted rules stand, and the next step. Empty if there are none."""
        if self.withheld and not self.runs:
            return (
                f"Withheld rules that reach no project now: {self.withheld}. "
                "Get the guard running, or put them back in the summary with `guard restore`."
            )
        if self.waiting:
            first = "" if self.runs else "Once Codex runs the guard (`guard install`, then trust it in Codex), "
            return (
                f"Restricted lines that every project is still sent: {self.waiting}. "
                f"{first}`guard withhold` takes them out of the summary."
            )
        return f"Rules that the guard delivers in their own project alone: {self.withheld}." if self.withheld else ""
