"""`ledger.sqlite`: the user's decisions, and the tables that other parts keep beside them."""

from __future__ import annotations

import json
import os
from datetime import UTC, datetime
from pathlib import Path

from inspector.ledger.migrations import MIGRATIONS
from inspector.model import Action, Decision, Detail, Entry
from inspector.storage.database import Database


def new_id() -> str:
    return os.urandom(4).hex()


class Ledger(Database):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "The ledger", MIGRATIONS, back_up=True)

    def record(self, action: Action, entry: Entry, store: str | None, detail: Detail | None = None) -> Decision:
        now = datetime.now(UTC)
        return self.save(Decision(new_id(), action, now, entry.text, entry.id, store, entry.file, detail or {}))

    def save(self, decision: Decision) -> Decision:
        """Add a decision, or store a changed one in its old place."""
        row = {
            "id": decision.id,
            "action": decision.action,
            "time": decision.time.isoformat(),
            "text": _storable(decision.text),
            "entry": decision.entry,
            "store": decision.store,
            "file": decision.file and _storable(decision.file),
            "detail": json.dumps(decision.detail),
            "undone": decision.undone and decision.undone.isoformat(),
        }
        with self.tables() as db:
            db.table("decisions").upsert(row, pk="id")
        return decision

    def decisions(self) -> list[Decision]:
        """Oldest first, undone ones included."""
        try:
            return [_decision(*row) for row in self.rows("SELECT * FROM decisions ORDER BY rowid")]
        except (TypeError, ValueError) as error:
            raise self.damaged(error) from error


def _storable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def _decision(
    id: str, action: str, time: str, text: str, entry: str, store: str, file: str, detail: str, undone: str | None
) -> Decision:
    made, unmade = datetime.fromisoformat(time), datetime.fromisoformat(undone) if undone else None
    return Decision(id, Action(action), made, text, entry, store, file, json.loads(detail), unmade)
