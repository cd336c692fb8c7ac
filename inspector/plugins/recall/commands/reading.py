"""Commands that find, show and group passages."""

from __future__ import annotations

import sys
from dataclasses import asdict
from datetime import timedelta
from typing import Any

import click

from inspector.extension import terminal
from inspector.extension.commands import FREE_TEXT
from inspector.plugins.recall import ageing
from inspector.plugins.recall.commands.group import Call, command, in_brief, opened, show_passages
from inspector.plugins.recall.passages import Mark, Merge, Move, Topic, now
from inspector.plugins.recall.search.answer import Answer, Query, Result
from inspector.text.wording import well_formed

_SHOWN = 20


@command(context_settings=FREE_TEXT)
@click.argument("text")
@click.option("--scope", metavar="NAME", help="Record what is delivered here, and never deliver it here again.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="The best N, whatever the threshold and budget.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="The score that a result needs.")
@click.option("--budget", type=click.IntRange(1), metavar="N", help="The most characters to return.")
@click.option("--standing", default="", metavar="TEXT", help="Where the question stands.")
@click.option("--relation", default="", metavar="TEXT", help="Its relation to earlier talk.")
@click.option("--next-action", default="", metavar="TEXT", help="What is likely to be done next.")
@click.option("--all", "everything", is_flag=True, help="Include replaced, outdated and archived passages.")
def query(call: Call, scope: str | None, **given: Any) -> None:
    """Recall the passages that bear on a text."""
    asked = Query(scope=well_formed(scope) if scope else None, **given)
    with opened(call) as recall:
        answer = recall.ask(asked)
        fields = {
            "results": [match.fields() for match in answer.results],
            "shadow": [match.fields() for match in answer.shadow],
            "over_budget": answer.over_budget,
        }
        call.emit(fields, lambda: _show_answer(answer))
        sys.stdout.flush()
        if asked.scope:
            recall.store.mark(Mark.VISIBLE, asked.scope, answer.ids, asked.moment)


def _show_answer(answer: Answer) -> None:
    for match in answer.results:
        _show_match(match)
    if not answer.results:
        terminal.show("Nothing was recalled.")
    if answer.over_budget:
        terminal.show(f"At least {answer.over_budget} more did not fit. Raise --budget to see them.")
    if answer.shadow:
        terminal.heading("Near misses")
        for match in answer.shadow:
            _show_match(match)


def _show_match(match: Result) -> None:
    passage = match.passage
    about = f"  {passage.id}  {passage.time:%Y-%m-%d}  {passage.standing}"
    terminal.show(
        terminal.line((f"{match.score:.2f}", "bold"), (about, "dim")),
        terminal.indent(passage.whole, 6),
        terminal.indent(terminal.text(match.explanation, "dim"), 6),
    )


@command("list")
@click.option("--all", "everything", is_flag=True, help="Include replaced, outdated, archived and demoted passages.")
def list_(call: Call, everything: bool) -> None:
    """List the stored passages."""
    with opened(call) as recall:
        passages = recall.passages(everything=everything)
    call.emit(
        {"passages": [passage.fields() for passage in passages]},
        lambda: show_passages(passages) if passages else terminal.show("No passages. `recall add TEXT` stores one."),
    )


@command()
@click.argument("passage_id", metavar="ID")
def show(call: Call, passage_id: str) -> None:
    """Show a passage with its lineage and evidence."""
    with opened(call) as recall:
        passage = recall.find(passage_id)
        links, family = recall.lineage(passage)
        evidence = recall.evidence(passage)
    strength = ageing.strength(passage, now())

    def for_people() -> None:
        about = f"{passage.standing}; importance {passage.importance}; strength {strength:.2f}; uses {passage.uses}"
        origin = f"{passage.time:%Y-%m-%d %H:%M}, from {passage.source or passage.writer}"
        terminal.show(passage.whole, "", terminal.text(f"{passage.id}: {about}\n{origin}", "dim"))
        if links:
            terminal.heading("Lineage")
            for link in links:
                terminal.show(
                    f"{link.time:%Y-%m-%d}  {link.new} {link.relation} {link.old}" + " (undone)" * bool(link.undone)
                )
            terminal.show()
            show_passages(family.values())
        if evidence:
            terminal.heading(f"Formed in thread {passage.thread}")
            terminal.show(terminal.table(("", ""), [(said.speaker, said.text) for said in evidence]))

    details = {
        "writer": passage.writer,
        "strength": round(strength, 4),
        "uses": passage.uses,
        "thread_id": passage.thread,
        "lineage": [link.fields() for link in links],
        "evidence": [asdict(said) for said in evidence],
    }
    call.emit(passage.fields() | details, for_people)


@command()
@click.argument("scope", required=False)
def ledger(call: Call, scope: str | None) -> None:
    """Show what was delivered in each scope or thread."""
    with opened(call) as recall:
        rows = recall.store.deliveries(scope and well_formed(scope))
    cells = [(row.scope, row.passage, row.moment, row.marks) for row in rows]
    call.emit(
        {"deliveries": [row.fields() for row in rows]},
        lambda: terminal.show(
            terminal.table(("scope", "passage", "moment", "marks"), cells) if rows else "Nothing was delivered."
        ),
    )


@command()
@click.argument("entity", required=False)
def graph(call: Call, entity: str | None) -> None:
    """List the entities, or those linked to one."""
    from inspector.plugins.recall.consolidation import neighbours

    with opened(call) as recall:
        found = neighbours(recall, entity)
    rows = [(each.name, each.kind, str(len(each.passages)), str(each.first), str(each.last)) for each in found]
    call.emit(
        {"entities": [asdict(each) | {"first": str(each.first), "last": str(each.last)} for each in found]},
        lambda: terminal.show(
            terminal.table(("entity", "kind", "passages", "first", "last"), rows, (0,))
            if rows
            else "No passage names such an entity."
        ),
    )


@command()
@click.option(
    "--in-days", type=click.IntRange(1, 36_500), metavar="N", help="Only preview, as if N idle days had passed."
)
def consolidate(call: Call, in_days: int | None) -> None:
    """Age the passages, and propose merges and topics.

    Strong passages become long-term and weak ones are archived, once you agree. Nothing is deleted or merged.
    """
    from inspector.plugins.recall import consolidation

    with opened(call) as recall:
        moves = recall.moves(now() + timedelta(days=in_days or 0))
        merges, groups = consolidation.merges(recall), consolidation.topics(recall)
        if not call.json:
            _show_preview(moves, merges, groups)
        applied = bool(moves) and not in_days and call.confirm(f"Change the state of {len(moves):,} passages?")
        if applied:
            recall.tidy(moves)
    fields = {
        "applied": applied,
        "moves": [{**move.passage.fields(), "to": move.tier, "strength": round(move.strength, 4)} for move in moves],
        "merges": [{"keep": merge.keep.id, "duplicates": [each.id for each in merge.duplicates]} for merge in merges],
        "topics": [topic.fields() for topic in groups],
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


@command()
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

    call.emit({"topics": [topic.fields() for topic in groups]}, for_people)


@command()
@click.argument("keep")
@click.argument("duplicates", metavar="DUPLICATE...", nargs=-1, required=True)
def merge(call: Call, keep: str, duplicates: tuple[str, ...]) -> None:
    """Let one passage stand for its duplicates."""
    with opened(call) as recall:
        kept = recall.merge(keep, duplicates)
    call.emit(kept.fields(), lambda: terminal.show(f"Merged into {kept.id}. `recall undo {kept.id}` takes it back."))
