"""The commands that watch decisions, and take them back."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from inspector.cli.app import Call
from inspector.cli.fix import codex_option, fix, fix_options
from inspector.extension.commands import yes_option
from inspector.extension.plans import carry_out, plan_options
from inspector.extension.terminal import Lines, indent, line, shorten, table, text
from inspector.model import Action
from inspector.model.plan import PURGE_WARNING, Request, Standing, State
from inspector.present.serialise import decision_json, pick, standing_json

section = click.Group()

_STYLES = {State.PENDING: "yellow", State.HOLDING: "green", State.CAME_BACK: "bold red", State.UNDONE: "dim"}


@section.command()
@click.pass_obj
def decisions(call: Call) -> None:
    """List your decisions, and whether each fix held.

    A fix is pending until Codex has consolidated its memory again. Then it is holding, unless the claim came back.
    """
    standings = call.workspace.fixes.decisions()
    rows = [standing_json(each) | {"returned": [entry.id for entry in each.returned]} for each in standings]
    none = ["There are no decisions yet. `audit` shows what is worth fixing."]
    call.answer({"decisions": rows}, _standing_lines(standings) if standings else none)


def _standing_lines(standings: Sequence[Standing]) -> Lines:
    rows = [
        (
            text(each.decision.id, "cyan"),
            f"{each.decision.time.astimezone():%Y-%m-%d}",
            each.decision.action.value,
            text(each.label, _STYLES[each.state]),
            shorten(each.decision.text),
        )
        for each in standings
    ]
    yield table(("Id", "Date", "Action", "State", "Text"), rows)
    for each in standings:
        if each.state is State.CAME_BACK:
            yield from ("", f"{each.decision.id}: {each.reason} `reapply {each.decision.id}` fixes it again.")
            yield from (indent(line((entry.id, "cyan"), "  ", shorten(entry.text))) for entry in each.returned)


@section.command()
@click.argument("decision", required=False)
@codex_option
@plan_options
@click.pass_obj
def undo(call: Call, decision: str | None, codex: str | None) -> None:
    """Take a decision back, by default the latest.

    The files get their exact bytes back if nothing else has changed. Otherwise only the decision's own lines are put
    back. Decisions can be undone in any order. If a line's file, task group or lead-in is missing, the undo is refused
    and stays available.
    """
    carry_out(call, call.workspace.fixes.plan_undo(decision, codex))


@section.command()
@click.argument("decision")
@fix_options
@click.pass_obj
def reapply(call: Call, /, decision: str, **options: Any) -> None:
    """Apply a fix again to what came back, or put back what Codex dropped.

    DECISION is the id of the fix, or of an entry that came back.
    """
    request = call.workspace.fixes.plan_again(decision, options["codex"]).request
    assert request is not None
    fix(call, request, options)


@section.command()
@click.argument("decision_id", metavar="DECISION")
@yes_option
@click.pass_obj
def purge(call: Call, decision_id: str) -> None:
    """Erase a decision's claim from our own files, for good.

    Its text, receipt, saved versions and undo data go, so the decision can be neither undone nor watched. The
    plugins' copies go too, also in curated files. Codex's files are not touched: its conversations and its summaries
    of them still hold what was said.
    """
    decision = call.workspace.fixes.decision(decision_id)
    call.preview([f"Purge the {decision.action} {decision.id}", f"  {shorten(decision.text)}", "", PURGE_WARNING])
    if agreed := call.confirm("Erase it for good?"):
        decision = call.workspace.fixes.purge(decision.id)
    outcome = "Purged." if agreed else "Nothing was erased. Add --yes to purge it."
    call.answer({"decision": decision_json(decision), "applied": agreed}, ["", outcome])


@section.group()
def guard() -> None:
    """Deliver each project's own rules, and warn of claims that came back.

    The guard is a Codex hook, off unless you install it. At the start of a task it gives the model the rules that you
    restricted to that project, and tells it to disregard any demoted claim that stands in the summary again.
    """


@guard.command()
@plan_options
@click.pass_obj
def install(call: Call) -> None:
    """Add the hook to hooks.json."""
    plan = partial(call.workspace.fixes.plan_guard, install=True)
    carry_out(call, plan(), again=plan)


@guard.command()
@plan_options
@click.pass_obj
def remove(call: Call) -> None:
    """Take the hook out of hooks.json, and put its rules back in the summary."""
    plan = partial(call.workspace.fixes.plan_guard, install=False)
    carry_out(call, plan(), again=plan)


@guard.command()
@codex_option
@click.pass_obj
def status(call: Call, codex: str | None) -> None:
    """Ask your Codex whether it runs the guard."""
    found = call.workspace.fixes.guard(codex)
    fields = pick(found, "installed", "trusted", "runs", "withheld", "waiting", "message", "advice")
    call.answer(fields, filter(None, (found.message, found.advice)))


@guard.command()
@click.option("--skip", multiple=True, metavar="ID", help="Leave this line in the summary.")
@codex_option
@plan_options
@click.pass_obj
def withhold(call: Call, /, **options: Any) -> None:
    """Hand it the restricted lines that are still in the summary."""
    fix(call, Request(Action.WITHHOLD), {"also": (), "rewrite": (), **options})


@guard.command()
@plan_options
@click.pass_obj
def restore(call: Call) -> None:
    """Put its rules back in the summary, each naming its project."""
    carry_out(call, call.workspace.fixes.plan(Request(Action.RESTORE)))


@guard.command(hidden=True)
@click.argument("arguments", nargs=-1)
def hook(arguments: tuple[str, ...]) -> None:
    """How a bundle, which has no `python -m`, runs the hook."""
    from inspector.fix.guard_hook import main

    main(arguments)
