"""Flags, keeps and notes, and the entries that they apply to today."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from inspector.model import MARK_ACTIONS, SUMMARY_FILE, Action, Decision, Detail, Entry, InspectorError, Marks

if TYPE_CHECKING:
    from inspector.context import Context


class MarkBook:
    """Each mark is a decision in the ledger. It holds the text it was about, and follows that text's lineage."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def flag(self, entry: Entry) -> Decision:
        return self._record(Action.FLAG, entry)

    def unflag(self, entry: Entry) -> Decision:
        """Lift the flags on this entry only. Another part of a flagged entry that was split stays flagged."""
        flags = [mark.id for mark in self.on(entry) if mark.action is Action.FLAG]
        return self._record(Action.UNFLAG, entry, {"flags": flags})

    def keep(self, entry: Entry) -> Decision:
        """Accept the entry as it stands. The keep lapses when its meaning changes."""
        return self._record(Action.KEEP, entry, {"lead_ins": list(entry.lead_ins)})

    def note(self, entry: Entry, text: str) -> Decision:
        if not text.strip():
            raise InspectorError("The note is empty. Give it some text.")
        return self._record(Action.NOTE, entry, {"note": text.strip()})

    def unkeep(self, entry: Entry) -> list[Decision]:
        """Put a kept entry back into the queue. Returns the keeps that were withdrawn."""
        return [self.withdraw(mark.id) for mark in self.on(entry) if mark.action is Action.KEEP]

    def withdraw(self, decision_id: str) -> Decision:
        """Take back one mark, such as a note from `on` or `gone`. It stays in the ledger, as undone."""
        mark = next((mark for mark in self._marks() if mark.id == decision_id), None)
        if mark is None:
            raise InspectorError(f"No flag, keep or note with the id {decision_id!r} is in force.")
        return self._context.ledger.save(replace(mark, undone=datetime.now(UTC)))

    def current(self) -> dict[str, Marks]:
        """The marks of today's entries, by entry id. An entry with none is left out. What the user had
        remembered is their own, and counts as kept."""
        marked = {
            entry_id: Marks(
                any(mark.action is Action.FLAG for mark in marks),
                any(mark.action is Action.KEEP for mark in marks),
                tuple(mark.detail.get("note", "") for mark in marks if mark.action is Action.NOTE),
            )
            for entry_id, marks in self._place()[0].items()
        }
        return marked | {id_: replace(marked.get(id_, Marks()), kept=True) for id_ in self._remembered()}

    def on(self, entry: Entry) -> list[Decision]:
        """The flags, keeps and notes in force on an entry, oldest first. A note's words are in `detail["note"]`."""
        return self._place()[0].get(entry.id, [])

    def gone(self) -> list[Decision]:
        """The notes and flags whose entry has left the store with no successor, oldest first."""
        return self._place()[1]

    def _remembered(self) -> list[str]:
        decisions = self._context.ledger.decisions()
        if not any(made.action is Action.REMEMBER for made in decisions):
            return []
        from inspector.history.comebacks import remembered
        from inspector.projects.rules import split_scope
        from inspector.text.meaning import restates

        wordings = [made.text for made in remembered(decisions)]
        sent = (entry for entry in self._context.store.by_file.get(SUMMARY_FILE, ()) if not entry.lead_ins)
        return [each.id for each in sent if any(restates(text, split_scope(each.text)[1]) for text in wordings)]

    def _record(self, action: Action, entry: Entry, detail: Detail | None = None) -> Decision:
        store = self._context.store
        return self._context.ledger.record(action, entry, store.layout if entry.id in store.by_id else None, detail)

    def _marks(self) -> list[Decision]:
        """Those of this store, and those on plugins' entries, which belong to no store."""
        return [
            decision
            for decision in self._context.ledger.decisions()
            if decision.action in MARK_ACTIONS
            and not decision.undone
            and decision.store in (None, self._context.home.layout)
        ]

    def _place(self) -> tuple[dict[str, list[Decision]], list[Decision]]:
        marks = self._marks()
        if not marks:
            return {}, []
        from inspector.history.lineage import Follower

        follower = Follower(self._context)
        placed: dict[str, list[Decision]] = {}
        gone: list[Decision] = []
        for mark in marks:
            heirs = follower.heirs(mark)
            if mark.action is Action.UNFLAG:
                lifted = mark.detail.get("flags", ())
                gone = [other for other in gone if other.id not in lifted]
                for entry_id in heirs.keys() & placed.keys():
                    placed[entry_id] = [other for other in placed[entry_id] if other.id not in lifted]
                continue
            if not heirs and mark.action is not Action.KEEP:
                gone.append(mark)
            for entry_id, text in heirs.items():
                if mark.action is not Action.KEEP or self._still_holds(mark, entry_id, text):
                    placed.setdefault(entry_id, []).append(mark)
        return {entry_id: marks for entry_id, marks in placed.items() if marks}, gone

    def _still_holds(self, keep: Decision, entry_id: str, text: str) -> bool:
        """The words must mean the same, and so must the lead-ins above them, where the keep recorded those."""
        from inspector.text.meaning import same

        entry, above = self._context.store.by_id.get(entry_id), keep.detail.get("lead_ins")
        if entry and above is not None and not same(" ".join(above), " ".join(entry.lead_ins)):
            return False
        return same(keep.text, text)
