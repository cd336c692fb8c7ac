"""The disposable index: vectors, full text and the entity graph, all made with one model."""

from __future__ import annotations

import json
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from inspector.model import InspectorError
from inspector.plugins.recall.dates import periods
from inspector.plugins.recall.passages import Passage
from inspector.plugins.recall.search.embedder import Embedding, Profile
from inspector.text.terms import is_unspaced
from inspector.text.tokens import UNSPACED, word_set, word_tokens, words

_FORMAT = 2  # raise it when terms, entities or dates are read differently
_SCHEMA = """
CREATE TABLE IF NOT EXISTS model (profile TEXT NOT NULL, generation TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS rows (row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, length INTEGER, vector BLOB);
CREATE TABLE IF NOT EXISTS tokens (row INTEGER PRIMARY KEY, signs BLOB);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    terms, content='', columnsize=0, tokenize='porter unicode61 remove_diacritics 2');
CREATE TABLE IF NOT EXISTS entities (name TEXT, row INTEGER, kind TEXT, PRIMARY KEY (name, row)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS entities_row ON entities (row);
CREATE TABLE IF NOT EXISTS periods (row INTEGER, first INTEGER, last INTEGER);
"""
_AMONG = "IN (SELECT value FROM json_each(?))"

_PIECE = re.compile(rf"`[^`\n]{{1,60}}`|(?:[A-Za-z]:)?(?:(?![{UNSPACED}])[\w@~./\\+#-])++|[!?:\n。！？]")
_FILE = re.compile(r"[\w-]{2,}\.[a-z][a-z0-9]{0,4}")
_CODE = re.compile(r"[^\W\d]_\w|[a-z][A-Z]|[a-z]-[a-z]+-[a-z]")
_LONGEST_NAME = 120


class Index:
    """Rows are keyed by passage id, so one whose passage was never stored does no harm."""

    def __init__(self, cache: Path) -> None:
        self.path = cache / "recall" / f"index-{_FORMAT}.sqlite"
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def open(self) -> None:
        """Call it before each use: the cache may be deleted at any time."""
        if self._connection is not None and not (self.path.exists() and self.path.stat().st_ino == self._inode):
            self.close()
        if self._connection is None:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self.path, timeout=30)
            self._connection.executescript(f"PRAGMA page_size = 16384; BEGIN; {_SCHEMA} COMMIT;")
            self._inode = self.path.stat().st_ino

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection = None

    def discard(self) -> None:
        self.close()
        for path in self.path.parent.glob("index-*"):
            path.unlink(missing_ok=True)

    def profile(self) -> Profile | None:
        row = self._db.execute("SELECT profile FROM model").fetchone()
        try:
            return Profile(**json.loads(row[0])) if row else None
        except (TypeError, ValueError) as error:
            raise sqlite3.DatabaseError(error) from error

    def stamp(self) -> tuple[object, ...]:
        """Changes whenever the rows do."""
        return tuple(self._db.execute("SELECT (SELECT generation FROM model), max(row) FROM rows").fetchone())

    def start(self, profile: Profile) -> None:
        """Empty the index, and dedicate it to one model."""
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            if self.profile() == profile:  # another process was quicker
                return
            for table in ("model", "rows", "tokens", "entities", "periods"):
                db.execute(f"DELETE FROM {table}")
            db.execute("INSERT INTO words (words) VALUES ('delete-all')")
            db.execute("INSERT INTO model VALUES (?, ?)", (json.dumps(asdict(profile)), os.urandom(8).hex()))

    def add(self, profile: Profile, items: Iterable[tuple[Passage, Embedding | None]]) -> None:
        """A passage without an embedding is found by its words and entities alone."""
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            if self.profile() != profile:
                raise InspectorError("The embedding model was changed meanwhile. Try again.")
            for passage, embedding in items:
                if embedding and len(embedding.vector) != len(profile.fingerprint):
                    raise InspectorError(f"The model {profile.name} gave vectors of two different sizes.")
                terms, vector = indexed_terms(passage.searched), embedding and embedding.vector.tobytes()
                row = db.execute(
                    "INSERT OR REPLACE INTO rows VALUES (NULL, ?, ?, ?)", (passage.id, len(terms), vector)
                ).lastrowid
                db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (row, " ".join(terms)))
                if embedding and embedding.tokens is not None:
                    db.execute("INSERT INTO tokens VALUES (?, ?)", (row, embedding.packed_tokens()))
                named = entities(passage.searched).items()
                db.executemany("INSERT INTO entities VALUES (?, ?, ?)", [(name, row, kind) for name, kind in named])
                spoken_of = periods(passage.text, passage.time.date())
                db.executemany("INSERT INTO periods VALUES (?, ?, ?)", [(row, *period) for period in spoken_of])

    def keep_only(self, passages: Sequence[Passage]) -> None:
        """Erase all that was made from any other passage. If the index cannot be mended, all of it goes."""
        if not self.path.exists():
            return
        texts = {passage.id: passage.searched for passage in passages}
        try:
            self.open()
            with self._db as db:
                db.execute(f"DELETE FROM rows WHERE id NOT {_AMONG}", (json.dumps(list(texts)),))
                for table in ("tokens", "entities", "periods"):
                    db.execute(f"DELETE FROM {table} WHERE row NOT IN (SELECT row FROM rows)")
                db.execute("INSERT INTO words (words) VALUES ('delete-all')")  # it cannot forget a single row
                kept = db.execute("SELECT row, id FROM rows").fetchall()
                words = ((row, " ".join(indexed_terms(texts[passage_id]))) for row, passage_id in kept)
                db.executemany("INSERT INTO words (rowid, terms) VALUES (?, ?)", words)
            self._db.execute("VACUUM")
        except sqlite3.DatabaseError:
            self.discard()
        self.close()

    def rows(self) -> Iterator[tuple[int, str, int, bytes | None]]:
        return self._db.execute("SELECT row, id, length, vector FROM rows")

    def periods(self) -> list[tuple[int, int, int]]:
        return self._db.execute("SELECT row, first, last FROM periods").fetchall()

    def holding(self, term: str) -> list[int]:
        quoted = '"' + term.replace('"', '""') + '"'
        return [row for (row,) in self._db.execute("SELECT rowid FROM words WHERE words MATCH ?", (quoted,))]

    def naming(self, names: Iterable[str]) -> list[tuple[str, int]]:
        return self._among("SELECT name, row FROM entities WHERE name", names)

    def named_in(self, rows: Sequence[int]) -> list[tuple[str, int, str]]:
        return self._among("SELECT name, row, kind FROM entities WHERE row", rows)

    def tokens(self, rows: Sequence[int]) -> list[tuple[int, bytes]]:
        return self._among("SELECT row, signs FROM tokens WHERE row", rows)

    def _among(self, select: str, values: Iterable[object]) -> list[Any]:
        return self._db.execute(f"{select} {_AMONG}", (json.dumps(list(values)),)).fetchall()

    @property
    def _db(self) -> sqlite3.Connection:
        assert self._connection is not None, "open() comes first"
        return self._connection


