"""Saved copies of the summary and MEMORY.md.

A copy is a list of passages, and each passage is stored once. So a version costs little more than the bullets
that changed in it, and erasing a claim from every version means deleting a row. Any command may save a version, so
that takes plain SQL, and the text packages are imported only when they are needed.
"""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from inspector.ledger.ledger import Ledger
from inspector.model.history import VersionSource

if TYPE_CHECKING:
    from inspector.ledger.erasure import Erasure


@dataclass(frozen=True, slots=True)
class SavedVersion:
    """At `time`, `file` held the text with this `digest`."""

    file: str
    time: datetime
    source: VersionSource
    digest: str
    partial: bool = False
    thread_id: str | None = None


def digest_of(text: str) -> str:
    return blake2b(text.encode(), digest_size=12).hexdigest()


class Versions:
    """The versions of one store. A purge covers every store of the home."""

    def __init__(self, ledger: Ledger, store: str) -> None:
        self._ledger, self._store = ledger, store

    def sightings(self, file: str) -> list[SavedVersion]:
        """Oldest first."""
        return self._select(file, "ORDER BY time, source")

    def latest(self, file: str) -> SavedVersion | None:
        return next(iter(self._select(file, "ORDER BY time DESC, source DESC LIMIT 1")), None)

    def count(self) -> int:
        return sum(row[0] for row in self._ledger.rows("SELECT count(*) FROM versions WHERE store = ?", (self._store,)))

    def add(self, copies: Iterable[tuple[SavedVersion, str]]) -> int:
        """Save sightings with their texts, all or none. Returns how many were not known before."""
        added = 0
        with self._ledger.transaction() as db:
            for seen, text in copies:
                if not db.execute("SELECT 1 FROM version_copies WHERE digest = ?", (seen.digest,)).fetchone():
                    db.execute("INSERT INTO version_copies VALUES (?, ?)", (seen.digest, self._pack(db, text)))
                row = (self._store, seen.file, _stamp(seen.time), seen.source, seen.digest, seen.partial)
                insert = "INSERT OR IGNORE INTO versions VALUES (?,?,?,?,?,?,?)"
                added += db.execute(insert, (*row, seen.thread_id)).rowcount
        return added

    def text(self, digest: str) -> str:
        """A saved copy, less the passages that were purged."""
        try:
            [(packed,)] = self._ledger.rows("SELECT passages FROM version_copies WHERE digest = ?", (digest,))
            ids = list(accumulate(json.loads(zlib.decompress(packed))))
        except (TypeError, ValueError, zlib.error) as error:
            raise self._ledger.damaged(f"the saved version {digest}: {error}") from error
        query = "SELECT id, text FROM version_passages WHERE id IN (SELECT value FROM json_each(?))"
        texts = dict(self._ledger.rows(query, (json.dumps(ids),)))
        return "".join(texts.get(number, "") for number in ids)

    def purge(self, claims: Iterable[str]) -> int:
        """Delete the passages that hold these claims, and refuse them from here on. Returns how many went."""
        from inspector.text.meaning import fingerprint, matches

        prints = [fingerprint(claim) for claim in claims]
        with self._ledger.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO version_purges VALUES (?)", [(each,) for each in prints])
            passages = db.execute("SELECT id, text FROM version_passages").fetchall()
            doomed = [(number,) for number, text in passages if matches(text, prints)]
            db.executemany("DELETE FROM version_passages WHERE id = ?", doomed)
        return len(doomed)

    def scrub(self, erasure: Erasure) -> None:
        """Erase a claim's words and secrets from the passages that say something else, and its secrets from now on."""
        from inspector.ledger.erasure import PurgedSecrets

        with self._ledger.transaction() as db:
            PurgedSecrets(self._ledger).add(erasure.secrets)
            for number, text in db.execute("SELECT id, text FROM version_passages").fetchall():
                if (scrubbed := erasure.scrub(text)) != text:
                    db.execute("UPDATE version_passages SET text = ? WHERE id = ?", (scrubbed, number))

    def passages(self) -> list[str]:
        """Every saved passage of every store."""
        return [text for (text,) in self._ledger.rows("SELECT text FROM version_passages")]

    def purges(self) -> list[str]:
        """The fingerprint of each purged claim."""
        return [row[0] for row in self._ledger.rows("SELECT fingerprint FROM version_purges")]

    def last_look(self) -> datetime | None:
        rows = self._ledger.rows("SELECT time FROM version_looks WHERE store = ?", (self._store,))
        return datetime.fromisoformat(rows[0][0]) if rows else None

    def set_last_look(self, time: datetime) -> None:
        with self._ledger.tables() as db:
            db.table("version_looks").upsert({"store": self._store, "time": _stamp(time)}, pk="store")

    def _select(self, file: str, order: str) -> list[SavedVersion]:
        query = f"SELECT time, source, digest, partial, thread FROM versions WHERE store = ? AND file = ? {order}"
        return [
            SavedVersion(file, datetime.fromisoformat(time), VersionSource(source), digest, bool(partial), thread)
            for time, source, digest, partial, thread in self._ledger.rows(query, (self._store, file))
        ]

    def _pack(self, db: sqlite3.Connection, text: str) -> bytes:
        """The ids of a text's passages, as differences: runs of old passages compress to almost nothing."""
        from inspector.text.blocks import scan

        data = text.encode()
        cuts = sorted({0, len(data), *(edge for block in scan(data) for edge in (block.start, block.end))})
        passages = [data[start:end] for start, end in pairwise(cuts)]
        ids = self._store_passages(db, passages)
        steps = [after - before for before, after in pairwise([0, *(ids[each] for each in passages if each in ids)])]
        return zlib.compress(json.dumps(steps).encode())

    def _store_passages(self, db: sqlite3.Connection, passages: list[bytes]) -> dict[bytes, int]:
        """The id of each passage, once the new ones are saved. A purged one gets none."""
        by_digest = {blake2b(passage, digest_size=12).digest(): passage for passage in dict.fromkeys(passages)}
        ids, new = {}, []
        for digest, passage in by_digest.items():
            if known := db.execute("SELECT id FROM version_passages WHERE digest = ?", (digest,)).fetchone():
                ids[passage] = known[0]
            else:
                new.append((digest, passage.decode()))
        if purges := self.purges():
            from inspector.ledger.erasure import PurgedSecrets
            from inspector.text.meaning import matches

            scrub = PurgedSecrets(self._ledger).scrub
            new = [(digest, scrub(text)) for digest, text in new if not matches(text, purges)]
        for digest, text in new:
            saved = db.execute("INSERT INTO version_passages VALUES (NULL, ?, ?)", (digest, text))
            ids[by_digest[digest]] = saved.lastrowid
        return ids


def _stamp(time: datetime) -> str:
    """Of fixed width, so that text order is time order."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")
