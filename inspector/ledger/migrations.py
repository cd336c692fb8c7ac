"""The ledger's formats. Imported only when a ledger is created or is behind, because sqlite-utils loads slowly.

To change the format, add a function at the end and raise `ledger.FORMAT`. Never edit a released one.
"""

from __future__ import annotations

import sqlite3

from sqlite_utils import Database, Migrations

from inspector.ledger import versions

migrations = Migrations("ledger")

_FIRST_TABLES = (
    """CREATE TABLE decisions (
        id TEXT PRIMARY KEY, action TEXT NOT NULL, time TEXT NOT NULL, text TEXT NOT NULL,
        entry TEXT, store TEXT, file TEXT, detail TEXT NOT NULL, undone TEXT)""",
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "INSERT INTO meta VALUES ('revision', '')",
    *(
        f"""CREATE TRIGGER revise_on_{event} AFTER {event} ON decisions
            BEGIN UPDATE meta SET value = hex(randomblob(8)) WHERE key = 'revision'; END"""
        for event in ("insert", "update", "delete")
    ),
    "CREATE TABLE weaves (path BLOB PRIMARY KEY, weave TEXT NOT NULL)",
    "CREATE TABLE made_folders (path BLOB PRIMARY KEY)",
    *versions.SCHEMA,
)


@migrations()
def first_tables(db: Database) -> None:
    for statement in _FIRST_TABLES:
        db.execute(statement)
    db.execute("PRAGMA user_version = 1")


def migrate(connection: sqlite3.Connection) -> None:
    """Apply what is pending. Each migration is one transaction, which also sets the format's number."""
    migrations.apply(Database(connection, execute_plugins=False))
