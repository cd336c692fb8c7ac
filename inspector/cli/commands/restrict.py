from __future__ import annotations

from typing import Any

import click

from inspector.cli.commands._fixing import chosen, entries_of, fix, fix_options, folder_of, only_option
from inspector.extension.commands import Invocation
from inspector.workspace import Workspace


@click.command("restrict")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--project", required=True, metavar="DIR", help="The project's folder, or its name.")
@only_option
@fix_options
@click.pass_obj
def command(
    call: Invocation[Workspace], /, ids: tuple[str, ...], project: str, only: str | None, **options: Any
) -> None:
    """Limit memories to one project.

    Without ids it takes every preference and tip that came from that project alone. Codex sends one summary to all
    projects, so each entry is rewritten to name the only one it holds for. `move` takes it out of the summary.
    """
    workspace = call.workspace
    folder = folder_of(workspace, project)
    entries, span = chosen(workspace, ids, only)
    fix(call, workspace.fixes.plan_restrict(entries or entries_of(workspace, folder), folder, span), options)
