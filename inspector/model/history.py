"""Saved versions of a store, and how its entries descend from one another."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from inspector.model.receipt import Span


class VersionSource(StrEnum):
    SEEN = "seen"  # we read the store ourselves
    ROLLOUT = "rollout"  # Codex injected this summary into a thread
    GIT = "git"

    @property
    def label(self) -> str:
        return {"seen": "in the store", "rollout": "sent to a task", "git": "in git"}[self]


class Change(StrEnum):
    ADDED = "added"
    REWORDED = "reworded"
    WIDENED = "widened"
    NARROWED = "narrowed"
    MERGED = "merged"
    SPLIT = "split"
    DROPPED = "dropped"
    RETURNED = "returned"


class Relation(StrEnum):
    TOOK_OVER = "took-over"  # the newer wording stands in for the older
    CONTRIBUTED = "contributed"  # the older one is only one of its sources, or gave only a part


@dataclass(frozen=True, slots=True)
class Version:
    """The store at one moment. `number` counts from 1, oldest first, so back-fill can raise it.

    `files` names the files that differ from the version before. `changes` counts entries of those files, and
    `entries` those of the summary. A `partial` summary was cut in the middle by Codex.
    """

    number: int
    time: datetime
    source: VersionSource
    files: tuple[str, ...]
    partial: bool
    thread_id: str | None
    entries: int
    changes: Mapping[Change, int]

    @property
    def headline(self) -> str:
        return ", ".join(f"{number:,} {change}" for change, number in self.changes.items()) or "no entry changed"


@dataclass(frozen=True, slots=True)
class Wording:
    """One text of an entry, from the version that first held it to the one that first lacked it.

    `key` is what links refer to. `entry` is the id that it had last. `change` is how it came about.
    """

    key: int
    entry: str
    file: str
    text: str
    change: Change
    version: int | None  # None in a file of which no versions are kept
    since: datetime
    until: datetime | None = None
    dropped: bool = False  # it left with no successor
    spans: tuple[Span, ...] = ()  # in a Lineage, the words that the wordings it came from lack


@dataclass(frozen=True, slots=True)
class Link:
    """`old` and `new` are keys of wordings. `by_user` marks a link that a decision made."""

    old: int
    new: int
    change: Change
    relation: Relation
    score: float
    by_user: bool = False


@dataclass(frozen=True, slots=True)
class Step:
    """`text` is the entry after the change, or the text that was dropped."""

    time: datetime
    change: Change
    text: str


@dataclass(frozen=True, slots=True)
class Lineage:
    """All that one wording came from and led to, oldest first. `steps` is the main line through `subject`."""

    subject: Wording
    wordings: tuple[Wording, ...]
    links: tuple[Link, ...]
    steps: tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class Passage:
    """The text of an entry on one side of a diff. `spans` are the words that the other side lacks."""

    entry: str
    text: str
    spans: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Difference:
    """The entries of one version that became these entries of another. Either side may be empty."""

    file: str
    section: str
    change: Change
    old: tuple[Passage, ...]
    new: tuple[Passage, ...]


@dataclass(frozen=True, slots=True)
class Diff:
    """`notices` say what could not be compared, and why."""

    old: Version
    new: Version
    differences: tuple[Difference, ...]
    unchanged: int
    notices: tuple[str, ...] = ()
