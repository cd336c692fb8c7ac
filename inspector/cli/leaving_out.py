"""The commands that make room in the summary, and that keep threads out of memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from inspector.cli.app import Call
from inspector.cli.fix import codex_option, fix
from inspector.extension.plans import plan_options
from inspector.extension.terminal import Lines, hint, indent, line, shorten, text
from inspector.model import Action, InspectorError
from inspector.model.plan import Request
from inspector.model.room import Exclusion

_MOST_THREADS = 5


@click.command()
@click.option("--skip", multiple=True, metavar="ID", help="Keep this line. Another goes in its place, if one can.")
@click.option("--also", multiple=True, metavar="ID", help="Take out this line of the summary, even a preference.")
@click.option("--room", type=click.IntRange(0), default=0, metavar="BYTES", help="Leave this much room for more.")
@codex_option
@plan_options
@click.pass_obj
def trim(call: Call, /, room: int, **options: Any) -> None:
    """Make the summary fit, so that Codex sends all of it.

    Codex cuts the middle out of a summary of more than 10,000 bytes. This shows what it cuts, and takes out as little
    as will do: index entries that the rest of memory still holds, repeats, and the index entries of dead projects.
    A preference goes only if you name it with --also. Nothing is written without --yes or a confirmation.
    """
    ids = [call.workspace.entry(id_) for id_ in (*options["skip"], *options["also"])]
    if outside := [entry for entry in ids if not entry.is_sent]:
        raise InspectorError(f"The entry {outside[0].id} is in {outside[0].file}, and a trim changes only the summary.")
    fix(call, Request(Action.TRIM, room=room), {**options, "rewrite": ()})


@click.command()
@click.argument("folder", metavar="[DIR]", required=False)
@click.option("--provider", metavar="NAME", help="Leave out the threads of this model provider.")
@click.option("--automations", is_flag=True, help="Leave out the threads of all automations.")
@click.option("--new", metavar="ID", help="Leave out the new threads of this standing exclusion.")
@click.option("--skip", multiple=True, metavar="ID", help="Spare a thread.")
@click.option("--also", multiple=True, metavar="ID", help="Demote a memory that rests on the threads, at once.")
@codex_option
@plan_options
@click.pass_obj
def exclude(
    call: Call, /, folder: str | None, provider: str | None, automations: bool, new: str | None, **options: Any
) -> None:
    """Leave a folder, a provider or all automations out of memory.

    It is `forget` for all their threads. DIR covers its sub-folders and worktrees. Codex starts every later thread
    as included, so the exclusion stands and offers those: run this again, or with --new. Alone, `exclude` lists what
    is left out. `undo` lifts an exclusion.
    """
    given = [each for each in (folder, provider, new, automations or None) if each is not None]
    if len(given) > 1:
        raise InspectorError("Give only one of DIR, --provider, --automations and --new.")
    if given or options["skip"] or options["also"]:
        request = Request(Action.EXCLUDE, project=folder or "", provider=provider or "", automations=automations)
        fix(call, replace(request, repeats=new, codex=options["codex"]), {**options, "rewrite": ()})
        return
    from inspector.present.room import exclusion_json

    found = call.workspace.room.exclusions()
    call.answer({"exclusions": list(map(exclusion_json, found))}, _exclusion_lines(found))


def _exclusion_lines(found: Sequence[Exclusion]) -> Lines:
    from inspector.present.room import exclusion_state

    if not found:
        yield "Nothing is left out of memory."
        yield from hint("`exclude DIR`, `exclude --automations` or `exclude --provider NAME` leaves something out.")
    for each in found:
        yield line((each.id, "cyan"), "  ", (each.target.label, "bold"))
        yield indent(exclusion_state(each))
        yield from (indent(f"{thread.id}  {shorten(thread.title, 60)}", 4) for thread in each.new[:_MOST_THREADS])
        undos = ", ".join(f"`undo {made.id}`" for made in reversed(each.decisions))
        offer = f"`exclude --new {each.id}` excludes what is new. " if each.new else ""
        yield indent(text(f"{offer}To lift it: {undos}.", "dim"))
