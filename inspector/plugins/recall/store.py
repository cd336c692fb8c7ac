"""`recall.sqlite`: the passages, the links between them, and what each scope was given."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from inspector.model import InspectorError, find_by_id
from inspector.plugins.recall import ageing
from inspector.plugins.recall.passages import (
    Cited,
    Delivery,
    Link,
    LinkKind,
    Mark,
    Passage,
    Said,
    Tier,
    Writer,
    digest,
    now,
    parse_moment,
)
from inspector.storage.database import Database, Tables
from inspector.text.wording import well_formed
from inspector.workspace import Workspace

_RETIRES = "undone IS NULL AND relation != 'builds-on'"
FILE = "recall.sqlite"
_JSON_COLUMNS = ("source", "lead_ins", "projects", "evidence")
# How each column of `passages` becomes the field of that name.
_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(
        ("id", "text", "importance", "occasion", "thread", "strength", "uses", "origin"), lambda each: each
    ),
    **dict.fromkeys(("time", "added"), datetime.fromisoformat),
    **dict.fromkeys(("private", "outdated"), bool),
    **dict.fromkeys(("lead_ins", "projects"), lambda text: tuple(json.loads(text))),
    "touched": parse_moment,
    "source": json.loads,
    "writer": Writer,
    "tier": Tier,
    # Format 1 held the words of the evidence. They are dropped here, and so the upgrade does not write them back.
    "evidence": lambda text: tuple(
        Said(**each).cited if "text" in each else Cited(**each) for each in json.loads(text)
    ),
}
_COLUMNS, _PLACES = ", ".join(_READERS), ", ".join("?" * len(_READERS))
_AMONG = "IN (SELECT value FROM json_each(?))"


class PassageStore:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.database = Database(workspace.data / FILE, "The recall store", [_first_tables, self._add_context])

    # Reading

    def count(self) -> int:
        return sum(count for (count,) in self.database.rows("SELECT count(*) FROM passages"))

    def all(self) -> list[Passage]:
        """In the order in which they were stored."""
        return self._select("1")

    def by_id(self, ids: Iterable[str]) -> dict[str, Passage]:
        found = self._select(f"id {_AMONG}", json.dumps(list(ids)))
        return {passage.id: passage for passage in found}

    def find(self, prefix: str) -> Passage:
        wanted = well_formed(prefix).strip().casefold()
        if found := find_by_id(self._select("id >= ? AND id < ?", wanted, f"{wanted}~"), wanted, "passages"):
            return found
        raise unknown(prefix)

    def outline(self) -> list[tuple[str, str, str]]:
        """The id, day and occasion of every passage, in order, with each occasion's passages together."""
        sql = "SELECT id, substr(time, 1, 10), coalesce(occasion, id) FROM passages ORDER BY 3, number"
        return self.database.rows(sql)

    def retired(self) -> set[str]:
        """The passages that are replaced, archived or outdated."""
        return self._ids(
            f"SELECT old FROM links WHERE {_RETIRES} UNION SELECT id FROM passages WHERE tier = 'archived' "
            "UNION SELECT id FROM passages WHERE outdated"
        )

    def deleted(self) -> set[str]:
        """The digest of each text that the user deleted."""
        return self._ids("SELECT digest FROM deleted")

    def of_projects(self) -> dict[str, list[str]]:
        """The projects of each passage that has any."""
        rows = self.database.rows("SELECT id, projects FROM passages WHERE projects != '[]'")
        return {passage_id: json.loads(projects) for passage_id, projects in rows}

    def private(self) -> set[str]:
        return self._ids("SELECT id FROM passages WHERE private")

    def links(self) -> list[Link]:
        """Oldest first, undone ones included."""
        return [
            Link(new, LinkKind(relation), old, datetime.fromisoformat(time), parse_moment(undone))
            for new, relation, old, time, undone in self.database.rows("SELECT * FROM links ORDER BY rowid")
        ]

    def lineage(self, passage_id: str) -> list[Link]:
        """Every link that leads to or from a passage, however far."""
        links, family, size = self.links(), {passage_id}, 0
        while size < len(family):
            size = len(family)
            family.update(*[(link.new, link.old) for link in links if link.new in family or link.old in family])
        return [link for link in links if link.new in family]

    def deliveries(self, scope: str | None = None) -> list[Delivery]:
        """One scope's or everyone's, oldest first. In Codex a scope is a thread."""
        where, parameters = ("1", ()) if scope is None else ("scope = ?", (scope,))
        rows = self.database.rows(f"SELECT * FROM deliveries WHERE {where} ORDER BY rowid", parameters)
        return [Delivery(row[0], row[1], row[2], *map(parse_moment, row[3:])) for row in rows]

    def delivered(self, scope: str) -> set[str]:
        return {row.passage for row in self.deliveries(scope) if row.visible}

    # Writing

    def insert(self, passages: Iterable[Passage]) -> None:
        with self.database.transaction() as db:
            db.executemany(f"INSERT INTO passages ({_COLUMNS}) VALUES ({_PLACES})", map(_row, passages))

    def save(self, passages: Iterable[Passage]) -> None:
        """Overwrite stored passages. Read them in the same transaction."""
        rows = ((*_row(passage), passage.id) for passage in passages)
        with self.database.transaction() as db:
            db.executemany(f"UPDATE passages SET ({_COLUMNS}) = ({_PLACES}) WHERE id = ?", rows)

    def delete(self, passages: Sequence[Passage]) -> None:
        """What one of them had replaced does not come back: it is archived."""
        ids = (json.dumps([passage.id for passage in passages]),)
        with self.database.transaction() as db:
            replaced = f"SELECT old FROM links WHERE {_RETIRES} AND new {_AMONG}"
            db.execute(f"UPDATE passages SET tier = 'archived' WHERE id IN ({replaced})", ids)
            db.execute(f"DELETE FROM links WHERE new {_AMONG} OR old {_AMONG}", ids * 2)
            db.execute(f"DELETE FROM deliveries WHERE passage {_AMONG}", ids)
            db.execute(f"DELETE FROM passages WHERE id {_AMONG}", ids)
            db.executemany("INSERT OR IGNORE INTO deleted VALUES (?)", [(digest(each.text),) for each in passages])

    def update(self, passage_id: str, **columns: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        values = map(_stored, columns, columns.values())
        with self.database.transaction() as db:
            db.execute(f"UPDATE passages SET {assignments} WHERE id = ?", (*values, passage_id))

    def link(self, new: str, relation: LinkKind, olds: Sequence[str], time: datetime) -> None:
        """Links that share `new` and `time` are one change of mind, and are undone together."""
        with self.database.transaction() as db:
            for old in olds:
                if relation is not LinkKind.BUILDS_ON:
                    refuse_replaced(self.find(old))  # inside the transaction: another thread may have been quicker
                db.execute("INSERT INTO links VALUES (?, ?, ?, ?, NULL)", (new, relation, old, time.isoformat()))

    def unlink(self, new: str, time: datetime) -> None:
        with self.database.transaction() as db:
            sql = "UPDATE links SET undone = ? WHERE new = ? AND time = ? AND undone IS NULL"
            db.execute(sql, (now().isoformat(), new, time.isoformat()))

    def mark(self, mark: Mark, scope: str, ids: Collection[str], moment: str) -> None:
        """Each mark is set, and strengthens its passage, once in a scope."""
        if not ids:
            return
        at = now()
        sql = (
            f"INSERT INTO deliveries (scope, passage, moment, {mark}) VALUES (?, ?, ?, ?) "
            f"ON CONFLICT (scope, passage) DO UPDATE SET {mark} = excluded.{mark} WHERE {mark} IS NULL"
        )
        with self.database.transaction() as db:
            for passage in self.by_id(ids).values():
                if db.execute(sql, (scope, passage.id, moment, at.isoformat())).rowcount and mark in ageing.GAINS:
                    strength = ageing.reinforced(passage, at, ageing.GAINS[mark])
                    self.update(passage.id, strength=strength, touched=at, uses=passage.uses + 1)

    def _add_context(self, db: Tables) -> None:
        """The migration to format 2."""
        passages = db.table("passages")
        passages.add_column("lead_ins", str, not_null_default="[]")
        passages.add_column("projects", str, not_null_default="[]")
        passages.add_column("origin", str)
        passages.add_column("outdated", int, not_null_default=0)
        db.execute("CREATE INDEX passages_outdated ON passages (id) WHERE outdated")
        db.create_table("deleted", {"digest": str}, pk="digest")
        if stored := self.all():
            from inspector.plugins.recall.upgrade import upgraded

            self.save(upgraded(stored, self._workspace.store))

    def _ids(self, sql: str) -> set[str]:
        return {passage_id for (passage_id,) in self.database.rows(sql)}

    def _select(self, condition: str, *parameters: object) -> list[Passage]:
        link = f"FROM links WHERE old = passages.id AND {_RETIRES}"
        successor = f"(SELECT new {link}), (SELECT relation {link})"
        sql = f"SELECT {_COLUMNS}, {successor} FROM passages WHERE {condition} ORDER BY number"
        try:
            return [_passage(row) for row in self.database.rows(sql, parameters)]
        except (TypeError, ValueError) as error:
            raise self.database.damaged(error) from error


def unknown(prefix: str) -> InspectorError:
    return InspectorError(f"No passage has the id {prefix!r}. `recall list` shows the ids.")


def refuse_replaced(passage: Passage) -> None:
    if passage.replaced_by:
        raise InspectorError(f"The passage {passage.id} was replaced by {passage.replaced_by}. Use that one instead.")


def _first_tables(db: Tables) -> None:
    required = dict.fromkeys(("id", "time", "writer", "added", "tier", "source", "text", "evidence"), str)
    counts = dict.fromkeys(("importance", "private", "uses"), int)
    optional = {"occasion": str, "strength": float, "touched": str, "thread": str}
    columns = {"number": int, **required, **counts, **optional}
    passages = db.create_table("passages", columns, pk="number", not_null=[*required, *counts])
    passages.create_index(["id"], unique=True)
    passages.create_index(["tier", "id"])
    db.execute("CREATE INDEX passages_private ON passages (id) WHERE private")
    link, delivery = ("new", "relation", "old", "time"), ("scope", "passage", "moment")
    db.create_table("links", dict.fromkeys((*link, "undone"), str), not_null=link).create_index(["old"])
    marks = ("retrieved", "visible", "participating")
    db.create_table("deliveries", dict.fromkeys((*delivery, *marks), str), pk=delivery[:2], not_null=delivery)


def _stored(column: str, value: object) -> object:
    if column in _JSON_COLUMNS:
        return json.dumps(value, default=asdict)
    return value.isoformat() if isinstance(value, datetime) else value


def _row(passage: Passage) -> list[object]:
    return [_stored(column, getattr(passage, column)) for column in _READERS]


def _passage(row: Sequence[Any]) -> Passage:
    *values, replaced_by, relation = row
    fields = {column: read(value) for (column, read), value in zip(_READERS.items(), values, strict=True)}
    return Passage(**fields, replaced_by=replaced_by, merged=relation == LinkKind.MERGES)
