"""Holds back Python's search for cycles."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_rarely() -> None:
    """For the rest of a process that makes many objects and few cycles."""
    gc.set_threshold(200_000)


@contextmanager
def no_collection() -> Iterator[None]:
    """For work that makes millions of objects and no cycles. Searching them takes up to a third of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
