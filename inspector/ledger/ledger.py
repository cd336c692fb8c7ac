"""`ledger.sqlite`: the user's decisions, and the tables that other parts keep beside them."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from inspector.model import Action, Decision, Entry, InspectorError
from inspector.storage.databases import explained

FORMAT = 2
_WAIT_SECONDS = 30


def new_id() -> str:
    return os.urandom(4).hex()


class Ledger:
    """The file is created by the first write. Two copies of the app may use it at once.

    Read with `rows` and write inside `transaction`: both turn SQLite's failures into an InspectorError.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._checked = False

    @property
    def db(self) -> sqlite3.Connection:
        """The open connection, to a ledger of the present format."""
        if self._connection is None:
            with self._explained():
                self._connection = self._open()
        return self._connection

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """The rows of a query, or none while there is no ledger."""
        with self._explained():
            if self._connection is None and not (self.path.exists() and self.path.stat().st_size):
                return []
            return self.db.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of the block's writes, or none. A nested block joins the outer one."""
        db = self.db
        if db.in_transaction:
            yield db
            return
        with self._explained(), db:
            db.execute("BEGIN IMMEDIATE")
            if not self._checked:
                _check(db)
                self._checked = True
            yield db

    def revision(self) -> str:
        """A stamp that changes whenever a decision is added, changed, undone or purged."""
        return "".join(value for (value,) in self.rows("SELECT value FROM meta WHERE key = 'revision'"))

    def record(
        self, action: Action, entry: Entry, store: str | None, detail: Mapping[str, Any] | None = None
    ) -> Decision:
        now = datetime.now(UTC)
        return self.save(Decision(new_id(), action, now, entry.text, entry.id, store, entry.file, detail or {}))

    def save(self, decision: Decision) -> Decision:
        """Add a decision, or store a changed one in its old place."""
        row = (
            decision.id,
            decision.action,
            decision.time.isoformat(),
            _storable(decision.text),
            decision.entry,
            decision.store,
            decision.file and _storable(decision.file),
            json.dumps(dict(decision.detail)),
            decision.undone and decision.undone.isoformat(),
        )
        with self.transaction() as db:
            db.execute(
                "INSERT INTO decisions VALUES (?,?,?,?,?,?,?,?,?) ON CONFLICT (id) DO UPDATE SET text = excluded.text,"
                " entry = excluded.entry, detail = excluded.detail, undone = excluded.undone",
                row,
            )
        return decision

    def decisions(self) -> list[Decision]:
        """Oldest first, undone ones included."""
        try:
            return [_decision(*row) for row in self.rows("SELECT * FROM decisions ORDER BY rowid")]
        except (TypeError, ValueError) as error:
            raise self._damaged(error) from error

    def backups(self) -> list[Path]:
        """The copies made before each change of format."""
        return sorted(self.path.parent.glob(f"{self.path.stem}.format-*"))

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection, self._checked = None, False

    def _open(self) -> sqlite3.Connection:
        if not self.path.exists():
            self.path.touch(0o600)
        db = sqlite3.connect(self.path, timeout=_WAIT_SECONDS)
        try:
            # With the default rollback journal, this leaves no deleted text in any file.
            db.execute("PRAGMA secure_delete = ON")
            if self._format(db) < FORMAT:
                self._upgrade(db)
        except BaseException:
            db.close()
            raise
        return db

    def _format(self, db: sqlite3.Connection) -> int:
        found: int = db.execute("PRAGMA user_version").fetchone()[0]
        if found > FORMAT:
            raise InspectorError(
                f"The ledger {self.path} was written by a newer release (format {found}; this one reads {FORMAT}). "
                "It was left untouched. Upgrade Codex Memory Inspector, or name another folder with --data."
            )
        return found

    def _upgrade(self, db: sqlite3.Connection) -> None:
        from inspector.ledger.migrations import create, upgrade
        from inspector.storage.locks import LockHeld, locked

        try:
            with locked(self.path.with_suffix(".lock"), wait=_WAIT_SECONDS):
                found = self._format(db)  # another copy may have been quicker
                if found == FORMAT:
                    return
                _check(db)
                if found:
                    self._back_up(db, found)
                    with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS)) as own:
                        upgrade(own, found)
                elif db.execute("SELECT 1 FROM sqlite_master").fetchall():
                    raise self._damaged("it has tables but no format number")
                else:
                    create(db)
        except LockHeld:
            raise InspectorError(f"Another copy of the app is upgrading {self.path}. Try again.") from None

    def _back_up(self, db: sqlite3.Connection, found: int) -> None:
        backup = self.path.with_name(f"{self.path.stem}.format-{found}.sqlite")
        backup.touch(0o600)
        with closing(sqlite3.connect(backup)) as copy:
            db.backup(copy)

    def _explained(self) -> AbstractContextManager[None]:
        return explained(f"The ledger {self.path}", self._damaged)

    def _damaged(self, cause: object) -> InspectorError:
        return InspectorError(
            f"The ledger {self.path} is damaged ({cause}). It was left untouched. "
            "Put back a copy of it, or move it away to start an empty one."
        )


def _check(db: sqlite3.Connection) -> None:
    """Writing to a damaged file could destroy what can still be rescued from it."""
    verdict = db.execute("PRAGMA quick_check(1)").fetchone()[0]
    if verdict != "ok":
        raise sqlite3.DatabaseError(verdict.splitlines()[-1])


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def _decision(
    id: str, action: str, time: str, text: str, entry: str, store: str, file: str, detail: str, undone: str | None
) -> Decision:
    made, unmade = datetime.fromisoformat(time), datetime.fromisoformat(undone) if undone else None
    return Decision(id, Action(action), made, text, entry, store, file, json.loads(detail), unmade)
