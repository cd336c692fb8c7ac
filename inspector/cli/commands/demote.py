from __future__ import annotations

from typing import Any

import click

from inspector.cli.commands._fixing import chosen, fix, fix_options, only_option
from inspector.extension.commands import Invocation
from inspector.workspace import Workspace


@click.command("demote")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@only_option
@fix_options
@click.pass_obj
def command(call: Invocation[Workspace], /, ids: tuple[str, ...], only: str | None, **options: Any) -> None:
    """Take memories out of what Codex is sent.

    The plan covers their twins in other files, and leaves a note for Codex's next consolidation. The text stays in
    the ledger, and `undo` puts it back. Nothing is written without --yes or a confirmation.
    """
    fix(call, call.workspace.fixes.plan_demote(*chosen(call.workspace, ids, only)), options)
