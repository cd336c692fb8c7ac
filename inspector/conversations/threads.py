"""What is known of threads from the state database and from the rollouts read so far."""

from __future__ import annotations

import json
from datetime import datetime
from typing import NamedTuple

from inspector.codex.databases import from_seconds, read_threads, state_database
from inspector.codex.home import Home
from inspector.codex.rollout_files import key_in, time_in
from inspector.codex.rollouts import Reading
from inspector.codex.snapshots import UnreadableDatabase, database_stamp
from inspector.conversations.sync import Rollouts
from inspector.model import Problem, Thread


class _Listed(NamedTuple):
    """A row of the cache's copy of the state database."""

    id: str = ""
    cwd: str | None = None
    title: str = ""
    created: float | None = None
    updated: float | None = None
    current: str | None = None  # the key of the file that Codex writes to
    source: str = ""
    parent: str | None = None
    archived: bool = False
    memory_mode: str | None = None
    repository: str | None = None
    provider: str | None = None
    is_automation: bool = False


class Threads:
    def __init__(self, home: Home, rollouts: Rollouts) -> None:
        self._home, self._rollouts = home, rollouts
        self._database, self._files = rollouts.database, rollouts.files
        self.problem: Problem | None = None
        self.refresh()

    def refresh(self) -> None:
        """Copy what changed in the state database. An unchanged one is not opened."""
        now = str(database_stamp(state_database(self._home)))
        if self._database.fact("state") != now and not self.problem:
            self._copy_state(now)

    def listed(self, thread_id: str) -> _Listed | None:
        row = self._database.execute("SELECT * FROM threads WHERE id = ?", thread_id).fetchone()
        return _Listed(*row) if row else None

    def current_key(self, thread_id: str) -> str | None:
        """The file that a reverted thread goes on in."""
        listed = self.listed(thread_id) if len(self._files.keys(thread_id)) > 1 else None
        return listed.current if listed else None

    def one(self, thread_id: str) -> Thread | None:
        keys, listed = self._files.keys(thread_id), self.listed(thread_id)
        if not keys and not listed:
            return None
        return self._merged(thread_id, listed, [file.reading for file in map(self._rollouts.cached, keys) if file])

    def all(self) -> list[Thread]:
        listed = {row[0]: _Listed(*row) for row in self._database.execute("SELECT * FROM threads")}
        readings: dict[str, list[Reading]] = {}
        for thread_id, reading in self._database.execute(
            "SELECT thread, reading FROM files ORDER BY key != thread, key"
        ):
            readings.setdefault(thread_id, []).append(Reading(**json.loads(reading)))
        ids = listed.keys() | map(self._files.thread_of, self._files.paths)
        found = [self._merged(each, listed.get(each), readings.get(each, [])) for each in ids]
        return sorted(found, key=lambda thread: (_seconds(thread.updated) or 0, thread.id), reverse=True)

    def unknown(self, among: int) -> list[str]:
        """The keys, among the newest rollouts, of those that neither the state database nor the cache describes."""
        return [
            key
            for key in self._files.newest_first()[:among]
            if not self._database.value(
                "SELECT 1 FROM files WHERE key = ?1 UNION ALL SELECT 1 FROM threads WHERE id = ?1", key
            )
        ]

    def child_ids(self, thread_id: str) -> list[str]:
        found = self._database.execute(
            "SELECT id FROM threads WHERE parent = ?1 UNION SELECT thread FROM files WHERE parent = ?1 "
            "UNION SELECT thread FROM files WHERE forked_from = ?1",
            thread_id,
        )
        return [child for (child,) in found if child != thread_id]

    def activity(self) -> dict[str, datetime]:
        found = self._database.execute(
            "SELECT cwd, max(updated) FROM (SELECT cwd, updated FROM threads UNION ALL SELECT cwd, updated FROM files) "
            "WHERE cwd IS NOT NULL GROUP BY cwd"
        )
        return {cwd: time for cwd, seconds in found if (time := from_seconds(seconds))}

    def _merged(self, thread_id: str, listed: _Listed | None, readings: list[Reading]) -> Thread:
        row, keys = listed or _Listed(), self._files.keys(thread_id)
        path = self._files.paths[row.current if row.current in keys else keys[-1]] if keys else None
        read = readings[0] if readings else Reading()
        began = from_seconds(read.created or row.created) or (time_in(path) if path else None)
        latest = max([row.updated or 0, *(reading.updated or 0 for reading in readings)])
        return Thread(
            thread_id,
            read.cwd or row.cwd,
            row.title or read.title,
            began,
            from_seconds(latest) or began,
            path,
            "subagent" if row.source == "subagent" else read.source or row.source,
            read.parent_id or row.parent,
            read.forked_from,
            self._files.is_archived(path) if path else bool(row.archived),
            row.memory_mode or read.memory_mode,
            read.repository or row.repository,
            read.provider or row.provider,
            read.is_automation or bool(row.is_automation),
        )

    def _copy_state(self, stamp: str) -> None:
        try:
            threads = read_threads(self._home)
        except UnreadableDatabase as error:
            threads, self.problem = [], error.problem
        with self._database.writing() as connection:
            before = set(connection.execute("SELECT * FROM threads"))
            now = {
                _Listed(
                    each.id,
                    each.cwd,
                    each.title,
                    _seconds(each.created),
                    _seconds(each.updated),
                    key_in(each.path or ""),
                    each.source,
                    each.parent_id,
                    each.archived,
                    each.memory_mode,
                    each.repository,
                    each.provider,
                    each.is_automation,
                )
                for each in threads
            }
            connection.executemany("DELETE FROM threads WHERE id = ?", [row[:1] for row in before - now])
            places = ", ".join("?" * len(_Listed._fields))
            connection.executemany(f"INSERT OR REPLACE INTO threads VALUES ({places})", now - before)
            self._database.set_fact("state", None if self.problem else stamp)
        if {row[0] for row in before} - {each.id for each in threads}:
            self._database.empty_log()


def _seconds(time: datetime | None) -> float | None:
    return time.timestamp() if time else None
