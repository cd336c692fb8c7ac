"""Checks that Codex draws no memory from what the user has left out."""

from __future__ import annotations

from datetime import datetime
from functools import partial

from inspector.context import Context
from inspector.health.jobs import when
from inspector.history.exclusions import exclusions
from inspector.model.health import Check, State, first_few
from inspector.model.room import Exclusion
from inspector.text.wording import count


def left_out(context: Context, now: datetime) -> Check:
    check = partial(Check, "exclusions", "Left out")
    found = exclusions(context, now)
    if not found:
        return check(State.SKIPPED, "No folder, provider or automation is left out of memory.")
    behind = [each for each in found if each.new]
    if not any(each.due for each in behind):
        return check(State.OK, f"Codex is due to extract no thread of your {count(len(found), 'exclusion')}.")
    threads = count(len({thread.id for each in behind for thread in each.new}), "new thread")
    return check(
        State.PROBLEM,
        f"Codex may draw memory from {threads} of what you left out.",
        "Leave them out too, in Your changes or with `exclude --new ID`.",
        first_few([f"{each.id}, {each.target.label}: {new_threads(each, now)}" for each in behind]),
    )


def new_threads(exclusion: Exclusion, now: datetime) -> str:
    """How many are not yet excluded, and how long there is to do it."""
    threads = count(len(exclusion.new), "new thread")
    if exclusion.due is None:
        return f"{threads}, of which Codex is due to extract none."
    if exclusion.due > now:
        return f"{threads}. Codex may extract the first from {when(exclusion.due)}."
    return f"{threads}. Codex may extract the first with your next message, if it has not yet."
