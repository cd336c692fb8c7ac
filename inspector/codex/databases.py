"""Codex's databases: which file holds what, and its threads, extractions and jobs."""

from __future__ import annotations

import json
import os
import re
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from inspector.codex.home import Home
from inspector.codex.snapshots import UnreadableDatabase, read_snapshot
from inspector.model import Layout, Problem, Thread
from inspector.storage.limits import MAX_MEMORY_FILE

CONSOLIDATION = "memory_consolidate_global"
EXTRACTION = "memory_stage1"
_PREFIXES = {Layout.V1: "memories", Layout.V2: "memories_v2"}


@dataclass(frozen=True, slots=True)
class Extraction:
    """A row of `stage1_outputs`: what Codex drew from one thread. `usage_count` is None until it is cited."""

    thread_id: str
    rollout_summary: str
    raw_memory: str
    slug: str | None
    source_updated: datetime | None
    generated: datetime | None
    usage_count: int | None
    last_usage: datetime | None
    selected: bool


@dataclass(frozen=True, slots=True)
class Job:
    """`kind` is EXTRACTION, with a thread id as `key`, or CONSOLIDATION."""

    kind: str
    key: str
    status: str
    started: datetime | None
    finished: datetime | None
    lease_until: datetime | None
    retry_at: datetime | None
    retry_remaining: int | None
    last_error: str | None


@dataclass(frozen=True, slots=True)
class MemoryDatabase:
    """`path` is None if the home has no such database. If there are `problems`, what is missing is unknown."""

    path: Path | None = None
    extractions: tuple[Extraction, ...] = ()
    jobs: tuple[Job, ...] = ()
    problems: tuple[Problem, ...] = ()

    @property
    def consolidation(self) -> Job | None:
        return next((job for job in self.jobs if job.kind == CONSOLIDATION), None)


def state_database(home: Home) -> Path | None:
    return _newest(home, "state")


def memory_database(home: Home, layout: Layout | None = None) -> Path | None:
    """The file with a store's tables. Old versions of Codex keep them in the state database."""
    layout = layout or home.layout
    return _newest(home, _PREFIXES[layout]) or (state_database(home) if layout is Layout.V1 else None)


def read_memory_database(home: Home, layout: Layout | None = None, *, extractions: bool = True) -> MemoryDatabase:
    """A store's extractions and jobs as they are this moment. It never raises: see `problems`."""
    path = memory_database(home, layout)
    if path is None:
        return MemoryDatabase()

    def read(database: sqlite3.Connection) -> MemoryDatabase:
        if not _columns(database, "stage1_outputs") and not path.name.startswith("state"):
            raise sqlite3.DatabaseError("it has no table stage1_outputs, so a newer Codex may have written it")
        rows = _rows(database, "stage1_outputs", _EXTRACTION_COLUMNS) if extractions else []
        return MemoryDatabase(
            path, tuple(map(_extraction, rows)), tuple(map(_job, _rows(database, "jobs", _JOB_COLUMNS)))
        )

    try:
        return read_snapshot(path, read)
    except UnreadableDatabase as error:
        return MemoryDatabase(path, problems=(error.problem,))


def read_threads(home: Home) -> list[Thread]:
    """The state database's threads, with `path` as Codex stored it. Raises UnreadableDatabase.

    This reads every row. `ConversationCache.thread` has the same facts, and reads them again only after a change.
    """

    def read(database: sqlite3.Connection) -> list[Thread]:
        if "id" not in _columns(database, "threads"):
            raise sqlite3.DatabaseError("it has no table of threads, so a newer Codex may have written it")
        return [_thread(row) for row in _rows(database, "threads", _THREAD_COLUMNS)]

    path = state_database(home)
    return read_snapshot(path, read) if path else []


def read_folders(home: Home, thread_ids: Iterable[str]) -> dict[str, str]:
    """The working folder of each of a few threads that the state database lists. Empty if it cannot be read."""
    path, wanted = state_database(home), list(thread_ids)

    def read(database: sqlite3.Connection) -> dict[str, str]:
        rows = (database.execute("SELECT id, cwd FROM threads WHERE id = ?", (each,)).fetchone() for each in wanted)
        return {row["id"]: row["cwd"] for row in rows if row and isinstance(row["cwd"], str)}

    try:
        return read_snapshot(path, read) if path and wanted else {}
    except UnreadableDatabase:
        return {}


