from __future__ import annotations

from typing import Any

import click

from inspector.cli.commands._fixing import chosen, fix, fix_options, only_option
from inspector.extension.commands import Invocation
from inspector.workspace import Workspace


@click.command("move")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--to", required=True, metavar="FILE", help="An AGENTS.md, a project's folder, or the word `global`.")
@only_option
@fix_options
@click.pass_obj
def command(call: Invocation[Workspace], /, ids: tuple[str, ...], to: str, only: str | None, **options: Any) -> None:
    """Move memories to an AGENTS.md.

    They are added to the end of that file, which is yours and which Codex never rewrites, and demoted from memory.
    """
    entries, span = chosen(call.workspace, ids, only)
    fix(call, call.workspace.fixes.plan_move(entries, None if to == "global" else to, span), options)
