from __future__ import annotations

import click

from inspector.cli.commands._marks import report_mark
from inspector.extension.commands import Invocation
from inspector.workspace import Workspace


@click.command("flag")
@click.argument("entry", metavar="ID")
@click.pass_obj
def command(call: Invocation[Workspace], entry: str) -> None:
    """Flag a memory for attention.

    It stays in the queue, also when Codex rewords it. Codex's files are not changed.
    """
    report_mark(call, call.workspace.flag(entry), "Flagged")
