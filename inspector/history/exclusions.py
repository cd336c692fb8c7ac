"""Which threads a standing exclusion covers today. The plan, the list and the health check all ask here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from inspector.codex.databases import MemoryDatabase
from inspector.codex.pipeline import UNEXTRACTED_SOURCES, Pipeline
from inspector.context import Context
from inspector.model import Action, Decision, Thread
from inspector.model.room import Exclusion, Target
from inspector.projects.checkouts import is_inside, repository_of
from inspector.text.paths import repository_key


def is_included(thread: Thread) -> bool:
    return thread.memory_mode in (None, "enabled")


def target_of(decision: Decision) -> Target:
    detail = decision.detail
    return Target(detail.get("project", ""), detail.get("provider", ""), detail.get("automations", False))


def standing(decisions: Sequence[Decision]) -> list[tuple[Decision, ...]]:
    """Each decision that made an exclusion and is not undone, followed by those that added threads to it."""
    made = [each for each in decisions if each.action is Action.EXCLUDE and not (each.undone or each.is_purged)]
    firsts = (each for each in made if not each.detail.get("repeats"))
    return [(first, *(each for each in made if each.detail.get("repeats") == first.id)) for first in firsts]


def spared_by(decisions: Sequence[Decision]) -> set[str]:
    """The threads that the user unticked, and has not ticked since."""
    spared: set[str] = set()
    for made in decisions:
        spared = spared.union(made.detail.get("spared", ())).difference(made.detail.get("threads", ()))
    return spared


def covered(target: Target, threads: Sequence[Thread]) -> list[Thread]:
    """The target's own threads, and their forks wherever those run. Codex never extracts a sub-agent."""
    found = {thread.id for thread in _own(target, threads)}
    while forks := {thread.id for thread in threads if thread.forked_from in found} - found:
        found |= forks
    return [thread for thread in threads if thread.id in found and not thread.is_subagent]


def _own(target: Target, threads: Sequence[Thread]) -> Iterator[Thread]:
    if target.automations:
        return (thread for thread in threads if thread.is_automation)
    if target.provider:
        return (thread for thread in threads if (thread.provider or "").casefold() == target.provider.casefold())
    folders = {folder for folder in {each.cwd for each in threads} if folder and is_inside(folder, target.project)}
    repository = repository_of(target.project)  # it still knows a worktree that has been deleted
    return (
        thread
        for thread in threads
        if thread.cwd in folders or (thread.repository and repository_key(thread.repository) == repository)
    )


def exclusions(context: Context, now: datetime | None = None) -> list[Exclusion]:
    """The oldest first. With none, no thread is read."""
    groups = standing(context.ledger.decisions())
    threads = context.conversations.heads() if groups else []
    timers = Pipeline(context.home, MemoryDatabase(), threads, now or datetime.now(UTC))
    found = []
    for decisions in groups:
        target, spared = target_of(decisions[0]), spared_by(decisions)
        own = covered(target, threads)
        new = tuple(thread for thread in own if is_included(thread) and thread.id not in spared)
        due = (timers.idle_from(thread) or timers.now for thread in new if _may_be_extracted(timers, thread))
        found.append(
            Exclusion(
                target,
                decisions,
                tuple(thread for thread in own if not is_included(thread)),
                new,
                tuple(thread for thread in own if is_included(thread) and thread.id in spared),
                min(due, default=None),
            )
        )
    return found


def _may_be_extracted(timers: Pipeline, thread: Thread) -> bool:
    return thread.source not in UNEXTRACTED_SOURCES and not thread.archived and not timers.is_too_old(thread)
