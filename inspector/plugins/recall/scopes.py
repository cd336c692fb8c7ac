"""Each scope's ledger. In Codex a scope is a thread."""

from __future__ import annotations

from collections.abc import Iterable

from inspector.plugins.recall import ageing
from inspector.plugins.recall.database import Database
from inspector.plugins.recall.passages import Delivery, now, parse_moment
from inspector.plugins.recall.store import PassageStore


class Scopes:
    def __init__(self, database: Database, store: PassageStore) -> None:
        self._database, self._store = database, store

    def ledger(self, scope: str | None = None) -> list[Delivery]:
        """One scope's rows or everyone's, oldest first."""
        where, parameters = ("1", ()) if scope is None else ("scope = ?", (scope,))
        rows = self._database.rows(f"SELECT * FROM deliveries WHERE {where} ORDER BY rowid", parameters)
        return [Delivery(row[0], row[1], row[2], *map(parse_moment, row[3:])) for row in rows]

    def delivered(self, scope: str) -> set[str]:
        return {row.passage for row in self.ledger(scope) if row.visible}

    def retrieved(self, scope: str, ids: Iterable[str], moment: str) -> None:
        """Found for the scope. They are pending, and will be found again, until they are `visible`."""
        self._mark(scope, ids, moment, "retrieved", 0)

    def visible(self, scope: str, ids: Iterable[str], moment: str) -> None:
        """Written out to the scope in full."""
        self._mark(scope, ids, moment, "visible", ageing.SEEN)

    def participating(self, scope: str, ids: Iterable[str], moment: str) -> None:
        """A writer claims that they shaped a new passage. Nothing can check that."""
        self._mark(scope, ids, moment, "participating", ageing.PARTICIPATED)

    def _mark(self, scope: str, ids: Iterable[str], moment: str, column: str, gain: float) -> None:
        """Each mark is set, and reinforces its passage, once in a scope."""
        wanted, at = list(ids), now()
        if not wanted:
            return
        sql = (
            f"INSERT INTO deliveries (scope, passage, moment, {column}) VALUES (?, ?, ?, ?) "
            f"ON CONFLICT (scope, passage) DO UPDATE SET {column} = excluded.{column} WHERE {column} IS NULL"
        )
        with self._database.transaction() as db:
            for passage in self._store.by_id(wanted).values():
                if db.execute(sql, (scope, passage.id, moment, at.isoformat())).rowcount and gain:
                    strength = ageing.reinforced(passage, at, gain)
                    self._store.update(passage.id, strength=strength, touched=at, uses=passage.uses + 1)
