"""Exclusive file locks that the system frees when their process dies. Codex uses the same kind."""

from __future__ import annotations

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

_TAKEN = (errno.EAGAIN, errno.EACCES, errno.EDEADLK, 0)  # Wine gives no number


class LockHeld(Exception):
    """Someone else has the lock."""


@contextmanager
def locked(path: Path, *, wait: float = 0.0, on_wait: Callable[[], object] | None = None) -> Iterator[None]:
    """Hold the lock on `path`. The file is created if needed, and never truncated, replaced or deleted.

    `wait` is in seconds, and may be `math.inf`. `on_wait` is called at each try, and may raise to give up.
    """
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline = time.monotonic() + wait
        while not _set_lock(descriptor, take=True):
            if time.monotonic() >= deadline:
                raise LockHeld(path)
            if on_wait:
                on_wait()
            time.sleep(0.02)
        try:
            yield
        finally:
            _set_lock(descriptor, take=False)
    finally:
        os.close(descriptor)


def _set_lock(descriptor: int, *, take: bool) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            # Codex locks the file's whole range, so the first byte is enough to exclude it.
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK if take else msvcrt.LK_UNLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if take else fcntl.LOCK_UN)
    except OSError as error:
        if error.errno in _TAKEN:
            return False
        raise
    return True
