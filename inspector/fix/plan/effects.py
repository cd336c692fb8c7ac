"""Says when a fix takes effect."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from inspector.codex.home import Home
from inspector.codex.injection import sent_summary
from inspector.fix.write.disk import real
from inspector.model import SUMMARY_FILE, Action
from inspector.model.plan import Change

OPEN_THREADS = "Threads that are open, or that you resume, keep the old text until they compact."
_WAITS = (
    "Codex reads our note at its next consolidation, which starts with a task and at most every six hours. "
    "It could still write the claim back, so the fix is pending until then."
)
_FORGET_WAITS = (
    "At its next consolidation Codex deletes its summary of the thread, and is told to drop what rests on it alone."
)
_NOW = {
    Action.REWORD: "The next new thread is sent the new wording.",
    Action.RESTRICT: "The next new thread, in any project, is told that this holds for that one project only.",
    Action.MOVE: "The next new thread gets this from the instructions file, where that applies, and not from memory.",
}


def reaches_next_task(home: Home, changes: Iterable[Change]) -> bool:
    return any(real(change.path) == real(home.store_path(home.active) / SUMMARY_FILE) for change in changes)


def takes_effect(home: Home, action: Action, changes: Sequence[Change]) -> tuple[str, str, str]:
    """What happens now, what happens to open threads, and what must wait for Codex."""
    if home.bare:
        return "This folder is outside any Codex home, so no thread is sent it.", "", ""
    if not reaches_next_task(home, changes):
        now, open_threads = "The summary that every thread is sent does not change.", ""
    elif withheld := sent_summary(home).withheld:
        now, open_threads = f"{withheld} So at present no new thread is sent a summary at all.", OPEN_THREADS
    else:
        now, open_threads = _NOW.get(action, "The next new thread is no longer sent this."), OPEN_THREADS
    if action is Action.FORGET:
        return f"Codex stops drawing memory from the thread. {now}", open_threads, _FORGET_WAITS
    return now, open_threads, _WAITS
