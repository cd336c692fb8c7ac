"""A SQLite file that holds the user's own data. A newer or damaged one is refused and left as it is."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from inspector.model import InspectorError

if TYPE_CHECKING:
    import sqlite_utils

Tables: TypeAlias = "sqlite_utils.Database"
Migration = Callable[[Tables], None]
_WAIT_SECONDS = 30


class Database:
    """The file is created by the first write. Several processes may use it at once.

    `title` opens its error messages, as in "The ledger". The nth of `migrations` leads to format n, and a released one
    is never edited. Those that are due run in one transaction, after a copy is made if `back_up` is set.

    Read with `rows`, which spares the slow import of sqlite-utils. Write inside `tables`, or for plain SQL inside
    `transaction`. All three turn SQLite's failures into an InspectorError.
    """

    def __init__(self, path: Path, title: str, migrations: Sequence[Migration], *, back_up: bool = False) -> None:
        self.path = path
        self._subject, self._migrations, self._backs_up = f"{title} {path}", migrations, back_up
        self._connection: sqlite3.Connection | None = None
        self._checked = False

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """The rows of a query, or none while nothing has been written."""
        with self._explained():
            if self._connection is None and not self.path.exists():
                return []
            db = self._connect()
            if not db.in_transaction:
                found = self._format(db)
                if not found:
                    return []
                if found < len(self._migrations):
                    with self.transaction():
                        pass  # opening one upgrades the file
            return db.execute(sql, parameters).fetchall()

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
                found = self._format(db)
                self._check(db)
                if found < len(self._migrations):
                    self._upgrade(db, found)
                yield db

    @contextmanager
    def tables(self) -> Iterator[Tables]:
        """A `transaction`, through sqlite-utils."""
        from sqlite_utils import Database as SqliteUtils

        with self.transaction() as db:
            yield SqliteUtils(db, recursive_triggers=False, execute_plugins=False)

    def backups(self) -> list[Path]:
        """The copies made before each change of format."""
        return sorted(self.path.parent.glob(f"{self.path.stem}.format-*"))

    def damaged(self, cause: object) -> InspectorError:
        return InspectorError(
            f"{self._subject} is damaged ({cause}). It was left untouched. "
            "Put back a copy of it, or move it away to start an empty one."
        )

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection, self._checked = None, False

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            if not self.path.exists():
                self.path.touch(0o600)
            self._connection = sqlite3.connect(self.path, timeout=_WAIT_SECONDS)
            # With the default rollback journal, this leaves no deleted text in any file.
            self._connection.execute("PRAGMA secure_delete = ON")
        return self._connection

    def _format(self, db: sqlite3.Connection) -> int:
        """The file's format, or 0 while it is empty."""
        found, tables = db.execute("SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version").fetchone()
        if found > len(self._migrations):
            raise InspectorError(
                f"{self._subject} was written by a newer release (format {found}; this one reads "
                f"{len(self._migrations)}). It was left untouched. "
                "Upgrade Codex Memory Inspector, or name another folder with --data."
            )
        # SQLite takes a file of one byte for an empty database.
        if not found and (tables or self.path.stat().st_size == 1):
            raise self.damaged("it has no format number")
        return int(found)

    def _check(self, db: sqlite3.Connection) -> None:
        """Writing to a damaged file could destroy what can still be rescued from it."""
        if not self._checked:
            verdict = db.execute("PRAGMA quick_check(1)").fetchone()[0]
            if verdict != "ok":
                raise self.damaged(verdict.splitlines()[-1])
            self._checked = True

    def _upgrade(self, db: sqlite3.Connection, found: int) -> None:
        if found and self._backs_up:
            copy_database(self.path, self.path.with_name(f"{self.path.stem}.format-{found}.sqlite"))
        with self.tables() as tables:
            for migrate in self._migrations[found:]:
                migrate(tables)
        db.execute(f"PRAGMA user_version = {len(self._migrations)}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise InspectorError(f"{self._subject} cannot be used: {error}.") from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:
                raise  # a mistake in the statement, not in the file
            raise self.damaged(error) from error


def copy_database(path: Path, target: Path) -> None:
    """Copy what is committed, even while another process writes."""
    target.touch(0o600)
    with closing(sqlite3.connect(path, _WAIT_SECONDS)) as source, closing(sqlite3.connect(target)) as copy:
        source.backup(copy)