def terms(text: str) -> list[str]:
    """The words that say something, in order and unstemmed: the full-text index stems them."""
    found: list[str] = []
    for word in words(text):
        if is_unspaced(word):
            found += word_tokens(word)
        elif word not in word_set("common"):
            found.append(word)
    return found


def indexed_terms(text: str) -> list[str]:
    """A name such as PostgreSQL or userService is indexed both whole and in its parts."""
    whole = terms(text.lower())
    return [*whole, *sorted(set(terms(text)).difference(whole))]


def entities(text: str) -> dict[str, str]:
    """Lower-case names with their kind: project, path, tool, or name (a person, place or product)."""
    found: dict[str, str] = {}
    pieces = _PIECE.findall(text)
    for before, piece, after in zip([".", *pieces], pieces, [*pieces[1:], ""], strict=False):
        opens = before[-1] in ".!?:\n。！？" and after != ":"  # a capital says nothing here, unless it is a speaker's
        for name, kind in _named(piece, opens, after):
            if 1 < len(name) <= _LONGEST_NAME and name.lower() not in word_set("common"):
                found.setdefault(name.lower(), kind)
    return found


def possible_entities(query: str) -> set[str]:
    """Queries are often typed in lower case, so any word may be a name that the graph knows."""
    return {piece.strip("`@").rstrip("./\\").lower() for piece in _PIECE.findall(query)} | entities(query).keys()


def _named(piece: str, opens: bool, after: str) -> Iterator[tuple[str, str]]:
    quoted = piece.startswith("`")
    name = (piece.strip("`").split() or [""])[0].rstrip("./\\")
    steps = [step for step in re.split(r"[/\\]", name) if step]
    if steps and (len(steps) > 2 or _FILE.fullmatch(steps[-1]) or (len(steps) > 1 and (quoted or name[0] in "/~."))):
        yield name, "path"
        yield steps[-1], "path" if "." in steps[-1] else "project"
    elif after.rstrip(".") in ("project", "repo", "repository", "app", "service") and not opens:
        yield name, "project"
    elif quoted or name.lower() in word_set("rivals") or _CODE.search(name):
        yield name, "tool"
    elif name.startswith("@") or (name[:1].isupper() and not opens):
        yield name.lstrip("@"), "name"
