"""Leaves a folder, a provider or all automations out of memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import UTC, datetime

from inspector.codex.databases import read_memory_database
from inspector.codex.paths import local_path
from inspector.codex.pipeline import Pipeline
from inspector.codex.providers import chosen_provider
from inspector.context import Context
from inspector.fix.plan import forget
from inspector.fix.plan.planner import assemble, named_folder
from inspector.fix.plan.proposal import Proposal
from inspector.fix.plan.resting import offer_resting
from inspector.fix.plan.rewriting import one_line
from inspector.fix.plan.twins import is_ticked
from inspector.health.jobs import next_chance
from inspector.history.exclusions import covered, is_included, spared_by, standing, target_of
from inspector.model import Decision, Detail, InspectorError, Thread, find_by_id
from inspector.model.plan import ExclusionPlan, Plan, Request, Twin
from inspector.model.room import Target
from inspector.projects.checkouts import is_inside
from inspector.text.wording import count, day, dotted


def plan(context: Context, request: Request) -> Plan:
    if context.home.bare:
        raise InspectorError("This folder is outside any Codex home, so it has no threads to leave out.")
    threads = _threads(context)
    target, earlier = _target(context, request, threads)
    first = earlier[0] if earlier else None
    request = replace(
        request,
        project=target.project,
        provider=target.provider,
        automations=target.automations,
        repeats=first.id if first else None,
    )
    own, spared_before = covered(target, threads), spared_by(earlier)
    proposal = Proposal(context, request, (), None)
    chosen: list[Thread] = []
    spared: list[Thread] = []
    for thread in filter(is_included, own):
        ticked = is_ticked(thread.id, request, thread.id not in spared_before)
        about = dotted(day(thread.updated), thread.cwd, "spared before" if thread.id in spared_before else "")
        proposal.twins[thread.id] = Twin(thread.id, "thread", 0, thread.title, (), ticked, about)
        (chosen if ticked else spared).append(thread)
    # One that another decision switched off is recorded here too, so that undoing that one does not let it back in.
    held = forget.held_off(context, but=[made.id for made in earlier])
    off = [thread.id for thread in own if not is_included(thread)]
    switched = [thread.id for thread in chosen]
    codex = (
        forget.users_codex(context, earlier[-1] if earlier else None, request.codex)
        if chosen or request.codex
        else None
    )
    offer_resting(context, proposal, {*switched, *off})
    detail: Detail = {
        "provider": target.provider,
        "automations": target.automations,
        "threads": [*switched, *(each for each in off if each in held)],
        "spared": [thread.id for thread in spared],
        "codex": codex,
    }
    made = assemble(
        context, proposal, target.label, detail, tuple(forget.switch(each, disable=True) for each in chosen)
    )
    timers = Pipeline(context.home, read_memory_database(context.home), threads, datetime.now(UTC))
    remembered = {*timers.rows, *(summary.thread_id for summary in context.store.summaries)}.intersection(switched)
    # A note wakes the consolidating model, so there is one only if it has something to drop.
    has_note = bool(remembered or proposal.claims) and context.home.store_path().is_dir()
    made = replace(
        made,
        title=_title(target, len(chosen), is_again=bool(earlier)),
        changes=made.changes if has_note else (),
        stores=made.stores if has_note else (),
        now=_now(len(chosen), len(proposal.claims)),
        waits=_waits(timers, len(remembered)),
        codex=codex,
    )
    is_news = not earlier or any(thread.id not in spared_before for thread in spared)
    return ExclusionPlan(**{field.name: getattr(made, field.name) for field in fields(made)}, is_news=is_news)


def _threads(context: Context) -> list[Thread]:
    """The rollouts tell where a thread comes from, and Codex's database what its mode is this moment."""
    known = forget.known_threads(context)
    threads = {thread.id: thread for thread in context.conversations.heads()}
    for row in known.values():
        threads[row.id] = replace(threads.get(row.id, row), memory_mode=row.memory_mode, archived=row.archived)
    return list(threads.values())


def _target(context: Context, request: Request, threads: Sequence[Thread]) -> tuple[Target, tuple[Decision, ...]]:
    """What the request is about, and the decisions of the exclusion that already stands for it."""
    groups = standing(context.ledger.decisions())
    if request.repeats is not None:
        by_id = {made.id: group for group in groups for made in group}
        id_ = find_by_id(by_id, request.repeats, "exclusions", str)
        if id_ is None:
            raise InspectorError(f"No standing exclusion has the id {request.repeats!r}. `exclude` lists them.")
        return target_of(by_id[id_][0]), by_id[id_]
    if sum(map(bool, (request.project, request.provider, request.automations))) != 1:
        raise InspectorError("Name one thing to leave out: a folder, a provider, or all automations.")
    if request.project:
        target = Target(_folder(context, request.project, threads))
    else:
        target = Target("", request.provider and _provider(context, request.provider, threads), request.automations)
    for group in groups:
        other = target_of(group[0])
        folders = other.project, target.project
        if other == target or (all(folders) and is_inside(*folders) and is_inside(*reversed(folders))):
            return other, group
    return target, ()


def _folder(context: Context, name: str, threads: Sequence[Thread]) -> str:
    """A mistyped one is refused: it would stand for good, and keep nothing out."""
    folder = named_folder(context, one_line(name, "folder"))
    path = local_path(folder)
    if not (path and path.is_dir()) and not covered(Target(folder), threads):
        raise InspectorError(f"{folder} is not a folder on this machine, and no thread has run in it.")
    return folder


def _provider(context: Context, name: str, threads: Sequence[Thread]) -> str:
    configured = context.home.config.get("model_providers")
    used = filter(None, (thread.provider for thread in threads))
    known = sorted({chosen_provider(context.home), *used, *(configured if isinstance(configured, dict) else ())})
    for provider in known:
        if provider.casefold() == name.strip().casefold():
            return provider
    raise InspectorError(f"No thread and no setting names the provider {name!r}. Known: {', '.join(known)}.")


def _title(target: Target, threads: int, *, is_again: bool) -> str:
    if not is_again:
        return (
            f"Leave {target.label} out of memory: {count(threads, 'thread') if threads else 'no thread to exclude yet'}"
        )
    more = count(threads, "more thread") if threads else "no new thread"
    return f"Already left out: {target.label}. It has {more} to exclude"


def _now(threads: int, entries: int) -> str:
    switched = f"At once: Codex stops extracting {count(threads, 'thread')}, even if continued. " if threads else ""
    if entries:
        return f"{switched}The ticked memories are removed at once."
    return f"{switched}The summary that tasks are sent does not change now." if threads else ""


def _waits(timers: Pipeline, remembered: int) -> str:
    past = (
        f"At its next consolidation ({next_chance(timers)}) Codex deletes what it extracted from "
        f"{count(remembered, 'thread')}, and is told to drop the memories that have no other source. "
    )
    return (
        f"{past if remembered else ''}A thread that starts later is not excluded by itself: Codex may extract it once "
        f"it has been idle for {count(timers.limit('min_rollout_idle_hours'), 'hour')}. Health and `exclude` offer it "
        "as soon as it appears."
    )
