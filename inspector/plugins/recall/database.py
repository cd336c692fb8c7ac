"""`recall.sqlite`, which is the user's data: a newer or damaged file is refused and left as it is."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from inspector.model import InspectorError
from inspector.storage.databases import explained

FILE, FORMAT = "recall.sqlite", 2
_TABLES = (
    """CREATE TABLE passages (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, time TEXT NOT NULL, occasion TEXT,
        writer TEXT NOT NULL, importance INTEGER NOT NULL, private INTEGER NOT NULL, added TEXT NOT NULL,
        tier TEXT NOT NULL, strength REAL, touched TEXT, uses INTEGER NOT NULL,
        thread TEXT, source TEXT NOT NULL, text TEXT NOT NULL, evidence TEXT NOT NULL)""",
    "CREATE INDEX passages_private ON passages (id) WHERE private",
    "CREATE INDEX passages_tier ON passages (tier, id)",
    "CREATE INDEX passages_writer ON passages (writer, id)",
    """CREATE TABLE links (
        new TEXT NOT NULL, relation TEXT NOT NULL, old TEXT NOT NULL, time TEXT NOT NULL, undone TEXT)""",
    "CREATE INDEX links_old ON links (old)",
    """CREATE TABLE deliveries (
        scope TEXT NOT NULL, passage TEXT NOT NULL, moment TEXT NOT NULL,
        retrieved TEXT, visible TEXT, participating TEXT, PRIMARY KEY (scope, passage))""",
)
_SINCE_FORMAT_1 = (
    "ALTER TABLE passages ADD COLUMN lead_ins TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE passages ADD COLUMN projects TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE passages ADD COLUMN origin TEXT",
    "ALTER TABLE passages ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0",
    "CREATE INDEX passages_outdated ON passages (id) WHERE outdated",
    "CREATE TABLE deleted (digest TEXT PRIMARY KEY)",
    f"PRAGMA user_version = {FORMAT}",
)


class Database:
    """The file is created by the first write. Several processes may use it at once.

    `upgrade` fills in the new columns of a format 1 file, within the transaction that adds them.
    """

    def __init__(self, path: Path, upgrade: Callable[[], None]) -> None:
        self.path, self._upgrade = path, upgrade
        self._db: sqlite3.Connection | None = None
        self._checked = False

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        if self._db is None and not self.path.exists():
            return []
        with self._explained():
            db = self._connect()
            found = self._format(db)
            if 0 < found < FORMAT:
                with self.transaction():
                    pass  # opening one upgrades the file
            return db.execute(sql, parameters).fetchall() if found else []

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of the block's writes, or none. A nested block joins the outer one."""
        with self._explained():
            db = self._connect()
            if db.in_transaction:
                yield db
                return
            with db:
                db.execute("BEGIN IMMEDIATE")
                if not self._checked:  # a write could destroy what can still be rescued from a damaged file
                    verdict = db.execute("PRAGMA quick_check(1)").fetchone()[0]
                    if verdict != "ok":
                        raise self.damaged(verdict.splitlines()[-1])
                    self._checked = True
                found = self._format(db)
                if found < FORMAT:
                    for statement in _SINCE_FORMAT_1 if found else (*_TABLES, *_SINCE_FORMAT_1):
                        db.execute(statement)
                    if found:
                        self._upgrade()
                yield db

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
        self._db, self._checked = None, False

    def damaged(self, cause: object) -> InspectorError:
        return InspectorError(
            f"The recall store {self.path} is damaged ({cause}). It was left untouched. "
            "Put back a copy of it, or move it away to start an empty one."
        )

    def _connect(self) -> sqlite3.Connection:
        if self._db is None:
            if not self.path.exists():
                self.path.touch(0o600)
            self._db = sqlite3.connect(self.path, timeout=30, isolation_level=None)
            self._db.execute("PRAGMA secure_delete = ON")  # or a purged text would linger in free pages
        return self._db

    def _format(self, db: sqlite3.Connection) -> int:
        """The file's format, or 0 while it is empty."""
        found, tables = db.execute("SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version").fetchone()
        if found > FORMAT:
            raise InspectorError(
                f"The recall store {self.path} was written by a newer release (format {found}; this one reads "
                f"{FORMAT}). It was left untouched. Upgrade Codex Memory Inspector."
            )
        # SQLite takes a file of one byte for an empty database.
        if not found and (tables or self.path.stat().st_size == 1):
            raise self.damaged("it has no format number")
        return int(found)

    def _explained(self) -> AbstractContextManager[None]:
        return explained(f"The recall store {self.path}", self.damaged)
