"""The full-text index of what the user and the assistant said."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from inspector.conversations.database import POSITION_BITS, SEARCHED, TYPED
from inspector.conversations.forks import Lineage
from inspector.conversations.sync import Rollouts
from inspector.model import Progress
from inspector.model.conversation import Coverage
from inspector.text.terms import Phrase, terms

_STAGE = "Indexing conversations"
_BATCH = 2000  # turns in one transaction
_FILES = f"JOIN files ON files.id = turns.id >> {POSITION_BITS}"
# A copied turn stands in for the first only when that thread is gone.
_SAID_ONCE = "(copied_from IS NULL OR copied_from NOT IN (SELECT key FROM files))"


class Words:
    def __init__(self, rollouts: Rollouts, lineage: Lineage) -> None:
        self._rollouts, self._lineage = rollouts, lineage
        self._database, self._files = rollouts.database, rollouts.files

    def update(self, progress: Progress | None) -> None:
        stamps = dict(self._database.execute("SELECT key, stamp FROM files WHERE compared"))
        stale = {key for key in self._files.paths if stamps.get(key) != self._rollouts.stamp(key)}
        total = len(self._files.paths)
        done = total - len(stale)

        def report() -> None:
            if progress:
                progress(_STAGE, done, total)

        self._rollouts.on_pause = report
        try:
            for key in filter(stale.__contains__, self._files.newest_first() if stale else ()):
                report()
                self._lineage.sync(key)
                done += 1
                if done % 100 == 0:
                    self._index_waiting()
        finally:
            self._rollouts.on_pause = lambda: None
        self._index_waiting(report)
        self._rollouts.forget_deleted()
        report()

    def coverage(self) -> Coverage:
        owner = self._files.thread_of
        read = self._database.execute("SELECT DISTINCT thread FROM files WHERE stamp IS NOT NULL")
        threads = set(map(owner, self._files.paths))
        indexed = threads & {*(thread_id for (thread_id,) in read), *map(owner, self._rollouts.unreadable)}
        turns = self._database.value(
            "SELECT (SELECT count(*) FROM words_docsize) + (SELECT count(*) FROM unindexed "
            "WHERE id NOT IN (SELECT id FROM words_docsize)) - "
            f"(SELECT count(*) FROM turns WHERE copied_from IS NOT NULL AND voice IN {SEARCHED})"
        )
        return Coverage(len(indexed), len(threads), turns)

    def rows(self, columns: str, condition: str) -> list[Any]:
        """Of the turns that are no copies, oldest first."""
        sql = f"SELECT {columns} FROM turns {_FILES} WHERE {condition} AND copied_from IS NULL ORDER BY time"
        return self._database.execute(sql).fetchall()

    def typed(self, words: Iterable[str], after: datetime | None, limit: int) -> list[Any]:
        phrases = [phrase.fts for phrase in map(Phrase.of, words) if phrase.terms]
        if not phrases:
            return []
        self._index_waiting()
        since = f" AND time > {after.timestamp()}" if after else ""
        return self._find(" OR ".join(phrases), f"voice IN {TYPED}{since}", limit)

    def matching(self, expression: str, in_project: Callable[[str], bool] | None, limit: int) -> list[Any]:
        if in_project:
            self._database.connection.create_function("in_project", 1, in_project, deterministic=True)
        return self._find(expression, "cwd IS NOT NULL AND in_project(cwd)" if in_project else "1", limit)

    def _find(self, expression: str, condition: str, limit: int) -> list[Any]:
        found = self._database.execute(
            f"SELECT turns.id, thread, copied_from, iif(copied_from IS NULL, turns.id, text) FROM words "
            f"JOIN turns ON turns.id = words.rowid {_FILES} WHERE words MATCH ? AND {condition} AND {_SAID_ONCE} "
            f"ORDER BY bm25(words) * iif(voice IN {TYPED}, 1.5, 1), time DESC LIMIT ?",
            expression,
            min(limit, 1 << 31),
        )
        once: dict[Any, Any] = {}
        for row in found:
            once.setdefault(row[2:], row[:2])
        return list(once.values())

    def _index_waiting(self, report: Callable[[], None] = lambda: None) -> None:
        while self._database.value("SELECT 1 FROM unindexed LIMIT 1"):
            with self._database.writing() as connection:
                waiting = connection.execute(
                    "SELECT id, text, EXISTS (SELECT 1 FROM words_docsize WHERE words_docsize.id = unindexed.id) "
                    "FROM unindexed LEFT JOIN turns USING (id) ORDER BY id LIMIT ?",
                    (_BATCH,),
                ).fetchall()
                connection.executemany(
                    "INSERT INTO words (rowid, terms) VALUES (?, ?)",
                    [(turn_id, " ".join(terms(text))) for turn_id, text, known in waiting if text and not known],
                )
                connection.executemany("DELETE FROM unindexed WHERE id = ?", [row[:1] for row in waiting])
            report()
