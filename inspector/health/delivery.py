"""Checks that what is in the store gets where it should: notes into the summary, and the summary into tasks."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import islice, takewhile
from pathlib import Path

from inspector.codex.databases import from_seconds
from inspector.codex.git_history import Baseline
from inspector.codex.injection import sent_summary
from inspector.codex.paths import local_path
from inspector.codex.pipeline import Pipeline
from inspector.codex.project_settings import in_folder
from inspector.codex.references import note_time
from inspector.health.jobs import next_chance, when
from inspector.model import NOTES_FOLDER, OWN_NOTE_SLUG, SUMMARY_FILE, Channel, Conversations, Speaker, Store, Thread
from inspector.model.health import Check, State, first_few
from inspector.storage.files import stamp
from inspector.text.wording import count

_RECENT = 5
_IN_A_ROW = 3  # tasks without memory that show that it has stopped
_MOST_OPENED = 50


def sent_to_tasks(pipeline: Pipeline, store: Store, conversations: Conversations) -> Check:
    check, home = partial(Check, "injection", "Sent to tasks"), pipeline.home
    if home.bare or not pipeline.threads:
        return check(State.SKIPPED, "There are no conversations to look at.")
    if sent_summary(home).withheld or home.layout is not home.active:
        return check(State.SKIPPED, "Codex is not expected to send this summary.")
    recent = list(islice(_tasks_since_first_summary(pipeline, store, conversations), _RECENT))
    if not recent:
        return check(State.SKIPPED, "No task has started since the summary was written.")
    if any(got for _, got in recent[:_IN_A_ROW]):
        served = sum(got for _, got in recent)
        return check(State.OK, f"Memory was sent to {served} of the last {count(len(recent), 'task')}.")
    recent = list(takewhile(lambda task: not task[1], recent))
    changes = filter(None, map(_written, (home.path / "config.toml", store.root / SUMMARY_FILE)))
    changed, latest = max(changes, default=None), recent[0][0].created
    fresh = "If memory or its first summary is newer than these tasks, start a new one and look again. "
    return check(
        State.PROBLEM,
        f"Memory is switched on, but not injected: the last {count(len(recent), 'task')} held no memory block.",
        f"{fresh if changed and latest and changed > latest else ''}Restart Codex and the editor that hosts it. Check "
        "that it uses this home, and that no profile, flag or older version leaves memory off.",
        tuple(f"Thread {thread.id}, started {when(thread.created)}." for thread, _ in recent if thread.created),
    )


def _tasks_since_first_summary(
    pipeline: Pipeline, store: Store, conversations: Conversations
) -> Iterator[tuple[Thread, bool]]:
    """The interactive threads that should have got the summary, the last started first, and whether each did."""
    since, job = _first_summary(pipeline, store), pipeline.database.consolidation
    writing = (job.started, job.finished) if job and job.started and job.finished else (since, since)
    started = [(thread.created, thread) for thread in pipeline.threads if thread.created and thread.path]
    for created, listed in sorted(started, key=lambda pair: pair[0], reverse=True)[:_MOST_OPENED]:
        if created <= since or writing[0] <= created <= writing[1]:
            continue
        thread = conversations.thread(listed.id) or listed
        if thread.source in ("exec", "subagent") or thread.forked_from:
            continue
        folder = local_path(thread.cwd, pipeline.home.path) if thread.cwd else None
        if folder and sent_summary(in_folder(pipeline.home, folder)).withheld:
            continue
        turns = conversations.turns(thread.id)
        if any(turn.speaker is Speaker.USER for turn in turns):
            yield thread, any(turn.channel is Channel.MEMORY for turn in turns)


def _first_summary(pipeline: Pipeline, store: Store) -> datetime:
    """From when there was a summary to send. Without a database, the oldest thread in memory has to stand in.

    The file's own time is only that of its last rewrite, so with nothing else to go by every thread counts.
    """
    if not (pipeline.rows or store.summaries):
        return datetime.min.replace(tzinfo=UTC)
    extracted = [row.generated for row in pipeline.rows.values() if row.generated and row.selected]
    sources = [] if pipeline.rows else [summary.updated for summary in store.summaries]
    return min(filter(None, (_written(store.root / SUMMARY_FILE), *extracted, *sources)), default=pipeline.now)


def notes(pipeline: Pipeline, store: Store) -> Check:
    check = partial(Check, "notes", "Notes")
    files = [file for file in store.files if file.startswith(f"{NOTES_FOLDER}/")]
    if not files:
        return check(State.OK, "There are no notes.")
    if pipeline.home.bare:
        return check(State.SKIPPED, "A memory folder on its own does not say which notes were read.")
    baseline, last = Baseline(store.root), pipeline.consolidated or _written(store.root / SUMMARY_FILE)
    unread = [file for file in files if not _was_read(baseline.holds(file), store.root / file, last)]
    waiting = [file for file in unread if OWN_NOTE_SLUG not in file]
    if not unread and pipeline.consolidated is None and baseline.holds(files[0]) is None:
        return check(State.SKIPPED, "Codex has left no record of a consolidation, so which notes it read is not known.")
    if not unread:
        return check(State.OK, f"Codex has read {'the one note' if len(files) == 1 else f'all {len(files):,} notes'}.")
    if not waiting:
        return check(State.OK, f"Only the notes of your fixes are left. Codex reads them {next_chance(pipeline)}.")
    one = len(waiting) == 1
    return check(
        State.WAITING,
        f"{count(len(waiting), 'note')} {'is' if one else 'are'} waiting. A note has no effect until a consolidation "
        f"reads it, which is {next_chance(pipeline)}.",
        "Nothing is lost. What must hold at once belongs in AGENTS.md.",
        first_few([file.rpartition("/")[2] for file in waiting]),
    )


def _was_read(committed: bool | None, note: Path, consolidated: datetime | None) -> bool:
    """With no commit to go by: the time in its name, which survives copying but has no zone, then the file's own."""
    if committed is not None or consolidated is None:
        return bool(committed)
    named, written = note_time(note.name), _written(note)
    if named and abs(named - consolidated) > timedelta(days=1.5):
        return named < consolidated
    return written is not None and written <= consolidated


def _written(path: Path) -> datetime | None:
    return from_seconds(stamp(path)[1] / 1e9)
