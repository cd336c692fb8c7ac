"""The ledger's formats.

To change the format, add a step at the end of STEPS and raise `ledger.FORMAT`. Never edit a released step.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from inspector.ledger import verdicts, versions

if TYPE_CHECKING:
    from sqlite_utils import Database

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
# The statements that lead from each format to the next, by name.
STEPS: dict[str, Sequence[str]] = {"first_tables": _FIRST_TABLES, "verdicts": verdicts.SCHEMA}


def create(connection: sqlite3.Connection) -> None:
    """A new ledger has nothing to migrate, which spares the first audit the slow import of sqlite-utils."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        _run([statement for step in STEPS.values() for statement in step], len(STEPS), connection)


def upgrade(connection: sqlite3.Connection, found: int) -> None:
    """Apply the steps after the format `found`. Each is one transaction, which also sets the format's number."""
    from sqlite_utils import Database, Migrations

    migrations = Migrations("ledger")
    for number, (name, statements) in list(enumerate(STEPS.items(), 1))[found:]:
        migrations(name=name)(partial(_run, statements, number))  # type: ignore[type-var]
    migrations.apply(Database(connection, execute_plugins=False))


def _run(statements: Sequence[str], number: int, db: sqlite3.Connection | Database) -> None:
    for statement in (*statements, f"PRAGMA user_version = {number}"):
        db.execute(statement)
