"""`recall.sqlite`: the passages, the links between them, and what each scope was given."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from inspector.model import InspectorError
from inspector.plugins.recall import ageing
from inspector.plugins.recall.database import FILE, Database
from inspector.plugins.recall.passages import (
    Cited,
    Delivery,
    Link,
    Mark,
    Passage,
    Relation,
    Said,
    Tier,
    Writer,
    digest,
    now,
    parse_moment,
)
from inspector.text.unicode import well_formed
from inspector.workspace import Workspace

_RETIRES = "undone IS NULL AND relation != 'builds-on'"
_COLUMNS = (
    "text, time, source, writer, importance, private, occasion, thread, evidence, id, added, tier, "
    "strength, touched, uses, lead_ins, projects, origin, outdated"
)
_PLACES = ", ".join("?" for _ in _COLUMNS.split(","))
_AMONG = "IN (SELECT value FROM json_each(?))"


class PassageStore:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.database = Database(workspace.data / FILE, self._upgrade)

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
        """The one passage whose id starts with `prefix`."""
        wanted = well_formed(prefix).strip().casefold()
        found = self._select("id >= ? AND id < ?", wanted, f"{wanted}~") if wanted else []
        if not found:
            raise unknown(prefix)
        if len(found) > 1:
            raise InspectorError(f"The id {prefix!r} fits {len(found)} passages. Give more of it.")
        return found[0]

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
            Link(new, Relation(relation), old, datetime.fromisoformat(time), parse_moment(undone))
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
        values = [value.isoformat() if isinstance(value, datetime) else value for value in columns.values()]
        with self.database.transaction() as db:
            db.execute(f"UPDATE passages SET {assignments} WHERE id = ?", (*values, passage_id))

    def link(self, new: str, relation: Relation, olds: Sequence[str], time: datetime) -> None:
        """Links that share `new` and `time` are one change of mind, and are undone together."""
        with self.database.transaction() as db:
            for old in olds:
                if relation is not Relation.BUILDS_ON:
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

    def _upgrade(self) -> None:
        from inspector.plugins.recall.upgrade import upgraded

        self.save(upgraded(self.all(), self._workspace.store))

    def _ids(self, sql: str, *parameters: object) -> set[str]:
        return {passage_id for (passage_id,) in self.database.rows(sql, parameters)}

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


def _row(passage: Passage) -> tuple[object, ...]:
    return (
        passage.text,
        passage.time.isoformat(),
        json.dumps(passage.source),
        passage.writer,
        passage.importance,
        passage.private,
        passage.occasion,
        passage.thread,
        json.dumps([asdict(said) for said in passage.evidence]),
        passage.id,
        passage.added.isoformat(),
        passage.tier,
        passage.strength,
        passage.touched and passage.touched.isoformat(),
        passage.uses,
        json.dumps(passage.lead_ins),
        json.dumps(passage.projects),
        passage.origin,
        passage.outdated,
    )


def _passage(row: Sequence[Any]) -> Passage:
    """Format 1 held the words of the evidence. They are dropped here, and so the upgrade does not write them back."""
    text, time, source, writer, importance, private, occasion, thread, evidence, *rest = row
    passage_id, added, tier, strength, touched, uses, lead_ins, projects, origin, outdated, replaced_by, relation = rest
    return Passage(
        text=text,
        time=datetime.fromisoformat(time),
        source=json.loads(source),
        writer=Writer(writer),
        importance=importance,
        private=bool(private),
        occasion=occasion,
        thread=thread,
        evidence=tuple(Said(**each).cited if "text" in each else Cited(**each) for each in json.loads(evidence)),
        id=passage_id,
        added=datetime.fromisoformat(added),
        tier=Tier(tier),
        strength=strength,
        touched=parse_moment(touched),
        uses=uses,
        lead_ins=tuple(json.loads(lead_ins)),
        projects=tuple(json.loads(projects)),
        origin=origin,
        outdated=bool(outdated),
        replaced_by=replaced_by,
        merged=relation == Relation.MERGES,
    )
