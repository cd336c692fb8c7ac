"""Commands that age, merge and group passages."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING, Any

import click

from inspector.extension import terminal
from inspector.plugins.recall.commands.shared import Call, in_brief, opened, show_passages
from inspector.plugins.recall.passages import now

if TYPE_CHECKING:
    from inspector.plugins.recall.consolidation import Merge, Move, Topic

_SHOWN = 20


@click.command()
@click.option(
    "--in-days", type=click.IntRange(1, 36_500), metavar="N", help="Only preview, as if N idle days had passed."
)
@click.pass_obj
def consolidate(call: Call, in_days: int | None) -> None:
    """Age the passages, and propose merges and topics.

    Strong passages become long-term and weak ones are archived, once you agree. Nothing is deleted or merged.
    """
    from inspector.plugins.recall import consolidation

    with opened(call) as recall:
        moves = consolidation.moves(recall, now() + timedelta(days=in_days or 0))
        merges, groups = consolidation.merges(recall), consolidation.topics(recall)
        if not call.json:
            _show_preview(moves, merges, groups)
        applied = bool(moves) and not in_days and call.confirm(f"Change the state of {len(moves):,} passages?")
        if applied:
            consolidation.apply_moves(recall, {move.passage.id: move.tier for move in moves})
    fields = {
        "applied": applied,
        "moves": [{**move.passage.fields(), "to": move.tier, "strength": round(move.strength, 4)} for move in moves],
        "merges": [{"keep": merge.keep.id, "duplicates": [each.id for each in merge.duplicates]} for merge in merges],
        "topics": [_topic_fields(topic) for topic in groups],
    }
    outcome = (
        "Applied." if applied else "Nothing was changed." + " Add --yes to apply it." * bool(moves and not in_days)
    )
    call.emit(fields, lambda: terminal.show("", outcome))


def _show_preview(moves: list[Move], merges: list[Merge], groups: list[Topic]) -> None:
    terminal.show(terminal.text(f"Changes of state: {len(moves):,}", "bold"))
    if moves:
        rows = [(m.passage.id, f"{m.strength:.2f}", m.tier.value, in_brief(m.passage)) for m in moves]
        terminal.show(terminal.table(("id", "strength", "becomes", "passage"), rows))
    terminal.heading(f"Near duplicates: {len(merges):,}")
    for merge in merges[:_SHOWN]:
        both = (merge.keep, *merge.duplicates)
        terminal.show(f"recall merge {' '.join(each.id for each in both)}")
        terminal.show(*(terminal.indent(in_brief(each)) for each in both))
    terminal.heading(f"Topics: {len(groups):,}")
    for topic in groups[:_SHOWN]:
        first, last = topic.timeline[0].time, topic.timeline[-1].time
        terminal.show(f"{topic.title}: {len(topic.timeline)} passages, {first:%Y-%m-%d} to {last:%Y-%m-%d}")
    if max(len(merges), len(groups)) > _SHOWN:
        terminal.show("", f"Only the first {_SHOWN} of each are shown. --json has them all.")


def _topic_fields(topic: Topic) -> dict[str, Any]:
    return {"title": topic.title, "timeline": [passage.fields() for passage in topic.timeline]}


@click.command()
@click.pass_obj
def topics(call: Call) -> None:
    """Group the passages into topics, each with a timeline."""
    from inspector.plugins.recall import consolidation

    with opened(call) as recall:
        groups = consolidation.topics(recall)

    def for_people() -> None:
        for topic in groups:
            terminal.heading(topic.title)
            show_passages(topic.timeline)
        if not groups:
            terminal.show("No two passages share a topic yet.")

    call.emit({"topics": [_topic_fields(topic) for topic in groups]}, for_people)


@click.command()
@click.argument("keep")
@click.argument("duplicates", metavar="DUPLICATE...", nargs=-1, required=True)
@click.pass_obj
def merge(call: Call, keep: str, duplicates: tuple[str, ...]) -> None:
    """Let one passage stand for its duplicates."""
    with opened(call) as recall:
        kept = recall.merge(keep, duplicates)
    call.emit(kept.fields(), lambda: terminal.show(f"Merged into {kept.id}. `recall undo {kept.id}` takes it back."))


COMMANDS = (consolidate, topics, merge)
