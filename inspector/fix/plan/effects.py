"""When a fix takes effect, and whether Codex will accept the edited summary."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from inspector.codex.home import Home
from inspector.codex.injection import SUMMARY_BYTES, sent_summary
from inspector.fix.files import real, store_of
from inspector.model import SUMMARY_FILE, Action, InspectorError, Layout
from inspector.model.decision import FORGETTING
from inspector.model.plan import Change, SummaryFull
from inspector.projects.rules import RULES_FOLDER

OPEN_THREADS = "Threads that are open, or that you resume, keep the old text until they compact."
_WAITS = (
    "Codex reads our note at its next consolidation, which starts with a task and at most every six hours. "
    "It could still write the claim back, so the fix is pending until then."
)
_FORGET_WAITS = (
    "At its next consolidation Codex deletes its summary of the thread, and is told to drop what rests on it alone."
)
_REMEMBER_WAITS = (
    "Codex reads our note at its next consolidation, and could still drop the line. `decisions` and `health` tell."
)
_NOW = {
    Action.REMEMBER: "The next new thread is sent this.",
    Action.RESTORE: "The next new thread, in any project, is sent these rules, each with the name of its project.",
    Action.REWORD: "The next new thread is sent the new wording.",
    Action.RESTRICT: "The next new thread, in any project, is told that this holds for that one project only.",
    Action.MOVE: "The next new thread gets this from the instructions file, where that applies, and not from memory.",
}
_HEADINGS = (b"## User Profile", b"## User preferences", b"## General Tips", b"## What's in Memory")


def reaches_next_task(home: Home, changes: Iterable[Change]) -> bool:
    return any(real(change.path) == real(home.store_path(home.active) / SUMMARY_FILE) for change in changes)


def takes_effect(home: Home, action: Action, changes: Sequence[Change]) -> tuple[str, str, str]:
    """What happens now, what happens to open threads, and what must wait for Codex."""
    if home.bare:
        return "This folder is outside any Codex home, so no thread is sent it.", "", ""
    if not reaches_next_task(home, changes) and any(each.path.parent.name == RULES_FOLDER for each in changes):
        now, open_threads = "The guard follows this from the project's next new thread on.", OPEN_THREADS
    elif not reaches_next_task(home, changes):
        now, open_threads = "The summary that every thread is sent does not change.", ""
    elif withheld := sent_summary(home).withheld:
        now, open_threads = f"{withheld} So at present no new thread is sent a summary at all.", OPEN_THREADS
    else:
        now, open_threads = _NOW.get(action, "The next new thread is no longer sent this."), OPEN_THREADS
    if action in FORGETTING:
        threads = "the thread" if action is Action.FORGET else "these threads"
        return f"Codex stops drawing memory from {threads}. {now}", open_threads, _FORGET_WAITS
    return now, open_threads, {Action.REMEMBER: _REMEMBER_WAITS}.get(action, _WAITS)


def takes_effect_through_guard(project: str) -> tuple[str, str, str]:
    """For a plan that hands rules to the guard."""
    now = f"The guard sends this to each new thread in {project or 'its project'}, its sub-folders and its worktrees."
    return f"{now} No other thread is sent it.", OPEN_THREADS, ""


def refuse_invalid_summary(home: Home, changes: Iterable[Change]) -> None:
    """Codex rebuilds an invalid summary, in v1 from scratch. One that was already invalid may be edited."""
    for change in _summaries(changes):
        before, after = (change.before or b"").splitlines(), (change.after or b"").splitlines()
        if before[:1] == [b"v1"] and after[:1] != [b"v1"]:
            raise InspectorError(f"That would change the first line of {change.file}, which must stay `v1`.")
        for heading in _HEADINGS:
            if heading in map(bytes.strip, before) and heading not in map(bytes.strip, after):
                raise InspectorError(f"That would remove the heading `{heading.decode()}`, which Codex requires.")
        size = len(change.after or b"")
        if store_of(home, change.path) is Layout.V2 and len(change.before or b"") < SUMMARY_BYTES <= size:
            room = size - len(change.before or b"")
            error = SummaryFull(
                f"{change.file} would grow to {size:,} bytes, and Codex accepts fewer than {SUMMARY_BYTES:,}. "
                f"Use fewer words, or make room first with `trim --room {room}`."
            )
            error.room = room
            raise error


def summary_warnings(home: Home, changes: Iterable[Change]) -> Iterator[str]:
    for change in _summaries(changes):
        size = len(change.after or b"")
        if size > max(SUMMARY_BYTES, len(change.before or b"")) and store_of(home, change.path):
            yield f"{change.file} grows to {size:,} bytes. Codex cuts out the middle above {SUMMARY_BYTES:,}."


def _summaries(changes: Iterable[Change]) -> list[Change]:
    return [change for change in changes if change.path.name == SUMMARY_FILE]
