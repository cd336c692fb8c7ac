from __future__ import annotations

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation, yes_option
from inspector.model.plan import PURGE_WARNING
from inspector.present.serialise import decision_json
from inspector.workspace import Workspace


@click.command("purge")
@click.argument("decision_id", metavar="DECISION")
@yes_option
@click.pass_obj
def command(call: Invocation[Workspace], decision_id: str) -> None:
    """Erase a decision's claim from our own files.

    Its text, receipt, saved versions and undo data go for good, so the decision can be neither undone nor watched.
    The plugins' copies go too, also in curated files.
    Codex's files are not touched: its conversations and its summaries of them still hold what was said.
    """
    fixes = call.workspace.fixes
    decision = fixes.decision(decision_id)
    if not call.json:
        terminal.show(terminal.text(f"Purge the {decision.action} {decision.id}", "bold"))
        terminal.show(terminal.indent(terminal.shorten(decision.text)), "", PURGE_WARNING)
    agreed = call.confirm("Erase it for good?")
    if agreed:
        decision = fixes.purge(decision.id)
    outcome = "Purged." if agreed else "Nothing was erased. Add --yes to purge it."
    call.emit({"decision": decision_json(decision), "applied": agreed}, lambda: terminal.show("", outcome))
