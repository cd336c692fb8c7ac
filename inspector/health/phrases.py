"""Small pieces of the sentences that checks are made of."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

from inspector.codex.pipeline import Pipeline

_MOST_DETAILS = 10


def when(time: datetime) -> str:
    """In the user's own time zone."""
    try:
        return f"{time.astimezone():%Y-%m-%d %H:%M}"
    except (OverflowError, OSError, ValueError):
        return f"{time:%Y-%m-%d %H:%M} UTC"


def some(details: Sequence[str]) -> tuple[str, ...]:
    rest = len(details) - _MOST_DETAILS
    return (*details[:_MOST_DETAILS], f"And {rest:,} more.") if rest > 1 else tuple(details)


def next_chance(pipeline: Pipeline) -> str:
    """When Codex may consolidate next."""
    if not pipeline.home.memory_enabled:
        return "once memory is switched on"
    if earliest := pipeline.next_consolidation:
        return f"at {when(earliest)} at the earliest, with your first message after that"
    return "with your next message at the earliest"


def quota(pipeline: Pipeline) -> str:
    least = pipeline.limit("min_rate_limit_remaining_percent")
    return f"Codex skips all memory work while less than {least}% of your quota is left."
