"""What Codex's log database says about its memory work. Checked against Codex 0.163 to 0.177.

Nothing else records it: the consolidation agent leaves no thread, and the tables of jobs hold only times.
"""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Container, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

from inspector.codex.databases import from_seconds
from inspector.codex.home import Home
from inspector.codex.snapshots import UnreadableDatabase, read_snapshot
from inspector.storage.files import stamp

_REQUEST = re.compile(r"stream_responses\w*\{model=\"?([^\s\"}]{1,80})")
_ADDRESS = re.compile(r"\burl=(\w+://[^\s\[\]]{1,300})")
_IN_STORE = re.compile(r"run_sampling_request\{[^{}]* cwd=[^{}]*[/\\]memories(?:_v2)?\}")
_TOKENS = re.compile(r"post sampling token usage.* total_usage_tokens=(\d{1,12})")
_CLAIMED = re.compile(r"extraction complete: (\d{1,6}) job")
_PASS_SECONDS = 3600  # the lease of an extraction
_MOST_COPIED = 20_000_000  # bytes


@dataclass(frozen=True, slots=True)
class Work:
    """One pass of extraction over `count` threads, or one consolidation in `count` requests.

    Codex logs the `tokens` of a consolidation only: those of each request and its answer, cached or not.
    """

    time: datetime | None
    count: int
    model: str | None = None
    host: str | None = None
    tokens: int = 0


@dataclass(frozen=True, slots=True)
class MemoryLog:
    extractions: tuple[Work, ...] = ()
    consolidations: tuple[Work, ...] = ()


def read_memory_log(home: Home, tasks: Container[str]) -> MemoryLog:
    """`tasks` holds the ids of the user's own threads. A log that is missing or cannot be read gives an empty one."""

    def read(database: sqlite3.Connection) -> MemoryLog:
        database.text_factory = lambda data: data.decode(errors="replace")
        return MemoryLog(tuple(_extractions(database)), tuple(_consolidations(database, tasks)))

    try:
        path = None if home.bare else max(home.sqlite_home.glob("logs_*.sqlite"), key=_generation, default=None)
        if path is None:
            return MemoryLog()
        if stamp(path)[0] <= _MOST_COPIED:
            return read_snapshot(path, read)
        # A copy of a large log would take seconds. Read in place, it lacks only its last minutes.
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True)) as database:
            return read(database)
    except (UnreadableDatabase, sqlite3.Error, OSError):
        return MemoryLog()


def _generation(path: Path) -> tuple[int, str]:
    return len(path.name), path.name


def _extractions(database: sqlite3.Connection) -> Iterator[Work]:
    """An extraction's request belongs to no thread, and comes before the line that sums up its pass."""
    rows = database.execute(
        "SELECT ts, process_uuid, feedback_log_body FROM logs WHERE thread_id IS NULL "
        "AND (target LIKE '%phase1' OR feedback_log_body LIKE 'model_client.stream_responses%') ORDER BY id"
    )
    requests: dict[str, list[tuple[int, str]]] = {}
    for seconds, process, line in rows:
        claimed = _CLAIMED.search(str(line))
        if claimed is None:
            requests.setdefault(process, []).append((seconds, str(line)))
        elif int(claimed[1]):
            lines = [text for at, text in requests.pop(process, ()) if seconds - at <= _PASS_SECONDS]
            yield Work(from_seconds(seconds), int(claimed[1]), *_destination(lines))


def _consolidations(database: sqlite3.Connection, tasks: Container[str]) -> Iterator[Work]:
    """The agent's thread is the one that works in the memory folder."""
    logged = [row[0] for row in database.execute("SELECT DISTINCT thread_id FROM logs WHERE thread_id IS NOT NULL")]
    for thread_id in (each for each in logged if each not in tasks):
        rows = database.execute(
            "SELECT ts, substr(feedback_log_body, 1, 3000) FROM logs WHERE thread_id = ? ORDER BY ts", (thread_id,)
        ).fetchall()
        lines = [str(line) for _, line in rows]
        if any(map(_IN_STORE.search, lines)):
            used = [int(found[1]) for found in map(_TOKENS.search, lines) if found]
            yield Work(from_seconds(rows[0][0]), len(used), *_destination(lines), tokens=sum(used))


def _destination(lines: list[str]) -> tuple[str | None, str | None]:
    """The model and the host of the last request."""
    requests = [line for line in reversed(lines) if _REQUEST.search(line)]
    model = next((found[1] for found in map(_REQUEST.search, requests) if found), None)
    address = next((found[1] for found in map(_ADDRESS.search, requests) if found), "")
    try:
        return model, urlsplit(address).hostname
    except ValueError:
        return model, None
