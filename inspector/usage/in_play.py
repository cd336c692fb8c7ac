"""Which memories reached one thread."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from inspector.history.graph import Graphs
from inspector.history.linking import text_key
from inspector.history.timeline import FILES, from_rollout, read_copy
from inspector.model import SUMMARY_FILE, Channel, Entry, InspectorError, Layer, Thread, Turn, find_by_id
from inspector.model.memory import POINTERS
from inspector.model.usage import InPlay, MemoryInPlay, PushBack
from inspector.usage.exposure import Citations, claim_weights, objects_to
from inspector.usage.survey import line_mark, signs_in

if TYPE_CHECKING:
    from inspector.context import Context


def find_thread(context: Context, thread_id: str) -> Thread:
    """A unique prefix of its id will do."""
    conversations = context.conversations
    thread = conversations.thread(thread_id) or find_by_id(conversations.threads(), thread_id, "threads")
    if thread is None:
        raise InspectorError(f"The id {thread_id!r} is not that of any thread.")
    return thread


def in_play(context: Context, graphs: Graphs, thread: Thread) -> InPlay:
    turns = context.conversations.turns(thread.id)
    blocks = [turn for turn in turns if turn.channel is Channel.MEMORY]
    copies = [read_copy(SUMMARY_FILE, *from_rollout(block.text)) for block in blocks]
    signs, citations = signs_in(turns, context.conversations), Citations(context.store, graphs.timeline)
    cited_at = {each.turn: citations.marks(each, sent_before(blocks, each.turn)) for each in signs.citings}
    opened = frozenset().union(*(each.lines for each in signs.openings))
    cited = frozenset().union(*cited_at.values())
    sent = {text_key(entry.text): entry for copy in copies for entry in copy.entries}
    weights = claim_weights(context.store)
    memories: dict[str, MemoryInPlay] = {}
    for entry in (*sent.values(), *(known_entries(context, graphs) if opened or cited else ())):
        key, mark = text_key(entry.text), line_mark(entry.text)
        if key not in memories and (key in sent or mark in opened or mark in cited):
            objections = tuple(
                PushBack(thread.id, turn.turn, turn.time, thread.cwd, turn.text)
                for turn in signs.objectings
                if objects_to(turn, [entry.text], frozenset([mark]), cited_at.get(turn.answers, frozenset()), weights)
            )
            today = entry_today(context, graphs, entry)
            memories[key] = MemoryInPlay(
                entry.file, entry.text, today, key in sent, mark in opened, mark in cited, objections
            )
    notices = []
    if not turns:
        notices.append("Its rollout is gone, so nothing can be said about it.")
    elif not blocks:
        notices.append("Codex sent no summary to this thread.")
    if any(copy.cut is not None for copy in copies):
        notices.append("The summary was too long, and Codex left out its middle.")
    if unplaced := sum(not marks for marks in cited_at.values()):
        notices.append(f"Citations that match no saved line: {unplaced}.")
    ranked = sorted(memories.values(), key=lambda each: (not each.push_backs, not each.cited, not each.opened))
    return InPlay(thread.id, tuple(ranked), tuple(notices))


def sent_before(blocks: Sequence[Turn], turn: int) -> str | None:
    return next((block.text for block in reversed(blocks) if block.number < turn), None)


def known_entries(context: Context, graphs: Graphs) -> Iterator[Entry]:
    """Today's entries, then those that have gone, without the lines that only point elsewhere."""
    past = (node.entry for file in FILES for node in graphs.of(file).nodes)
    for entry in (*context.store.entries, *past):
        if entry.kind not in POINTERS and entry.layer is not Layer.RAW:
            yield entry


def entry_today(context: Context, graphs: Graphs, entry: Entry) -> str | None:
    """The id of what an entry has become, or None if it has left the store."""
    if entry.id in context.store.by_id:
        return entry.id
    graph = graphs.of(entry.file)
    node = graph.find(entry.text)
    heirs = (heir.entry.id for heir in (graph.descendants(node) if node else ()) if heir.ended is None)
    return next((heir for heir in heirs if heir in context.store.by_id), None)
