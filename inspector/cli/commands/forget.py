from __future__ import annotations

from typing import Any

import click

from inspector.cli.commands._fixing import fix, fix_options
from inspector.extension.commands import Invocation
from inspector.workspace import Workspace


@click.command("forget")
@click.argument("thread")
@fix_options
@click.pass_obj
def command(call: Invocation[Workspace], /, thread: str, **options: Any) -> None:
    """Exclude a thread and its forks from memory.

    Your own Codex is asked to do it; no model is called. The plan lists the entries that rest on the thread. Codex
    drops them at its next consolidation, and --also ID demotes one at once. --skip ID spares a fork.
    """
    fix(call, call.workspace.fixes.plan_forget(thread, options["codex"]), options)
