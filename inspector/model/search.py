"""Search results and the state of the index."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from inspector.model.conversation import Speaker
from inspector.model.receipt import Span

# Called with what is being done, the steps finished and their total. Raising from it cancels the work.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True, slots=True)
class Hit:
    """A match in an entry (no speaker) or in a turn (no entry). `spans` index the plain-text `snippet`."""

    entry: str | None
    thread_id: str | None
    speaker: Speaker | None
    snippet: str
    spans: tuple[Span, ...] = ()
    file: str | None = None
    turn: int | None = None
    project: str | None = None
    time: datetime | None = None


@dataclass(frozen=True, slots=True)
class SearchResult:
    hits: tuple[Hit, ...]
    suggestion: str | None = None  # the query with its spelling corrected


@dataclass(frozen=True, slots=True)
class IndexCounts:
    threads: int
    turns: int
    entries: int
