"""Recovers versions from before our first look: from the store's git history, and from rollouts."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING

from inspector.codex.git_history import GitUnreadable, repository_of
from inspector.history.copies import from_rollout, plain
from inspector.history.timeline import FILES, Timeline
from inspector.ledger.versions import Sighting, Versions, digest_of
from inspector.model import SUMMARY_FILE, Problem, Progress
from inspector.model.conversation import MemoryBlock
from inspector.model.history import VersionSource

if TYPE_CHECKING:
    from inspector.context import Context


def backfill(context: Context, progress: Progress | None) -> list[Problem]:
    saved = Timeline(context).saved
    problems = _from_git(context, saved, progress)
    try:
        context.conversations.index(progress)
    finally:
        save_injected(context, injected(context))  # a cancelled run keeps the months that it did reach
    return [*problems, *context.conversations.problems]


def injected(context: Context) -> list[MemoryBlock]:
    """This store's summary as it was sent, in the threads read so far, oldest first."""
    home = context.home
    return [block for block in context.conversations.memory_blocks() if (block.layout or home.active) == home.layout]


def save_injected(context: Context, blocks: list[MemoryBlock]) -> None:
    """Of each run of threads that got the same text, the first is enough."""
    saved = Timeline(context).saved
    sightings = saved.sightings(SUMMARY_FILE)
    known = {(seen.time, seen.thread_id) for seen in sightings}
    ours = sorted(seen.time for seen in sightings if seen.source is not VersionSource.ROLLOUT)
    copies = []
    # A version from elsewhere ends a run, or a text that came back after it would be missed.
    for _, run in groupby(blocks, key=lambda block: (block.text, bisect_right(ours, block.time))):
        block = next(run)
        if (block.time, block.thread_id) not in known and block.text:
            text, partial = from_rollout(block.text)
            seen = Sighting(SUMMARY_FILE, block.time, VersionSource.ROLLOUT, digest_of(text), partial, block.thread_id)
            copies.append((seen, text))
    if copies:
        saved.add(copies)


def _from_git(context: Context, saved: Versions, progress: Progress | None) -> list[Problem]:
    known = {seen.time for file in FILES for seen in saved.sightings(file) if seen.source is VersionSource.GIT}
    try:
        with repository_of(context.home.store_path()) as repository:
            commits = repository.commits(FILES) if repository else []
            for position, (commit, time) in enumerate(commits):
                if repository and time not in known:
                    if progress:
                        progress("Reading the store's git history", position, len(commits))
                    texts = {file: plain(repository.read(commit, file) or b"") for file in FILES}
                    saved.add(_worth_saving(saved, texts, time))
    except GitUnreadable as error:
        return [Problem(".git", f"The store's git history cannot be read: {error}.")]
    return []


def _worth_saving(saved: Versions, texts: dict[str, str], time: datetime) -> Iterator[tuple[Sighting, str]]:
    """A missing file counts only once git has held it: the repository may simply not track it."""
    for file, text in texts.items():
        if text or any(seen.source is VersionSource.GIT and seen.time < time for seen in saved.sightings(file)):
            yield Sighting(file, time, VersionSource.GIT, digest_of(text)), text
