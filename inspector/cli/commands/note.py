from __future__ import annotations

import click

from inspector.cli.commands._marks import report_mark
from inspector.extension.commands import FREE_TEXT, Invocation
from inspector.workspace import Workspace


@click.command("note", context_settings=FREE_TEXT)
@click.argument("entry", metavar="ID")
@click.argument("text")
@click.pass_obj
def command(call: Invocation[Workspace], entry: str, text: str) -> None:
    """Attach a note of your own to a memory.

    Codex never sees it. It follows the memory through rewording, and stays visible if the memory goes.
    """
    report_mark(call, call.workspace.note(entry, text), "Noted on")
