from __future__ import annotations

import click

from inspector.cli.commands._marks import report_mark
from inspector.extension.commands import Invocation
from inspector.workspace import Workspace


@click.command("keep")
@click.argument("entry", metavar="ID")
@click.pass_obj
def command(call: Invocation[Workspace], entry: str) -> None:
    """Accept a memory as it is.

    It stays out of the queue until its meaning changes. `undo` puts it back.
    """
    report_mark(call, call.workspace.keep(entry), "Kept")
