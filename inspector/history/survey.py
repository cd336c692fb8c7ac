"""The signs of memory use in every thread, kept in the cache so that each rollout is looked through once."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from inspector.codex.files import Stamp, stamp
from inspector.history import cached
from inspector.history.signs import Signs, signs_in
from inspector.model import Progress, Thread
from inspector.model.usage import Counted

if TYPE_CHECKING:
    from inspector.context import Context

_SAVE_EVERY = 10_000  # threads; a process that is killed loses no more
_NO_SIGNS = Signs()


class Surveyed(NamedTuple):
    stamp: Stamp
    signs: Signs


class Survey:
    """`threads` holds every thread that has a rollout, newest first, and `signs` those that have been read."""

    def __init__(self, context: Context) -> None:
        self._conversations = context.conversations
        self._path = context.cache / "exposure.pickle"
        self.threads = {thread.id: thread for thread in self._conversations.threads() if thread.path}
        known: dict[str, Surveyed] = cached.load(self._path) or {}
        self._read = {thread_id: found for thread_id, found in known.items() if thread_id in self.threads}
        if len(self._read) < len(known):
            cached.save(self._path, self._read)  # the words of a deleted conversation must not stay with us

    @property
    def counted(self) -> Counted:
        return Counted(len(self._read), len(self.threads))

    def signs(self) -> dict[str, Signs]:
        """Of the threads that show any."""
        return {thread_id: found.signs for thread_id, found in self._read.items() if found.signs != _NO_SIGNS}

    def started(self) -> dict[str, datetime]:
        """When each thread that has been read began."""
        return {thread_id: time for thread_id in self._read if (time := self.threads[thread_id].created)}

    def catch_up(self, most: int | None = None, progress: Progress | None = None) -> None:
        """Read the threads that are new or have grown, newest first. What is read is saved, also on a cancel."""
        waiting = [thread for thread in self.threads.values() if self._is_outdated(thread)][:most]
        try:
            for done, thread in enumerate(waiting):
                if progress and done % 20 == 0:
                    progress("Looking for memories in use", done, len(waiting))
                before = stamp(thread.path or "")
                self._read[thread.id] = Surveyed(
                    before, signs_in(self._conversations.turns(thread.id), self._conversations)
                )
                if not thread.title:
                    self.threads[thread.id] = self._conversations.thread(thread.id) or thread
                if (done + 1) % _SAVE_EVERY == 0:
                    cached.save(self._path, self._read)
        finally:
            if waiting:
                cached.save(self._path, self._read)

    def _is_outdated(self, thread: Thread) -> bool:
        return thread.id not in self._read or self._read[thread.id].stamp != stamp(thread.path or "")
