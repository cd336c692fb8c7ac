"""Commands that find and show passages."""

from __future__ import annotations

import sys
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import click

from inspector.extension import terminal
from inspector.extension.commands import FREE_TEXT
from inspector.plugins.recall import ageing
from inspector.plugins.recall.commands.shared import Call, opened, show_passages, standing
from inspector.plugins.recall.passages import now
from inspector.text.unicode import well_formed

if TYPE_CHECKING:
    from inspector.plugins.recall.search.answer import Answer, Match


@click.command(context_settings=FREE_TEXT)
@click.argument("text")
@click.option("--scope", metavar="NAME", help="Record what is delivered here, and never deliver it here again.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="The best N, whatever the threshold and budget.")
@click.option("--threshold", type=click.FloatRange(0, 1), help="The score that a result needs.")
@click.option("--budget", type=click.IntRange(1), metavar="N", help="The most characters to return.")
@click.option("--standing", "stands", default="", metavar="TEXT", help="Where the question stands.")
@click.option("--relation", default="", metavar="TEXT", help="Its relation to earlier talk.")
@click.option("--next-action", default="", metavar="TEXT", help="What is likely to be done next.")
@click.option("--all", "everything", is_flag=True, help="Include replaced, outdated and archived passages.")
@click.pass_obj
def query(
    call: Call,
    text: str,
    scope: str | None,
    limit: int | None,
    threshold: float | None,
    budget: int | None,
    stands: str,
    relation: str,
    next_action: str,
    everything: bool,
) -> None:
    """Recall the passages that bear on a text."""
    from inspector.plugins.recall.search.answer import Query

    scope = well_formed(scope) if scope else None
    with opened(call) as recall:
        usual = recall.options
        options = replace(
            usual, threshold=usual.threshold if threshold is None else threshold, budget=budget or usual.budget
        )
        asked = Query(text, stands, relation, next_action)
        answer = recall.ask(asked, scope=scope, limit=limit, options=options, everything=everything)
        fields = {
            "results": [match.fields() for match in answer.results],
            "shadow": [match.fields() for match in answer.shadow],
            "over_budget": answer.over_budget,
        }
        call.emit(fields, lambda: _show_answer(answer))
        sys.stdout.flush()
        if scope:
            recall.scopes.visible(scope, answer.ids, "query")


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


def _show_match(match: Match) -> None:
    passage = match.passage
    about = f"  {passage.id}  {passage.time:%Y-%m-%d}  {standing(passage)}"
    terminal.show(
        terminal.line((f"{match.score:.2f}", "bold"), (about, "dim")),
        terminal.indent(passage.whole, 6),
        terminal.indent(terminal.text(match.explanation, "dim"), 6),
    )


@click.command("list")
@click.option("--all", "everything", is_flag=True, help="Include replaced, outdated, archived and demoted passages.")
@click.pass_obj
def list_(call: Call, everything: bool) -> None:
    """List the stored passages."""
    with opened(call) as recall:
        passages = recall.passages(everything=everything)
    call.emit(
        {"passages": [passage.fields() for passage in passages]},
        lambda: show_passages(passages) if passages else terminal.show("No passages. `recall add TEXT` stores one."),
    )


@click.command()
@click.argument("passage_id", metavar="ID")
@click.pass_obj
def show(call: Call, passage_id: str) -> None:
    """Show a passage with its lineage and evidence."""
    with opened(call) as recall:
        passage = recall.find(passage_id)
        links, family = recall.lineage(passage)
        evidence = recall.evidence(passage)
    strength = ageing.strength(passage, now())

    def for_people() -> None:
        about = f"{standing(passage)}; importance {passage.importance}; strength {strength:.2f}; uses {passage.uses}"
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


@click.command()
@click.argument("scope", required=False)
@click.pass_obj
def ledger(call: Call, scope: str | None) -> None:
    """Show what was delivered in each scope or thread."""
    with opened(call) as recall:
        rows = recall.scopes.ledger(scope and well_formed(scope))
    cells = [(row.scope, row.passage, row.moment, row.marks) for row in rows]
    call.emit(
        {"deliveries": [row.fields() for row in rows]},
        lambda: terminal.show(
            terminal.table(("scope", "passage", "moment", "marks"), cells) if rows else "Nothing was delivered."
        ),
    )


@click.command()
@click.argument("entity", required=False)
@click.pass_obj
def graph(call: Call, entity: str | None) -> None:
    """List the entities, or those linked to one."""
    from inspector.plugins.recall.graph import neighbours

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


COMMANDS = (query, list_, show, ledger, graph)
