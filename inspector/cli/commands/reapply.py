from __future__ import annotations

from typing import Any

import click

from inspector.cli.commands._fixing import fix, fix_options
from inspector.extension.commands import Invocation
from inspector.workspace import Workspace


@click.command("reapply")
@click.argument("decision")
@fix_options
@click.pass_obj
def command(call: Invocation[Workspace], /, decision: str, **options: Any) -> None:
    """Apply a fix again to what came back.

    DECISION is the id of the fix, or of an entry that came back.
    """
    fix(call, call.workspace.fixes.plan_again(decision, options["codex"]), options)
