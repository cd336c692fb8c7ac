"""`sees`: the text that the next task gets."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.model.health import AgentsFile, Briefing, SentSummary

if TYPE_CHECKING:
    from inspector.workspace import Workspace


@click.command()
@click.option("--project", type=click.Path(path_type=Path), metavar="DIR", help="The folder that the task starts in.")
@click.pass_obj
def command(call: Invocation[Workspace], project: Path | None) -> None:
    """Show the memory and instructions that the next task gets.

    This is the summary exactly as Codex injects it, the part that its size limit cuts out, and the AGENTS.md files
    that apply. Without --project only the global AGENTS.md is listed.
    """
    briefing = call.workspace.health.sees(project)
    call.emit(_fields(briefing), lambda: _show(briefing))


def _fields(briefing: Briefing) -> dict[str, Any]:
    summary = briefing.summary
    return {
        "project": str(briefing.project) if briefing.project else None,
        "summary": summary.text,
        "withheld": summary.withheld,
        "bytes": summary.size,
        "limit": summary.limit,
        "cut": summary.cut,
        "instructions": briefing.instructions,
        "agents_files": [
            {"path": str(file.path), "global": file.is_global, "sent": bool(file.text), "note": file.note}
            for file in briefing.agents_files
        ],
    }


def _show(briefing: Briefing) -> None:
    _show_summary(briefing.summary)
    for file in briefing.agents_files:
        _show_file(file)
    if not briefing.agents_files:
        terminal.show("", "No AGENTS.md applies." if briefing.project else "There is no global AGENTS.md.")
    if briefing.project is None:
        terminal.show("", terminal.text("Add --project DIR to see a project's AGENTS.md files.", "dim"))


def _show_summary(summary: SentSummary) -> None:
    terminal.show(terminal.line(("Memory summary", "bold"), "  ", (summary.budget, "dim")))
    if summary.withheld:
        terminal.show(summary.withheld)
        return
    terminal.show("", terminal.line(summary.head, (summary.marker, "reverse"), summary.tail))
    if summary.cut_lines:
        terminal.heading("Cut out, and never sent: lines {} to {}".format(*summary.cut_lines))
        terminal.show("", summary.cut)


def _show_file(file: AgentsFile) -> None:
    terminal.show("", terminal.line((str(file.path), "bold"), "  ", (file.note or f"{file.size:,} bytes", "dim")))
    if file.text:
        terminal.show("", file.text.rstrip())
