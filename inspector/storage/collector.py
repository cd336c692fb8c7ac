"""Holds back Python's search for cycles."""

import gc


def collect_rarely() -> None:
    """For the rest of a process that makes many objects and few cycles."""
    gc.set_threshold(1_000_000)
