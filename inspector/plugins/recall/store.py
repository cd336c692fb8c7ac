"""Passages and the links between them. None is ever deleted, and only a purge changes one's text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from inspector.model import InspectorError
from inspector.plugins.recall.database import Database
from inspector.plugins.recall.passages import Link, Passage, Relation, Said, Tier, Writer, now, parse_moment
from inspector.text.unicode import well_formed

_RETIRES = "undone IS NULL AND relation != 'builds-on'"
_COLUMNS = (
    "text, time, source, writer, importance, private, occasion, thread, evidence, id, added, tier, "
    "strength, touched, uses"
)


class PassageStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    # Reading

    def count(self) -> int:
        return sum(count for (count,) in self._database.rows("SELECT count(*) FROM passages"))

    def ids_written_by(self, writer: Writer) -> set[str]:
        return self._ids("SELECT id FROM passages WHERE writer = ?", writer)

    def all(self) -> list[Passage]:
        """In the order in which they were stored."""
        return self._select("1")

    def by_id(self, ids: Iterable[str]) -> dict[str, Passage]:
        found = self._select("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))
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
        return self._database.rows(sql)

    def retired(self) -> set[str]:
        """The passages that are replaced or archived."""
        return self._ids(f"SELECT old FROM links WHERE {_RETIRES} UNION SELECT id FROM passages WHERE tier='archived'")

    def private(self) -> set[str]:
        return self._ids("SELECT id FROM passages WHERE private")

    def links(self) -> list[Link]:
        """Oldest first, undone ones included."""
        return [
            Link(new, Relation(relation), old, datetime.fromisoformat(time), parse_moment(undone))
            for new, relation, old, time, undone in self._database.rows("SELECT * FROM links ORDER BY rowid")
        ]

    def lineage(self, passage_id: str) -> list[Link]:
        """Every link that leads to or from a passage, however far."""
        links, family, size = self.links(), {passage_id}, 0
        while size < len(family):
            size = len(family)
            family.update(*[(link.new, link.old) for link in links if link.new in family or link.old in family])
        return [link for link in links if link.new in family]

    # Writing

    def insert(self, passages: Iterable[Passage]) -> None:
        with self._database.transaction() as db:
            db.executemany(f"INSERT INTO passages ({_COLUMNS}) VALUES ({'?, ' * 14}?)", map(_row, passages))

    def update(self, passage_id: str, **columns: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        values = [value.isoformat() if isinstance(value, datetime) else value for value in columns.values()]
        with self._database.transaction() as db:
            db.execute(f"UPDATE passages SET {assignments} WHERE id = ?", (*values, passage_id))

    def link(self, new: str, relation: Relation, olds: Sequence[str], time: datetime) -> None:
        """Links that share `new` and `time` are one change of mind, and are undone together."""
        with self._database.transaction() as db:
            for old in olds:
                if relation is not Relation.BUILDS_ON:
                    refuse_replaced(self.find(old))  # inside the transaction: another thread may have been quicker
                db.execute("INSERT INTO links VALUES (?, ?, ?, ?, NULL)", (new, relation, old, time.isoformat()))

    def unlink(self, new: str, time: datetime) -> None:
        with self._database.transaction() as db:
            sql = "UPDATE links SET undone = ? WHERE new = ? AND time = ? AND undone IS NULL"
            db.execute(sql, (now().isoformat(), new, time.isoformat()))

    def _ids(self, sql: str, *parameters: object) -> set[str]:
        return {passage_id for (passage_id,) in self._database.rows(sql, parameters)}

    def _select(self, condition: str, *parameters: object) -> list[Passage]:
        successor = f"SELECT new FROM links WHERE old = passages.id AND {_RETIRES}"
        sql = f"SELECT {_COLUMNS}, ({successor}) FROM passages WHERE {condition} ORDER BY number"
        try:
            return [_passage(row) for row in self._database.rows(sql, parameters)]
        except (TypeError, ValueError) as error:
            raise self._database.damaged(error) from error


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
    )


def _passage(row: Sequence[Any]) -> Passage:
    text, time, source, writer, importance, private, occasion, thread, evidence, *rest = row
    passage_id, added, tier, strength, touched, uses, replaced_by = rest
    return Passage(
        text=text,
        time=datetime.fromisoformat(time),
        source=json.loads(source),
        writer=Writer(writer),
        importance=importance,
        private=bool(private),
        occasion=occasion,
        thread=thread,
        evidence=tuple(Said(**said) for said in json.loads(evidence)),
        id=passage_id,
        added=datetime.fromisoformat(added),
        tier=Tier(tier),
        strength=strength,
        touched=parse_moment(touched),
        uses=uses,
        replaced_by=replaced_by,
    )
