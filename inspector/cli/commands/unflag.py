from __future__ import annotations

import click

from inspector.cli.commands._marks import report_mark
from inspector.extension.commands import Invocation
from inspector.workspace import Workspace


@click.command("unflag")
@click.argument("entry", metavar="ID")
@click.pass_obj
def command(call: Invocation[Workspace], entry: str) -> None:
    """Take a flag off a memory.

    Its notes stay.
    """
    report_mark(call, call.workspace.unflag(entry), "Unflagged")
