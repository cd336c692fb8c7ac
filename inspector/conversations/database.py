"""The SQLite file that caches conversations. It is disposable, so any trouble with it ends in a fresh one."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from itertools import product
from pathlib import Path
from typing import Any

from inspector.codex.rollouts import Row
from inspector.model import Channel, Citation, Problem, Speaker
from inspector.storage.files import cause

FILE = "conversations.sqlite"
# Raise it whenever the tables, or what the readers put in them, change.
VERSION = 6
# A turn's id is its file's id, shifted by this many bits, plus its position in the file.
POSITION_BITS = 20
VOICES = list(product(Speaker, Channel))
VOICE = {voice: code for code, voice in enumerate(VOICES)}
TYPED = tuple(VOICE[Speaker.USER, channel] for channel in (Channel.MESSAGE, Channel.ANSWER, Channel.VOICE))
SEARCHED = (*TYPED, VOICE[Speaker.ASSISTANT, Channel.MESSAGE], VOICE[Speaker.ASSISTANT, Channel.PARENT_AGENT])
# The text of a row of `turns`, wherever it is kept.
TEXT = "coalesce(turns.text, (SELECT text FROM shared_texts WHERE shared_texts.id = turns.shared), '')"
_SHARED_FROM = 300  # characters
_WAIT_SECONDS = 30
_SCHEMA = (
    """CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, thread TEXT NOT NULL,
        stamp TEXT, cwd TEXT, updated REAL, parent TEXT, forked_from TEXT, has_problems INTEGER,
        compared INTEGER, inode INTEGER, tail BLOB, reading TEXT NOT NULL)""",
    "CREATE INDEX files_by_parent ON files (parent) WHERE parent IS NOT NULL",
    "CREATE INDEX files_by_fork ON files (forked_from) WHERE forked_from IS NOT NULL",
    "CREATE INDEX files_with_problems ON files (has_problems) WHERE has_problems",
    """CREATE TABLE turns (
        id INTEGER PRIMARY KEY, voice INTEGER NOT NULL, partial INTEGER, time REAL, ordinal INTEGER,
        offset INTEGER, length INTEGER, part INTEGER, citation TEXT,
        layout TEXT, shared INTEGER, copied_from TEXT, text TEXT)""",
    "CREATE INDEX turns_copied ON turns (voice) WHERE copied_from IS NOT NULL",
    "CREATE INDEX turns_sharing ON turns (voice, shared) WHERE shared IS NOT NULL",
    "CREATE TABLE shared_texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL)",
    "CREATE TABLE unindexed (id INTEGER PRIMARY KEY)",
    """CREATE VIRTUAL TABLE words USING fts5(terms, content='', tokenize="ascii tokenchars '_'")""",
    """CREATE TABLE threads (
        id TEXT PRIMARY KEY, cwd TEXT, title TEXT, created REAL, updated REAL, current TEXT, source TEXT,
        parent TEXT, archived INTEGER, memory_mode TEXT, repository TEXT, provider TEXT,
        is_automation INTEGER) WITHOUT ROWID""",
    "CREATE INDEX threads_by_parent ON threads (parent) WHERE parent IS NOT NULL",
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT)",
)


def id_range(file_id: int) -> tuple[int, int]:
    """The first and last id that a file's turns can have."""
    return file_id << POSITION_BITS, ((file_id + 1) << POSITION_BITS) - 1


def unpack_citation(packed: str) -> Citation:
    spans, thread_ids = json.loads(packed)
    return Citation(tuple(map(tuple, spans)), tuple(thread_ids))


class Database:
    """Several processes may use it at once. Where it cannot be written, it lives in memory and says so."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        self.problem: Problem | None = None
        self._connection: sqlite3.Connection | None = None
        self._rebuilt = False

    @property
    def connection(self) -> sqlite3.Connection:
        if self._connection is None:
            try:
                self._open()
            except OSError as error:
                self.recover(error)
                return self.connection
        assert self._connection is not None
        return self._connection

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, values)

    def value(self, sql: str, *values: object) -> Any:
        row = self.execute(sql, *values).fetchone()
        return row[0] if row else None

    def fact(self, name: str) -> str | None:
        found: str | None = self.value("SELECT value FROM facts WHERE name = ?", name)
        return found

    def set_fact(self, name: str, value: str | None) -> None:
        self.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, value)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, or a part of the one that is open."""
        connection = self.connection
        if connection.in_transaction:
            yield connection
            return
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            yield connection

    def add_turns(self, file_id: int, rows: Iterable[Row]) -> None:
        """Injected text that comes with every thread, such as AGENTS.md and the memory, is stored once."""
        turns, searched, shared = [], [], []
        for position, speaker, channel, text, partial, *place, cited, layout in rows:
            turn_id, voice, digest = id_range(file_id)[0] + position, VOICE[speaker, channel], None
            if voice in SEARCHED:
                searched.append((turn_id,))
            elif speaker is Speaker.INJECTED and (len(text) >= _SHARED_FROM or channel is Channel.MEMORY):
                digest = int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
                shared.append((digest, text))
            citation = json.dumps([cited.spans, cited.thread_ids]) if cited else None
            turns.append((turn_id, voice, int(partial), *place, citation, layout, digest, None if digest else text))
        self.connection.executemany(
            "INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)", turns
        )
        self.connection.executemany("INSERT OR IGNORE INTO shared_texts VALUES (?, ?)", shared)
        self.connection.executemany("INSERT OR IGNORE INTO unindexed VALUES (?)", searched)

    def empty_log(self) -> None:
        """Deleted rows are overwritten with zeros, but their old pages stay in the log until it is emptied."""
        self.execute("PRAGMA busy_timeout = 1000")
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        self.execute(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")

    def recover(self, error: Exception) -> None:
        """Start afresh: with a new file if this one is damaged, and in memory if the disk is the trouble."""
        self.close()
        name = getattr(error, "sqlite_errorname", "")
        is_disk = isinstance(error, OSError) or any(word in name for word in ("FULL", "IOERR", "BUSY", "READONLY"))
        if is_disk or self._rebuilt:
            message = f"The cache cannot be written: {cause(error)}. Everything still works, but more slowly."
            self.problem = Problem(str(self.path), message)
        else:
            self._rebuilt = True
            self._delete()

    def close(self) -> None:
        if self._connection is not None:
            with suppress(sqlite3.Error):
                self._connection.close()
            self._connection = None

    def _delete(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{self.path}{suffix}").unlink()

    def _open(self) -> None:
        if not self.problem:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._connection = sqlite3.connect(
            ":memory:" if self.problem else self.path, _WAIT_SECONDS, isolation_level=None
        )
        self._connection.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL")
        version = self.value("PRAGMA user_version")
        if version == 0:
            self._create()
        elif version != VERSION:
            raise sqlite3.DatabaseError("another release wrote it")

    def _create(self) -> None:
        for _ in range(100):  # SQLite does not wait here when two processes create the file at once
            with suppress(sqlite3.OperationalError):
                self.execute("PRAGMA journal_mode = WAL")
                break
            time.sleep(0.01)
        with self.writing():
            if self.value("PRAGMA user_version") == 0:
                for statement in (*_SCHEMA, f"PRAGMA user_version = {VERSION}"):
                    self.execute(statement)
