"""The command that adds a memory."""

from __future__ import annotations

from typing import Any

import click

from inspector.cli.app import Call
from inspector.cli.fix import fix, fix_options
from inspector.model import Action
from inspector.model.plan import Request


@click.command()
@click.argument("text")
@click.option("--project", default="", metavar="DIR", help="Only for this project: its folder, or its name.")
@click.option("--replace", "replaces", is_flag=True, help="Tick every entry that it repeats or contradicts.")
@fix_options
@click.pass_obj
def remember(call: Call, /, text: str, project: str, replaces: bool, **options: Any) -> None:
    """Have Codex remember something, from the next thread on.

    It is added to the summary's preferences, with a note for Codex's next consolidation. The preview lists the entries
    that it repeats or contradicts, and --also ID replaces one. `decisions` and `health` tell if Codex drops it. With
    --project it is delivered as a restricted memory is.
    """
    request = Request(Action.REMEMBER, wording=text, project=project, codex=options["codex"])
    if replaces:
        sure = (twin.id for twin in call.workspace.fixes.plan(request).twins if twin.holds_claim)
        options["also"] = (*options["also"], *sure)
    fix(call, request, options)
