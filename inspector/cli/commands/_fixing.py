"""What the commands that fix a memory share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from inspector.extension.commands import F, Invocation, yes_option
from inspector.extension.plans import carry_out
from inspector.fix.plan.twins import names_twin
from inspector.model import Entry, InspectorError, Span
from inspector.model.plan import Plan
from inspector.text.paths import user_path
from inspector.workspace import Workspace


def codex_option(command: F) -> F:
    return click.option("--codex", metavar="BIN", help="Your own Codex, if it is not `codex` on the PATH.")(command)


def fix_options(command: F) -> F:
    """`--codex` is accepted by every fix, so that one set of options serves a script. Only `forget` needs it."""
    options: list[Callable[[F], F]] = [
        yes_option,
        codex_option,
        click.option(
            "--rewrite",
            type=(str, str),
            multiple=True,
            metavar="ID TEXT",
            help="Tick a twin, and give it this text in place of the proposed one. An empty TEXT removes it.",
        ),
        click.option("--also", multiple=True, metavar="ID", help="Tick a twin that starts unticked."),
        click.option("--skip", multiple=True, metavar="ID", help="Untick a twin."),
    ]
    for option in options:
        command = option(command)
    return command


def only_option(command: F) -> F:
    return click.option("--only", metavar="WORDS", help="Act on just these words of the entry.")(command)


def chosen(workspace: Workspace, ids: Sequence[str], only: str | None) -> tuple[list[Entry], Span | None]:
    entries = [workspace.entry(each) for each in ids]
    if only is None:
        return entries, None
    if len(entries) != 1:
        raise InspectorError("--only works on one entry at a time.")
    text, words = entries[0].text.replace("\n", " "), " ".join(only.split())
    if (count := text.count(words) if words else 0) != 1:
        raise InspectorError(f"--only must stand exactly once in the entry, and {words!r} stands {count} times.")
    return entries, (text.index(words), text.index(words) + len(words))


def folder_of(workspace: Workspace, project: str) -> str:
    """A relative path is taken from here. Anything else may be a name, or a path on another machine."""
    path, known = user_path(project), workspace.fixes.project_folder(project)
    is_relative = project.startswith((".", "~")) or (known == project and path.is_dir())
    return str(path.resolve()) if is_relative and not Path(project).is_absolute() else known


def entries_of(workspace: Workspace, project: str) -> list[Entry]:
    entries = workspace.fixes.project_entries(project)
    if not entries:
        raise InspectorError(f"No preference or tip of the summary comes from {project} alone. Name entries by id.")
    return entries


def fix(call: Invocation[Workspace], plan: Plan, options: dict[str, Any]) -> None:
    """A twin that `--skip` names must be there in every new plan, or it could be edited under another id."""
    skip, also, rewrites = options["skip"], options["also"], dict(options["rewrite"])

    def ticked() -> Plan:
        made = call.workspace.fixes.replan(plan, skip=skip, also=also, rewrites=rewrites)
        for name in (*skip, *also, *rewrites):
            fitting = {twin.id.rpartition(":")[2] for twin in made.twins if names_twin(name, twin.id)}
            if len(fitting) != 1:
                known = ", ".join(twin.id for twin in made.twins) or "none"
                raise InspectorError(f"The id {name!r} fits {len(fitting)} twins of this plan. Its twins: {known}.")
        return made

    carry_out(call, ticked() if skip or also or rewrites else plan, again=ticked)
