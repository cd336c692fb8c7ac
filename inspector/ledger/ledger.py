"""`ledger.sqlite`: the user's decisions, and the tables that other parts keep beside them."""

from __future__ import annotations

import json
import secrets
import sqlite3
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from inspector.model import Action, Decision, Entry

_DECISIONS = """CREATE TABLE IF NOT EXISTS decisions (
    id TEXT PRIMARY KEY, action TEXT NOT NULL, time TEXT NOT NULL, text TEXT NOT NULL,
    entry TEXT, store TEXT, file TEXT, detail TEXT NOT NULL, undone TEXT)"""


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.db = sqlite3.connect(path, timeout=30)
        self.db.execute(_DECISIONS)

    def record(self, action: Action, entry: Entry, store: str, detail: Mapping[str, Any] | None = None) -> Decision:
        decision = Decision(
            secrets.token_hex(4), action, datetime.now(UTC), entry.text, entry.id, store, entry.file, detail or {}
        )
        row = (decision.id, action, decision.time.isoformat(), entry.text, entry.id, store, entry.file)
        with self.db:
            self.db.execute("INSERT INTO decisions VALUES (?,?,?,?,?,?,?,?,NULL)", (*row, json.dumps(decision.detail)))
        return decision

    def decisions(self) -> list[Decision]:
        """Oldest first, undone ones included."""
        return [
            Decision(
                row[0],
                Action(row[1]),
                datetime.fromisoformat(row[2]),
                *row[3:7],
                json.loads(row[7]),
                datetime.fromisoformat(row[8]) if row[8] else None,
            )
            for row in self.db.execute("SELECT * FROM decisions ORDER BY rowid")
        ]

    def close(self) -> None:
        self.db.close()
