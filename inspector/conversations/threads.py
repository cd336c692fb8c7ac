"""What is known of threads from the state database and from the rollouts read so far."""

from __future__ import annotations

import json
from datetime import datetime
from typing import Any

from inspector.codex.databases import from_seconds, read_threads, state_database
from inspector.codex.home import Home
from inspector.codex.rollout_files import key_in, time_in
from inspector.codex.rollouts import Reading
from inspector.codex.snapshots import UnreadableDatabase, database_stamp
from inspector.conversations.sync import Rollouts
from inspector.model import Problem, Thread

_UNLISTED = (None,) * 10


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

    def listed(self, thread_id: str) -> Any:
        """The thread's row from the state database, or None."""
        return self._database.execute("SELECT * FROM threads WHERE id = ?", thread_id).fetchone()

    def current_key(self, thread_id: str) -> str | None:
        """The file that a reverted thread goes on in."""
        listed = self.listed(thread_id) if len(self._files.keys(thread_id)) > 1 else None
        return listed[5] if listed else None

    def one(self, thread_id: str) -> Thread | None:
        keys, listed = self._files.keys(thread_id), self.listed(thread_id)
        if not keys and not listed:
            return None
        return self._merged(thread_id, listed, [file.reading for file in map(self._rollouts.cached, keys) if file])

    def all(self) -> list[Thread]:
        listed = {row[0]: row for row in self._database.execute("SELECT * FROM threads")}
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

    def _merged(self, thread_id: str, listed: Any, readings: list[Reading]) -> Thread:
        _, cwd, title, created, updated, current, source, parent, archived, mode = listed or _UNLISTED
        keys = self._files.keys(thread_id)
        path = self._files.paths[current if current in keys else keys[-1]] if keys else None
        read = readings[0] if readings else Reading()
        began = from_seconds(read.created or created) or (time_in(path) if path else None)
        latest = max([updated or 0, *(reading.updated or 0 for reading in readings)])
        return Thread(
            thread_id,
            read.cwd or cwd,
            title or read.title,
            began,
            from_seconds(latest) or began,
            path,
            "subagent" if source == "subagent" else read.source or source or "",
            read.parent_id or parent,
            read.forked_from,
            self._files.is_archived(path) if path else bool(archived),
            mode or read.memory_mode,
        )

    def _copy_state(self, stamp: str) -> None:
        try:
            threads = read_threads(self._home)
        except UnreadableDatabase as error:
            threads, self.problem = [], error.problem
        with self._database.writing() as connection:
            before = set(connection.execute("SELECT * FROM threads"))
            now = {
                (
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
                )
                for each in threads
            }
            connection.executemany("DELETE FROM threads WHERE id = ?", [row[:1] for row in before - now])
            connection.executemany("INSERT OR REPLACE INTO threads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", now - before)
            self._database.set_fact("state", None if self.problem else stamp)
        if {row[0] for row in before} - {each.id for each in threads}:
            self._database.empty_log()


def _seconds(time: datetime | None) -> float | None:
    return time.timestamp() if time else None
