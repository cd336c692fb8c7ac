"""The ledger's formats. To change the format, add a function at the end of MIGRATIONS. Never edit a released one."""

from __future__ import annotations

from inspector.storage.database import Tables


def _first_tables(db: Tables) -> None:
    db.create_table(
        "decisions",
        dict.fromkeys(("id", "action", "time", "text", "entry", "store", "file", "detail", "undone"), str),
        pk="id",
        not_null=("action", "time", "text", "detail"),
    )
    db.create_table("meta", {"key": str, "value": str}, pk="key", not_null=["value"])
    db.create_table("weaves", {"path": bytes, "weave": str}, pk="path", not_null=["weave"])
    db.create_table("made_folders", {"path": bytes}, pk="path")
    # A purged passage's id must never be used again, and sqlite-utils has no word for AUTOINCREMENT.
    db.execute(
        "CREATE TABLE version_passages (id INTEGER PRIMARY KEY AUTOINCREMENT, digest BLOB UNIQUE NOT NULL, text TEXT)"
    )
    db.create_table("version_copies", {"digest": str, "passages": bytes}, pk="digest", not_null=["passages"])
    key = ("store", "file", "time", "source", "digest")
    db.create_table(
        "versions", {**dict.fromkeys(key, str), "partial": int, "thread": str}, pk=key, not_null=(*key, "partial")
    )
    db.create_table("version_purges", {"fingerprint": str}, pk="fingerprint")
    db.create_table("version_looks", {"store": str, "time": str}, pk="store", not_null=["time"])


def _verdicts(db: Tables) -> None:
    db.execute(
        """CREATE TABLE verdicts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, store TEXT NOT NULL, kind TEXT NOT NULL, entry TEXT NOT NULL,
        place TEXT NOT NULL, text TEXT NOT NULL, answer TEXT NOT NULL, evidence TEXT NOT NULL, threads TEXT NOT NULL,
        UNIQUE (store, kind, entry))"""
    )
    for event in ("insert", "update", "delete"):  # format 1 stamped each change to the decisions
        db.execute(f"DROP TRIGGER IF EXISTS revise_on_{event}")


MIGRATIONS = [_first_tables, _verdicts]
