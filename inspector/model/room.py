"""What does not fit in the summary, and what the user has left out of memory. All of it can be pickled."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from inspector.model.conversation import Thread
from inspector.model.decision import Decision
from inspector.model.health import SentSummary
from inspector.model.memory import Entry


@dataclass(frozen=True, slots=True)
class Cut:
    """The summary against Codex's limit. It is `over` by so many bytes, and `entries` are cut, wholly or in part."""

    sent: SentSummary
    over: int = 0
    entries: tuple[Entry, ...] = ()

    def fields(self) -> dict[str, Any]:
        sent, entries = self.sent, [entry.id for entry in self.entries]
        return {"size": sent.size, "limit": sent.limit, "lines": sent.cut_lines, "text": sent.cut, "entries": entries}


@dataclass(frozen=True, slots=True)
class Target:
    """Whose threads an exclusion is about. One of the three is set."""

    project: str = ""
    provider: str = ""
    automations: bool = False

    @property
    def label(self) -> str:
        if self.automations:
            return "all automations"
        return f"the provider {self.provider}" if self.provider else f"the folder {self.project}"


@dataclass(frozen=True, slots=True)
class Exclusion:
    """A standing exclusion. The first of its `decisions` made it, and the others added threads that came later.

    Codex still draws memory from the `new` threads and from those that the user `spared`. `due` is the earliest
    time at which it may extract a new one, and is None if it will extract none as they are.
    """

    target: Target
    decisions: tuple[Decision, ...]
    excluded: tuple[Thread, ...] = ()
    new: tuple[Thread, ...] = ()
    spared: tuple[Thread, ...] = ()
    due: datetime | None = None

    @property
    def id(self) -> str:
        return self.decisions[0].id
