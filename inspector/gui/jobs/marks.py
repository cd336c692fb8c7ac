"""Flag, keep, note and undo. Each job returns the sentence for the status line."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from inspector.gui.jobs.review import marks_of
from inspector.model import MARK_ACTIONS, Decision, Entry, Marks
from inspector.text.wording import count, one_line

if TYPE_CHECKING:
    from inspector.model.plan import Plan
    from inspector.workspace import Workspace

# The marks that one key press made, by the id of the last, so that one undo takes them all back.
_batches: dict[str, list[str]] = {}


def toggle_flag(workspace: Workspace, ids: Sequence[str]) -> str:
    if plain := _lacking(workspace, ids, lambda marks: marks.flagged):
        return f"Flagged {_batch(map(workspace.marks.flag, plain))}."
    return f"Removed the flag from {_batch(map(workspace.unflag, ids))}."


def toggle_keep(workspace: Workspace, ids: Sequence[str]) -> str:
    if plain := _lacking(workspace, ids, lambda marks: marks.kept):
        return f"Kept {_batch(map(workspace.marks.keep, plain))}."
    for entry_id in ids:
        workspace.marks.unkeep(workspace.entry(entry_id))
    return f"{count(len(ids), 'entry is', 'entries are')} no longer kept."


def add_note(workspace: Workspace, ids: Sequence[str], text: str) -> str:
    return f"Added a note to {_batch(workspace.note(entry_id, text) for entry_id in ids)}."


def withdraw(workspace: Workspace, decision_id: str) -> str:
    return f"Removed the {workspace.marks.withdraw(decision_id).action}."


def plan_undo(workspace: Workspace) -> Plan:
    return workspace.fixes.plan_undo()


def undo_marks(workspace: Workspace) -> str | None:
    """Undo the latest decision at once if it is a mark. None if it is a fix, which needs a preview."""
    latest = plan_undo(workspace).decision
    if latest.action not in MARK_ACTIONS:
        return None
    standing = {each.decision.id for each in workspace.fixes.decisions() if not each.decision.undone}
    batch = [each for each in _batches.pop(latest.id, [latest.id]) if each in standing]
    for decision_id in batch:
        workspace.marks.withdraw(decision_id)
    return f"Undone: {latest.action} on {_subject(latest, len(batch))}."


def _lacking(workspace: Workspace, ids: Sequence[str], has: Callable[[Marks], bool]) -> list[Entry]:
    marks = marks_of(workspace)
    return [workspace.entry(entry_id) for entry_id in ids if not has(marks.get(entry_id, Marks()))]


def _batch(made: Iterable[Decision]) -> str:
    decisions = list(made)
    _batches[decisions[-1].id] = [decision.id for decision in decisions]
    return _subject(decisions[0], len(decisions))


def _subject(first: Decision, number: int) -> str:
    return f"“{one_line(first.text, 60).rstrip('.')}”" if number == 1 else count(number, "entry", "entries")
