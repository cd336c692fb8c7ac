from __future__ import annotations

from typing import Any

import click

from inspector.cli.commands._fixing import entries_of, fix, fix_options, folder_of
from inspector.extension.commands import Invocation
from inspector.workspace import Workspace


@click.command("retire")
@click.argument("project", metavar="DIR")
@click.option("--except", "spared", multiple=True, metavar="ID", help="Leave this entry of the project as it is.")
@fix_options
@click.pass_obj
def command(call: Invocation[Workspace], /, project: str, spared: tuple[str, ...], **options: Any) -> None:
    """Demote all memories of a project that is over.

    It takes every preference and tip that came from that project alone. DIR is the project's folder, or its name.
    """
    workspace = call.workspace
    folder, kept = folder_of(workspace, project), [workspace.entry(each) for each in spared]
    entries = [entry for entry in entries_of(workspace, folder) if entry not in kept]
    fix(call, workspace.fixes.plan_retire(entries, folder), options)
