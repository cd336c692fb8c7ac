"""Which threads `forget` switches off, what rests on them, and whether they stayed off."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from inspector.codex.databases import read_threads
from inspector.codex.process import find_codex
from inspector.context import Context
from inspector.model import Decision, Entry, InspectorError, Kind, Layer, Thread, find_by_id
from inspector.model.plan import ThreadChange
from inspector.text.clauses import from_note

_MAY_REST = (Kind.PREFERENCE, Kind.PROFILE, Kind.TIP, Kind.TOPIC, Kind.KNOWLEDGE, Kind.FAILURE)


def known_threads(context: Context) -> dict[str, Thread]:
    """As Codex's database has them this moment, which is the only place that holds a thread's mode."""
    return {thread.id: thread for thread in read_threads(context.home)}


def find_thread(context: Context, known: dict[str, Thread], prefix: str) -> Thread:
    wanted = prefix.strip().casefold()
    if not wanted.isprintable():
        raise InspectorError(f"{prefix!a} is not a thread's id: it holds a control character or invalid bytes.")
    # Codex also finds a thread that is missing from its database, as long as the rollout is there.
    thread = find_by_id(known.values(), prefix, "threads") or context.conversations.thread(wanted)
    if thread is None:
        raise InspectorError(
            f"Codex has no thread with the id {prefix!r} in {context.home.path}. `why ID` shows an entry's threads; "
            "a memory whose thread is gone can still be demoted."
        )
    return thread


def forks(context: Context, known: dict[str, Thread], thread_id: str) -> list[Thread]:
    """Forks at any depth. Each starts out included in memory, with all that its parent said."""
    found: dict[str, Thread] = {}
    waiting = [thread_id]
    while waiting:
        for child in context.conversations.children(waiting.pop(), thorough=True):
            if child.id not in found and child.id != thread_id:
                found[child.id] = known.get(child.id, child)
                waiting.append(child.id)
    return [thread for thread in found.values() if not thread.is_subagent]  # Codex never extracts a sub-agent


def resting_on(context: Context, thread_ids: set[str]) -> Iterator[tuple[Entry, bool]]:
    """The entries that come from these threads, the summary's first, each with whether it has no other source."""
    cited = (
        {reference.thread_id for task in group.tasks for reference in task.references} for group in context.store.groups
    )
    groups: dict[int | None, bool] = {at: each <= thread_ids for at, each in enumerate(cited) if each & thread_ids}
    index = (entry for entry in context.store.entries if entry.layer is Layer.INDEX and entry.kind in _MAY_REST)
    entries = [entry for entry in index if thread_ids and (entry.is_sent or entry.group in groups)]
    # A task group that cites no other thread needs no tracing.
    receipts = context.receipts([entry for entry in entries if not groups.get(entry.group) or from_note(entry.text)])
    for entry in sorted(entries, key=lambda each: not each.is_sent):
        if entry.id not in receipts:
            yield entry, True
            continue
        sources = {entry.thread_id} if entry.thread_id else {source.thread_id for source in receipts[entry.id].sources}
        if sources & thread_ids:
            yield entry, sources <= thread_ids


def switch(thread: Thread, *, disable: bool) -> ThreadChange:
    return ThreadChange(thread.id, thread.title, disable, thread.archived)


def threads_to_include(
    context: Context, decisions: Sequence[Decision], codex: str | None
) -> tuple[tuple[ThreadChange, ...], str | None]:
    """What undoing the decisions switches back on, and the Codex to do it with.

    A thread that another standing decision also forgot stays off until that one is undone too.
    """
    mine = {thread_id: made for made in decisions for thread_id in made.detail.get("threads", ())}
    if not mine:
        return (), None
    held, known = held_off(context, but=[made.id for made in decisions]), known_threads(context)
    threads = (known[thread_id] for thread_id in mine if thread_id in known and thread_id not in held)
    changes = tuple(switch(thread, disable=False) for thread in threads if thread.memory_mode == "disabled")
    return changes, users_codex(context, mine[changes[-1].thread_id], codex) if changes else None


def held_off(context: Context, but: Collection[str]) -> set[str]:
    """The threads that standing decisions keep out of memory, apart from the decisions with these ids."""
    others = (made for made in context.ledger.decisions() if made.id not in but and not made.undone)
    return {thread_id for made in others for thread_id in made.detail.get("threads", ())}


def users_codex(context: Context, decision: Decision | None, named: str | None) -> str:
    """The one named or set, else the one that made the decision if it is still there, else the one on the PATH."""
    named = named or str(context.settings.get("codex.binary") or "") or None
    if named is None and decision is not None and (used := decision.detail.get("codex")):
        with suppress(InspectorError):
            return find_codex(context.home, used)
    return find_codex(context.home, named)


def switched_back_on(context: Context, known: dict[str, Thread], decision: Decision) -> list[Thread]:
    """The forgotten threads that Codex includes again, and the forks made since of a single forgotten thread."""
    own = [known[thread_id] for thread_id in decision.detail.get("threads", ()) if thread_id in known]
    spared = {*decision.detail.get("threads", ()), *decision.detail.get("spared", ())}
    family = forks(context, known, decision.detail["thread"]) if "thread" in decision.detail else []
    new = [fork for fork in family if fork.id not in spared]
    return [thread for thread in (*own, *new) if thread.memory_mode == "enabled"]
