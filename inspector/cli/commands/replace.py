from __future__ import annotations

from typing import Any

import click

from inspector.cli.commands._fixing import fix, fix_options
from inspector.extension.commands import Invocation
from inspector.workspace import Workspace


@click.command("replace")
@click.argument("older", metavar="OLDER_ID")
@click.argument("newer", metavar="NEWER_ID")
@fix_options
@click.pass_obj
def command(call: Invocation[Workspace], /, older: str, newer: str, **options: Any) -> None:
    """Let a newer memory take over from an older one.

    The older one is demoted, and its history shows which entry took over.
    """
    fix(call, call.workspace.fixes.plan_replace(older, newer), options)
