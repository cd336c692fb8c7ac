"""`exposure`: the tasks that an entry reached, or the entries that reached a task."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.model import SUMMARY_FILE
from inspector.model.usage import Counted, Exposure, InPlay, PushBack, Use
from inspector.present.serialise import moment
from inspector.text.paths import project_name
from inspector.text.wording import count, day

if TYPE_CHECKING:
    from inspector.workspace import Workspace

_LISTED = 5
_CAVEAT = "A citation is the model's own report, not proof."


@click.command()
@click.argument("entry_id", metavar="[ID]", required=False)
@click.option("--thread", metavar="ID", help="Show the memories that were in play in this thread instead.")
@click.option("--quick", is_flag=True, help="Count over the conversations that are indexed, without waiting for more.")
@click.pass_obj
def command(call: Invocation[Workspace], entry_id: str | None, thread: str | None, quick: bool) -> None:
    """Show which tasks an entry reached, and how that went.

    Sent, opened and cited are counted apart. Without an ID it gives the counts for the summary's entries.
    """
    if entry_id is not None and thread is not None:
        raise click.UsageError("Give an entry's ID or --thread, not both.")
    usage = call.workspace.usage
    if thread is not None:
        in_play = usage.in_play(thread)
        call.emit(_in_play_json(in_play), lambda: _show_in_play(in_play))
        return
    if not quick:
        with terminal.progress() as report:
            usage.update(report)
    counted = usage.counted()
    fields = {"indexed": counted.indexed, "threads": counted.total}
    if entry_id is not None:
        one = usage.exposure(entry_id)
        call.emit(fields | _exposure_json(one), lambda: _show_exposure(one))
    else:
        found = list(usage.exposures(usage.claims(SUMMARY_FILE)).values())
        rows = [{"entry": each.entry, "text": each.text, **_counts(each)} for each in found]
        call.emit({**fields, "entries": rows}, lambda: _show_counts(found, counted))


def _counts(exposure: Exposure) -> dict[str, int]:
    return {name: len(getattr(exposure, name)) for name in ("sent", "outside", "opened", "cited", "push_backs")}


def _event_json(event: Use | PushBack) -> dict[str, Any]:
    fields = {"thread_id": event.thread_id, "turn": event.turn, "time": moment(event.time), "project": event.project}
    return fields | ({"text": event.text} if isinstance(event, PushBack) else {})


def _exposure_json(exposure: Exposure) -> dict[str, Any]:
    events = {name: [*map(_event_json, getattr(exposure, name))] for name in _counts(exposure)}
    fix = exposure.fix and asdict(exposure.fix) | {"time": moment(exposure.fix.time)}
    return {"entry": exposure.entry, "text": exposure.text, "projects": exposure.projects, **events, "fix": fix}


def _in_play_json(in_play: InPlay) -> dict[str, Any]:
    memories = [asdict(each) | {"push_backs": [*map(_event_json, each.push_backs)]} for each in in_play.memories]
    return {"thread_id": in_play.thread_id, "memories": memories, "notices": in_play.notices}


def _show_counts(found: Sequence[Exposure], counted: Counted) -> None:
    rows = [
        (each.entry, *(f"{number:,}" for number in _counts(each).values()), terminal.shorten(each.text, 110))
        for each in found
    ]
    headers = ("Id", "Sent", "Outside", "Opened", "Cited", "Push-backs", "Entry")
    terminal.show(terminal.table(headers, rows) if rows else "The summary has no profile, preferences or tips.")
    terminal.show("", terminal.text(f"{counted} {_CAVEAT}", "dim"))


def _show_exposure(exposure: Exposure) -> None:
    terminal.show(terminal.text(exposure.text, "bold"))
    _show_uses(f"Sent to {count(len(exposure.sent), 'task')}", exposure.sent)
    if exposure.outside:
        home = ", ".join(map(project_name, exposure.projects))
        _show_uses(f"Sent to {count(len(exposure.outside), 'task')} outside {home}", exposure.outside)
    _show_uses(f"Opened by the agent in {count(len(exposure.opened), 'task')}", exposure.opened)
    _show_uses(f"Cited by the agent in {count(len(exposure.cited), 'task')}", exposure.cited)
    if exposure.push_backs:
        _show_uses(f"You pushed back {count(len(exposure.push_backs), 'time')}", exposure.push_backs)
    if fix := exposure.fix:
        terminal.heading(f"Before and after the fix of {day(fix.time)}")
        sides = (("Before", fix.before), ("After", fix.after))
        rows = [(name, *(f"{number:,}" for number in asdict(period).values())) for name, period in sides]
        terminal.show(terminal.indent(terminal.table(("", "Tasks", "Sent", "Opened", "Cited", "Push-backs"), rows)))
    terminal.show("", terminal.text(f"{exposure.counted} {_CAVEAT}", "dim"))


def _show_uses(title: str, events: Sequence[Use | PushBack]) -> None:
    terminal.heading(title)
    rows = [
        (
            day(event.time),
            terminal.text(event.thread_id, "dim"),
            project_name(event.project or ""),
            terminal.shorten(event.text if isinstance(event, PushBack) else event.title),
        )
        for event in events[:_LISTED]
    ]
    if rows:
        terminal.show(terminal.indent(terminal.table(("", "", "", ""), rows)))
    if len(events) > _LISTED:
        terminal.show(terminal.indent(terminal.text(f"and {len(events) - _LISTED:,} earlier", "dim")))


def _show_in_play(in_play: InPlay) -> None:
    rows = []
    for each in in_play.memories:
        ways = {"sent": each.sent, "opened": each.opened, "cited": each.cited, "pushed back": bool(each.push_backs)}
        rows.append((each.entry or "(gone)", ", ".join(way for way in ways if ways[way]), terminal.shorten(each.text)))
    terminal.show(terminal.table(("Id today", "How", "Text then"), rows) if rows else "No memory was in play.")
    for notice in (*in_play.notices, *[_CAVEAT] * any(each.cited for each in in_play.memories)):
        terminal.show(terminal.text(notice, "dim"))
