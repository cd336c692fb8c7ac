from __future__ import annotations

import click

from inspector.cli.commands._fixing import codex_option
from inspector.extension.commands import Invocation, yes_option
from inspector.extension.plans import carry_out
from inspector.workspace import Workspace


@click.command("undo")
@click.argument("decision", required=False)
@codex_option
@yes_option
@click.pass_obj
def command(call: Invocation[Workspace], decision: str | None, codex: str | None) -> None:
    """Take a decision back, by default the latest.

    The files get their exact bytes back if nothing else has changed. Otherwise only the decision's own lines are put
    back. Decisions can be undone in any order. If a line's file, task group or lead-in is missing, the undo is refused
    and stays available.
    """
    carry_out(call, call.workspace.fixes.plan_undo(decision, codex))
