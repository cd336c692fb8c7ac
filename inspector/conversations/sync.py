"""Keeps the cached copy of each rollout in step with its file."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedReader

from inspector.codex.rollout_files import RolloutFiles, is_packed, open_rollout
from inspector.codex.rollouts import Reading, RolloutReader, whole_text
from inspector.conversations.database import TEXT, Database, id_range
from inspector.storage.cache import drop_every_cached
from inspector.storage.files import cause, stamp
from inspector.text.terms import terms

_UNREAD = vars(Reading())


@dataclass
class Cached:
    """A rollout in the cache. `stamp` is that of the file when it was last read to its end."""

    key: str
    reading: Reading
    id: int = 0
    stamp: str | None = None
    inode: int = 0
    tail: bytes = b""  # what stood before the offset: if that differs, the file was rewritten
    saved: str | None = None  # the reading as the cache has it


class _Overtaken(Exception):
    """Another process has read this file meanwhile."""


class Rollouts:
    """`on_pause` is called between the parts of a large file, each of which is saved before."""

    def __init__(self, database: Database, files: RolloutFiles) -> None:
        self.database, self.files = database, files
        self.on_pause: Callable[[], None] = lambda: None
        self.unreadable: dict[str, str] = {}

    def cached(self, key: str) -> Cached | None:
        row = self.database.execute("SELECT id, stamp, inode, tail, reading FROM files WHERE key = ?", key).fetchone()
        return Cached(key, Reading(**json.loads(row[4])), *row) if row else None

    def stamp(self, key: str) -> str:
        """Stays the same when the file is archived."""
        return str(stamp(self.files.paths[key])[:3])

    def sync(self, key: str, *, head_only: bool = False) -> Cached | None:
        """Read what is new in a file. None if it is gone or cannot be opened."""
        self.unreadable.pop(key, None)
        while key in self.files.paths:
            cached = self.cached(key)
            if cached and (head_only or cached.stamp == self.stamp(key)):
                return cached
            try:
                return self._read(cached or Cached(key, Reading()), head_only)
            except _Overtaken:
                continue
            except OSError as error:
                if not isinstance(error, FileNotFoundError):
                    self.unreadable[key] = f"It cannot be read: {cause(error)}."
                elif self.files.follow(key):
                    continue
                break
        return None

    def whole_texts(self, file: Cached, positions: range, words: Sequence[str] = ()) -> Iterator[tuple[int, str]]:
        """Go back to the rollout for the partial turns among `positions`: all, or those with one of the `words`."""
        places = self.database.execute(
            "SELECT id - ?1, offset, length, part FROM turns WHERE id >= ?1 + ?2 AND id < ?1 + ?3 AND partial "
            "ORDER BY offset, id",
            *(id_range(file.id)[0], positions.start, positions.stop),
        ).fetchall()
        plain = _as_in_json(words)
        with suppress(OSError), open_rollout(self.files.paths[file.key]) as rollout:
            at, line = -1, b""
            for position, offset, length, part in places:
                if offset != at:
                    rollout.seek(offset)
                    at, line = offset, rollout.read(length)
                if plain and not any(map(line.lower().__contains__, plain)):
                    continue
                text = whole_text(line, part)
                if text is not None and (not words or any(map(text.lower().__contains__, words))):
                    yield position, text

    def forget_deleted(self) -> None:
        """Remove every trace of the rollouts that are no longer in the home."""
        gone = {key for (key,) in self.database.execute("SELECT key FROM files")} - self.files.paths.keys()
        # Another process may know of newer ones than we do, so look again.
        if gone and (gone := gone - RolloutFiles(self.files.home).paths.keys()):
            with self.database.writing():
                self._drop(filter(None, map(self.cached, gone)))
            drop_every_cached(self.database.path.parent)
        if self.database.fact("dropped"):
            with self.database.writing():
                self.database.execute(
                    "DELETE FROM shared_texts WHERE id NOT IN (SELECT shared FROM turns WHERE shared IS NOT NULL)"
                )
                self.database.execute("INSERT INTO words (words) VALUES ('optimize')")  # only this erases their terms
                self.database.set_fact("dropped", None)
            self.database.empty_log()

    def _read(self, cached: Cached, head_only: bool) -> Cached:
        path = self.files.paths[cached.key]
        now = stamp(path)
        with open_rollout(path) as file:
            if cached.id and (is_packed(path) or not _continues(cached, file, now[0], now[2])):
                with self.database.writing():
                    self._check(cached)
                    self._drop([cached])
                cached = Cached(cached.key, Reading())
                file.seek(0)
            reader = RolloutReader(cached.reading)
            cached.stamp, cached.inode = None, now[2]
            try:
                for _ in reader.read(file, head_only=head_only):
                    self._save(cached, reader)
                    self.on_pause()
            except OSError as error:
                cached.reading.stopped = cause(error)
            cached.stamp = None if head_only else str(now[:3])
            self._save(cached, reader)
        return cached

    def _check(self, cached: Cached) -> None:
        found = self.database.execute("SELECT id, reading FROM files WHERE key = ?", cached.key).fetchone()
        if (found or (0, None)) != (cached.id, cached.saved):
            raise _Overtaken

    def _save(self, cached: Cached, reader: RolloutReader) -> None:
        state = cached.reading
        saved = json.dumps({name: value for name, value in vars(state).items() if value != _UNREAD[name]})
        cached.tail = reader.tail or cached.tail
        about = (state.cwd, state.updated or state.created, state.parent_id, state.forked_from, bool(state.problems()))
        resume = (state.copied_from is None, cached.inode, cached.tail, saved)
        with self.database.writing() as connection:
            self._check(cached)
            cursor = connection.execute(
                "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (cached.id or None, cached.key, self.files.thread_of(cached.key), cached.stamp, *about, *resume),
            )
            cached.id, cached.saved = cursor.lastrowid or cached.id, saved
            self.database.add_turns(cached.id, reader.take())

    def _drop(self, files: Iterable[Cached]) -> None:
        connection = self.database.connection
        for cached in files:
            span = id_range(cached.id)
            _unindex(connection, span)
            for table in ("turns", "unindexed"):
                connection.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", span)
            connection.execute("DELETE FROM files WHERE id = ?", (cached.id,))
            if cached.reading.turns:
                self.database.set_fact("dropped", "yes")


def _as_in_json(words: Sequence[str]) -> set[bytes]:
    """How lower-case words can stand in a line whose ASCII is lowered, so that it is ruled out without being parsed.

    Empty if a word has a letter outside ASCII that could be a capital, or a sign that JSON may escape.
    """
    if not all(letter.isalnum() if letter.isascii() else letter == letter.upper() for letter in "".join(words)):
        return set()
    return {form.encode() for word in words for form in (word, json.dumps(word)[1:-1])}


def _continues(cached: Cached, file: BufferedReader, size: int, inode: int) -> bool:
    """Whether the file has only grown. If so, it is left standing at the first new byte."""
    offset = cached.reading.offset
    was_touched_in_place = cached.stamp is not None and size == offset
    if inode != cached.inode or size < offset or was_touched_in_place or cached.reading.stopped:
        return False
    file.seek(offset - len(cached.tail))
    return file.read(len(cached.tail)) == cached.tail


def _unindex(connection: sqlite3.Connection, span: tuple[int, int]) -> None:
    indexed = connection.execute(
        f"SELECT id, {TEXT} FROM turns WHERE id BETWEEN ? AND ? AND id IN "
        "(SELECT id FROM words_docsize WHERE id BETWEEN ? AND ?)",
        span + span,
    )
    connection.executemany(
        "INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)",
        [(turn_id, " ".join(terms(text))) for turn_id, text in indexed],
    )
