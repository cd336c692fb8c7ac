"""Says when a fix takes effect."""

from __future__ import annotations

from collections.abc import Iterable

from inspector.codex.home import Home
from inspector.codex.injection import sent_summary
from inspector.fix.disk import real
from inspector.model import SUMMARY_FILE, Action
from inspector.model.plan import Change

OPEN_THREADS = "Threads that are open, or that you resume, keep the old text until they compact."
WAITS = (
    "Codex reads our note at its next consolidation, which starts with a task and at most every six hours. "
    "It wrote the memory from its own summaries of your threads, so the fix stays pending until then."
)
_NOW = {
    Action.REWORD: "The next new thread is sent the new wording.",
    Action.RESTRICT: "The next new thread, in any project, is told that this holds for that one project only.",
    Action.MOVE: "The next new thread gets this from the instructions file, where that applies, and not from memory.",
}


def reaches_next_task(home: Home, changes: Iterable[Change]) -> bool:
    return any(real(change.path) == real(home.store_path(home.active) / SUMMARY_FILE) for change in changes)


def takes_effect(home: Home, action: Action, changes: Iterable[Change]) -> tuple[str, str]:
    """What happens now, and what happens to open threads."""
    if home.bare:
        return "This folder is outside any Codex home, so no thread is sent it.", ""
    if not reaches_next_task(home, changes):
        return "The summary that every thread is sent does not change. Codex finds this only by searching.", ""
    if withheld := sent_summary(home).withheld:
        return f"Codex sends no summary at present. {withheld}", ""
    return _NOW.get(action, "The next new thread is no longer sent this."), OPEN_THREADS
