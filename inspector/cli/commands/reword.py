from __future__ import annotations

from typing import Any

import click

from inspector.cli.commands._fixing import chosen, fix, fix_options, only_option
from inspector.extension.commands import Invocation
from inspector.model import InspectorError
from inspector.workspace import Workspace


@click.command("reword")
@click.argument("entry_id", metavar="ID")
@click.argument("text", required=False)
@only_option
@fix_options
@click.pass_obj
def command(call: Invocation[Workspace], /, entry_id: str, text: str | None, only: str | None, **options: Any) -> None:
    """Put a memory in your own words.

    Without TEXT it proposes a draft that drops the clauses you never said, or restores your own condition.
    """
    workspace = call.workspace
    (entry,), span = chosen(workspace, [entry_id], only)
    if text is None:
        findings = (found for found in workspace.audit().findings if found.entry == entry.id)
        text = workspace.fixes.draft(entry, next((found.condition for found in findings if found.condition), None))
        if span is not None or text == entry.text:
            raise InspectorError("There is no draft to propose for this. Give the new wording as TEXT.")
    fix(call, workspace.fixes.plan_reword(entry, text, span), options)
