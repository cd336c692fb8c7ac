"""A store and the entries in it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from pathlib import Path

SUMMARY_FILE = "memory_summary.md"
HANDBOOK_FILE = "MEMORY.md"
RAW_MEMORIES_FILE = "raw_memories.md"
SUMMARIES_FOLDER = "rollout_summaries"
NOTES_FOLDER = "extensions/ad_hoc/notes"
# Part of the name of every note that a fix leaves. Such notes are neither evidence nor audited.
OWN_NOTE_SLUG = "inspector-correction"
# How a restricted entry opens. A fix writes it, and the audit takes it for the user's own scope.
RESTRICTED = "Only in the project "


class Layout(StrEnum):
    V1 = "v1"
    V2 = "v2"


class Layer(StrEnum):
    INDEX = "index"
    SUMMARIES = "summaries"
    RAW = "raw"
    NOTES = "notes"


class Kind(StrEnum):
    PREFERENCE = "preference"
    PROFILE = "profile"
    TIP = "tip"
    TOPIC = "topic"  # a line of "What's in Memory"
    SCOPE = "scope"
    REFERENCE = "reference"
    KEYWORDS = "keywords"
    KNOWLEDGE = "knowledge"
    FAILURE = "failure"
    SIGNAL = "signal"  # Codex's report of something the user said or did
    STEP = "step"
    SKILL = "skill"
    NOTE = "note"
    RESOURCE = "resource"  # what an extension, such as screen history or an import, hands to the consolidation
    RECORD = "record"  # a row of the memory database
    TEXT = "text"


POINTERS = (Kind.REFERENCE, Kind.KEYWORDS, Kind.SCOPE)  # lines that claim nothing
NAMING_THREADS = (Kind.REFERENCE, Kind.TOPIC)  # lines of the index that may name a thread


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that could not be read."""

    file: str
    message: str


@dataclass(frozen=True, slots=True)
class Entry:
    """One bullet or paragraph of memory.

    `text` has no bullet marker, and its lines are joined with LF. `start:end` is the byte span of its whole
    lines, with the marker and the last line ending but without child bullets. `section` holds the headings
    above it, outermost first. `projects` holds the folders that its place in the file ties it to, as written.

    `text` alone may say the opposite of the entry. `lead_ins` holds the words that govern it, outermost first: each
    heading that is not one of Codex's own ("Never do these"), a paragraph that introduces its list ("Do not:"),
    and its parent bullets. `nested` is the Markdown of what it governs in turn, which is the bytes `end:nested_end`.
    `verbatim` is a `text` of several lines with its indents kept. Each is empty where there is nothing to hold.
    To compare an entry or to send it elsewhere, use `in_one_line` or `as_markdown` of `inspector.text.context`.
    """

    id: str
    layer: Layer
    kind: Kind
    file: str
    line: int
    text: str
    section: tuple[str, ...] = ()
    start: int = 0
    end: int = 0
    depth: int = 0  # 0 for a paragraph, 1 for a bullet, 2 for its child
    thread_id: str | None = None
    projects: tuple[str, ...] = ()
    group: int | None = None  # position in Store.groups
    lead_ins: tuple[str, ...] = ()
    verbatim: str = ""
    nested: str = ""
    nested_end: int = 0

    @property
    def is_sent(self) -> bool:
        """Whether it stands in the file that Codex injects into every task."""
        return self.file == SUMMARY_FILE

    @property
    def extension(self) -> str | None:
        """The name of the extension that wrote a resource."""
        return self.file.split("/")[1] if self.kind is Kind.RESOURCE else None

    @property
    def is_own_note(self) -> bool:
        return self.layer is Layer.NOTES and OWN_NOTE_SLUG in self.file


@dataclass(frozen=True, slots=True)
class Reference:
    """A pointer from MEMORY.md or the summary's index to a rollout summary or a note. It may be dead."""

    file: str | None
    thread_id: str | None
    cwd: str | None = None
    updated: datetime | None = None


@dataclass(frozen=True, slots=True)
class Task:
    number: int
    title: str
    references: tuple[Reference, ...]


@dataclass(frozen=True, slots=True)
class TaskGroup:
    title: str
    scope: str
    projects: tuple[str, ...]
    tasks: tuple[Task, ...]


@dataclass(frozen=True, slots=True)
class RolloutSummary:
    """Codex's account of one thread.

    `name` is the file name in `rollout_summaries/`. If that file is missing, `on_disk` is false and the account
    comes from `raw_memories.md` or the database.
    """

    name: str | None
    thread_id: str | None
    cwd: str | None
    updated: datetime | None
    title: str
    entries: tuple[Entry, ...]
    rollout_path: str | None = None
    on_disk: bool = True


@dataclass(frozen=True)
class Store:
    """One memory folder, as read at one moment."""

    root: Path
    layout: Layout
    files: tuple[str, ...] = ()
    entries: tuple[Entry, ...] = ()
    groups: tuple[TaskGroup, ...] = ()
    summaries: tuple[RolloutSummary, ...] = ()
    problems: tuple[Problem, ...] = ()

    @cached_property
    def by_id(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.entries}

    @cached_property
    def by_file(self) -> dict[str, list[Entry]]:
        files: dict[str, list[Entry]] = {}
        for entry in self.entries:
            files.setdefault(entry.file, []).append(entry)
        return files
