from __future__ import annotations

import click

from inspector.cli.commands._home import data_folder
from inspector.extension import terminal
from inspector.extension.commands import Invocation, yes_option
from inspector.model import InspectorError
from inspector.storage.erase import erase
from inspector.workspace import Workspace


@click.command("erase")
@click.option("--all", "everything", is_flag=True, help="Also erase decisions, notes, history, undo and settings.")
@yes_option
@click.pass_obj
def command(call: Invocation[Workspace], everything: bool) -> None:
    """Erase the inspector's cache, or all of its data.

    The cache holds copies of your conversations, for every home that you opened, and is rebuilt when it is needed.
    What --all erases cannot be brought back, so it asks first. No file of Codex's is touched.
    """
    folder = data_folder(call)
    if everything and not call.confirm(f"Erase all decisions, notes, history and settings in {folder}, for good?"):
        raise InspectorError("Nothing was erased. Add --yes to erase all data without being asked.")
    call.close()
    erase(folder, everything=everything)
    call.emit(
        {"erased": "all" if everything else "cache", "folder": str(folder)},
        lambda: terminal.show(f"Erased {'all data' if everything else 'the cache'} in {folder}."),
    )