def _newest(home: Home, prefix: str) -> Path | None:
    """The last number in a name is the generation of its schema."""
    if home.bare:
        return None
    folder, found = home.sqlite_home, {}
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208
            if match := re.fullmatch(rf"{prefix}_([0-9]+)\.sqlite", name):
                found[int(match[1])] = folder / name
    return found[max(found)] if found else None


# The columns we read, each with the most characters we want of it, or 0 for a number.
_EXTRACTION_COLUMNS = {
    **dict.fromkeys(("thread_id", "rollout_slug"), 200),
    **dict.fromkeys(("rollout_summary", "raw_memory"), MAX_MEMORY_FILE),
    **dict.fromkeys(("source_updated_at", "generated_at", "usage_count", "last_usage", "selected_for_phase2"), 0),
}
_JOB_COLUMNS = {
    **dict.fromkeys(("kind", "job_key", "status", "last_error"), 4000),
    **dict.fromkeys(("started_at", "finished_at", "lease_until", "retry_at", "retry_remaining"), 0),
}
_THREAD_COLUMNS = {
    **dict.fromkeys(("id", "rollout_path", "cwd", "source", "thread_source", "memory_mode"), 4000),
    **dict.fromkeys(("git_origin_url", "model_provider"), 4000),
    **dict.fromkeys(("name", "title", "first_user_message"), 20_000),
    **dict.fromkeys(("created_at", "updated_at", "archived"), 0),
}


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    return {row["name"] for row in database.execute(f"PRAGMA table_info({table})")}


def _rows(database: sqlite3.Connection, table: str, wanted: Mapping[str, int]) -> Iterable[sqlite3.Row]:
    """Rows with the wanted types. Columns come and go between versions: a missing one reads as NULL."""
    present = _columns(database, table)

    def column(name: str, most: int) -> str:
        if name not in present:
            return f"NULL AS {name}"
        return f"substr(CAST({name} AS TEXT), 1, {most}) AS {name}" if most else f"CAST({name} AS INTEGER) AS {name}"

    names = ", ".join(column(*item) for item in wanted.items())
    return database.execute(f"SELECT {names} FROM {table}") if present else []


def from_seconds(seconds: float | None) -> datetime | None:
    try:
        return datetime.fromtimestamp(seconds, UTC) if seconds else None
    except (ValueError, OverflowError, OSError):
        return None


def _extraction(row: sqlite3.Row) -> Extraction:
    return Extraction(
        row["thread_id"] or "",
        row["rollout_summary"] or "",
        row["raw_memory"] or "",
        row["rollout_slug"],
        from_seconds(row["source_updated_at"]),
        from_seconds(row["generated_at"]),
        row["usage_count"],
        from_seconds(row["last_usage"]),
        bool(row["selected_for_phase2"]),
    )


def _job(row: sqlite3.Row) -> Job:
    return Job(
        row["kind"] or "",
        row["job_key"] or "",
        row["status"] or "",
        from_seconds(row["started_at"]),
        from_seconds(row["finished_at"]),
        from_seconds(row["lease_until"]),
        from_seconds(row["retry_at"]),
        row["retry_remaining"],
        row["last_error"],
    )


def _thread(row: sqlite3.Row) -> Thread:
    from inspector.codex.rollouts import AUTOMATION, source_name, spawned_by
    from inspector.codex.wrappers import split_prompt, title_of

    source = row["source"] or ""
    if source.startswith(("{", '"')):
        with suppress(ValueError, RecursionError):
            source = json.loads(source)
    title = row["name"] or row["title"] or row["first_user_message"] or ""
    return Thread(
        row["id"] or "",
        row["cwd"] or None,
        title_of(split_prompt(title)),
        from_seconds(row["created_at"]),
        from_seconds(row["updated_at"]),
        row["rollout_path"],
        source_name(source, row["thread_source"]),
        spawned_by(source),
        archived=bool(row["archived"]),
        memory_mode=row["memory_mode"],
        repository=row["git_origin_url"] or None,
        provider=row["model_provider"] or None,
        is_automation=row["thread_source"] == AUTOMATION,
    )
