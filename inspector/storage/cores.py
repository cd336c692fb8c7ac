"""Shares a list of jobs with a copy of this process. Nothing depends on the copy: what it has not done is done here."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def can_fork() -> bool:
    """Windows cannot, macOS's own libraries crash in a copy, and another thread might hold a lock for ever there."""
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1 and threading.active_count() == 1


def on_two_cores(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[tuple[Job, Result]]:
    """Each job with its result. This process starts at the first job and the copy at the last, until they meet.

    Ask `can_fork` first, and close each database that `work` uses: a connection must not cross a fork.
    """
    from multiprocessing import Pipe

    receiver, sender = Pipe(duplex=False)

    def from_the_last() -> None:
        receiver.close()  # so that sending fails once the first process is gone
        for job in reversed(jobs):
            sender.send(work(job))

    first, last = 0, len(jobs) - 1
    with receiver, _in_copy(from_the_last):
        sender.close()
        while first <= last:
            with suppress(EOFError, OSError):  # the copy has ended
                while first < last and receiver.poll():
                    yield jobs[last], receiver.recv()
                    last -= 1
            yield jobs[first], work(jobs[first])
            first += 1


@contextmanager
def _in_copy(action: Callable[[], None]) -> Iterator[None]:
    copy = None
    if sys.platform != "win32":
        with suppress(OSError):
            copy = os.fork()
    if copy == 0:
        try:
            action()
        finally:
            os._exit(0)
    try:
        yield
    finally:
        if copy and sys.platform != "win32":
            with suppress(OSError):
                os.kill(copy, signal.SIGKILL)
                os.waitpid(copy, 0)
