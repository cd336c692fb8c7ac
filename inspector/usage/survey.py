"""The signs of memory use in every thread, kept in the cache so that each rollout is looked through once."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from inspector.codex.rollout_files import RolloutFiles
from inspector.history import cached
from inspector.model import Progress
from inspector.model.usage import Counted
from inspector.storage.files import MISSING, Stamp, stamp
from inspector.text.wording import one_line
from inspector.usage.signs import Signs, signs_in

if TYPE_CHECKING:
    from inspector.context import Context

_SAVE_EVERY = 10_000  # threads; a process that is killed loses no more


class Surveyed(NamedTuple):
    """It repeats a little of the Thread, because listing 50,000 of those takes seconds."""

    stamp: Stamp
    cwd: str | None
    title: str
    created: datetime | None
    updated: datetime | None
    signs: Signs | None


class Survey:
    """`threads` holds those that have been read, by id."""

    def __init__(self, context: Context) -> None:
        self._conversations = context.conversations
        self._path = context.cache / "exposure.pickle"
        files = RolloutFiles(context.home.path)
        self._rollouts: dict[str, str] = {}  # each thread's newest file, newest first
        for key in files.newest_first():
            self._rollouts.setdefault(files.thread_of(key), files.paths[key])
        known: dict[str, Surveyed] = cached.load(self._path) or {}
        self.threads = {thread_id: found for thread_id, found in known.items() if thread_id in self._rollouts}
        if len(self.threads) < len(known):
            cached.save(self._path, self.threads)  # the words of a deleted conversation must not stay with us

    @property
    def counted(self) -> Counted:
        return Counted(len(self.threads), len(self._rollouts))

    def catch_up(self, most: int | None = None, progress: Progress | None = None) -> None:
        """Read the threads that are new or have grown, newest first. What is read is saved, also on a cancel."""
        waiting = [
            thread_id
            for thread_id, path in self._rollouts.items()
            if thread_id not in self.threads or self.threads[thread_id].stamp != stamp(path)
        ][:most]
        try:
            for done, thread_id in enumerate(waiting):
                if progress and done % 20 == 0:
                    progress("Looking for memories in use", done, len(waiting))
                self._read(thread_id)
                if (done + 1) % _SAVE_EVERY == 0:
                    cached.save(self._path, self.threads)
        finally:
            if waiting:
                cached.save(self._path, self.threads)

    def _read(self, thread_id: str) -> None:
        path = self._rollouts[thread_id]
        before = stamp(path)
        thread = self._conversations.thread(thread_id)
        if thread is None:  # it began after the index listed the home
            return
        signs = signs_in(self._conversations.turns(thread_id), self._conversations)
        self.threads[thread_id] = Surveyed(
            before if thread.path == path else MISSING,
            thread.cwd,
            one_line(thread.title),
            thread.created,
            thread.updated,
            signs if any(signs) else None,
        )
