"""The commands that fix a memory. Each builds a `Request`, and `carry_out` previews and applies its plan."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import Any

import click

from inspector.cli.app import Call
from inspector.extension.commands import F
from inspector.extension.plans import carry_out, plan_options
from inspector.fix.plan.twins import names_twin
from inspector.model import Action, InspectorError, Span
from inspector.model.plan import Plan, Request

section = click.Group()

_MOST_PROJECTS = 20
codex_option = click.option("--codex", metavar="BIN", help="Your own Codex, if it is not `codex` on the PATH.")
only_option = click.option("--only", metavar="WORDS", help="Act on just these words of the entry.")


def fix_options(command: F) -> F:
    """`--codex` is accepted by every fix, so that one set of options serves a script. Not all of them need it."""
    rewrite = "Tick a related line, and give it this text in place of the proposed one. An empty TEXT removes it."
    command = codex_option(plan_options(command))
    command = click.option("--rewrite", type=(str, str), multiple=True, metavar="ID TEXT", help=rewrite)(command)
    command = click.option("--also", multiple=True, metavar="ID", help="Tick a related line that starts unticked.")(
        command
    )
    return click.option("--skip", multiple=True, metavar="ID", help="Untick a related line.")(command)


@section.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@only_option
@fix_options
@click.pass_obj
def demote(call: Call, /, ids: tuple[str, ...], only: str | None, **options: Any) -> None:
    """Take memories out of what Codex is sent.

    The plan covers the lines that say the same in other files, and leaves a note for Codex's next consolidation.
    The text stays in the ledger, and `undo` puts it back. Nothing is written without --yes or a confirmation.
    """
    fix(call, Request(Action.DEMOTE, ids, _span(call, ids, only)), options)


@section.command()
@click.argument("entry_id", metavar="ID")
@click.argument("text", required=False)
@only_option
@fix_options
@click.pass_obj
def reword(call: Call, /, entry_id: str, text: str | None, only: str | None, **options: Any) -> None:
    """Put a memory in your own words.

    Without TEXT it proposes a draft that drops the clauses you never said, or restores your own condition.
    """
    workspace = call.workspace
    entry, span = workspace.entry(entry_id), _span(call, (entry_id,), only)
    if text is None:
        conditions = (found.condition for found in workspace.audit().findings if found.entry == entry.id)
        text = workspace.fixes.draft(entry, next(filter(None, conditions), None))
        if span is not None or text == entry.text:
            raise InspectorError("There is no draft to propose for this. Give the new wording as TEXT.")
    fix(call, Request(Action.REWORD, [entry], span, wording=text), options)


@section.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--project", metavar="DIR", help="The project's folder, or its name. Without it you pick one.")
@click.option("--except", "spared", multiple=True, metavar="ID", help="Without ids: leave this entry as it is.")
@only_option
@fix_options
@click.pass_obj
def restrict(
    call: Call, /, ids: tuple[str, ...], project: str | None, spared: tuple[str, ...], only: str | None, **options: Any
) -> None:
    """Limit memories to one project.

    Without ids it takes every preference and tip that came from that project alone. Each leaves the summary, and the
    guard delivers it in that project, its sub-folders and its worktrees. Until Codex runs the guard, the entry stays in
    the summary and names its project.
    """
    if ids and spared:
        raise InspectorError("--except unticks one of a whole project's entries, so it cannot go with ids.")
    span, project = _span(call, ids, only), _pick_project(call) if project is None else project
    fix(call, Request(Action.RESTRICT, ids, span, project=project, whole_project=not ids, spared=spared), options)


def _pick_project(call: Call) -> str:
    folders = [project.folder for project in call.workspace.projects()][:_MOST_PROJECTS]
    if call.json or not folders or not sys.stdin.isatty():
        known = f" The latest: {', '.join(folders)}." if folders else ""
        raise InspectorError(f"Name the project with --project.{known}")
    call.preview(f"{number:>3}  {folder}" for number, folder in enumerate(folders, 1))
    return folders[int(click.prompt("Which project", type=click.IntRange(1, len(folders)), err=True)) - 1]


@section.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--to", required=True, metavar="FILE", help="An AGENTS.md, a project's folder, or the word `global`.")
@only_option
@fix_options
@click.pass_obj
def move(call: Call, /, ids: tuple[str, ...], to: str, only: str | None, **options: Any) -> None:
    """Move memories to an AGENTS.md.

    They are added to the end of that file, which is yours and which Codex never rewrites, and demoted from memory.
    """
    fix(call, Request(Action.MOVE, ids, _span(call, ids, only), to=None if to == "global" else to), options)


@section.command()
@click.argument("project", metavar="DIR")
@click.option("--except", "spared", multiple=True, metavar="ID", help="Leave this entry as it is.")
@fix_options
@click.pass_obj
def retire(call: Call, /, project: str, spared: tuple[str, ...], **options: Any) -> None:
    """Demote all memories of a project that is over.

    It takes every preference and tip that came from that project alone. DIR is the project's folder, or its name.
    """
    fix(call, Request(Action.RETIRE, project=project, whole_project=True, spared=spared), options)


@section.command("replace")
@click.argument("older", metavar="OLDER_ID")
@click.argument("newer", metavar="NEWER_ID")
@fix_options
@click.pass_obj
def replace_entry(call: Call, /, older: str, newer: str, **options: Any) -> None:
    """Let a newer memory take over from an older one.

    The older one is demoted, and its history shows which entry took over.
    """
    fix(call, Request(Action.REPLACE, [older], newer=newer), options)


@section.command()
@click.argument("thread")
@fix_options
@click.pass_obj
def forget(call: Call, /, thread: str, **options: Any) -> None:
    """Exclude a thread and its forks from memory.

    Your own Codex is asked to do it; no model is called. The plan lists the entries that rest on the thread. Codex
    drops them at its next consolidation, and --also ID demotes one at once. --skip ID spares a fork.
    """
    fix(call, Request(Action.FORGET, thread=thread), options)


def fix(call: Call, request: Request, options: dict[str, Any]) -> None:
    """A twin that `--skip` names must be there in every new plan, or it could be edited under another id."""
    skip, also, rewrites = options["skip"], options["also"], dict(options["rewrite"])
    request = replace(request, skip=frozenset(skip), also=frozenset(also), rewrites=tuple(rewrites.items()))
    request = replace(request, codex=options["codex"])

    def checked(plan: Plan) -> Plan:
        for name in (*skip, *also, *rewrites):
            fitting = {twin.id.rpartition(":")[2] for twin in plan.twins if names_twin(name, twin.id)}
            if len(fitting) != 1:
                known = ", ".join(twin.id for twin in plan.twins) or "none"
                raise InspectorError(f"The id {name!r} fits {len(fitting)} twins of this plan. Its twins: {known}.")
        return plan

    first = checked(call.workspace.fixes.plan(request))
    carry_out(call, first, again=lambda: checked(call.workspace.fixes.replan(first)))


def _span(call: Call, ids: tuple[str, ...], only: str | None) -> Span | None:
    if only is None:
        return None
    if len(ids) != 1:
        raise InspectorError("--only works on one entry at a time.")
    text, words = call.workspace.entry(ids[0]).text.replace("\n", " "), " ".join(only.split())
    if (count := text.count(words) if words else 0) != 1:
        raise InspectorError(f"--only must stand exactly once in the entry, and {words!r} stands {count} times.")
    return text.index(words), text.index(words) + len(words)
