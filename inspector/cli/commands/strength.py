"""`strength`: how well each entry is holding up."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE
from inspector.model.usage import Strength

if TYPE_CHECKING:
    from inspector.workspace import Workspace


@click.command()
@click.argument("entry_ids", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help=f"Score {HANDBOOK_FILE} too.")
@click.option("--quick", is_flag=True, help="Count over the conversations that are indexed, without waiting for more.")
@click.pass_obj
def command(call: Invocation[Workspace], entry_ids: tuple[str, ...], everything: bool, quick: bool) -> None:
    """Score entries from 0 to 1, and explain each score.

    Without an ID it ranks the summary's entries. Its suggestions change nothing.
    """
    workspace = call.workspace
    usage = workspace.usage
    files = (SUMMARY_FILE, HANDBOOK_FILE) if everything else (SUMMARY_FILE,)
    entries = [*map(workspace.entry, entry_ids)] or [entry for file in files for entry in usage.claims(file)]
    with terminal.progress() as report:
        if not quick:
            usage.update(report)
        found = usage.strengths(entries, report)
    texts, counted = {entry.id: entry.text for entry in entries}, usage.counted()
    rows = [
        {
            "entry": each.entry,
            "text": texts[each.entry],
            "score": each.score,
            "suggestion": each.suggestion,
            "reasons": each.reasons,
        }
        for each in found
    ]

    def show() -> None:
        (_explain if entry_ids else _rank)(found, texts)
        terminal.show(terminal.text(str(counted), "dim"))

    call.emit({"strengths": rows, "indexed": counted.indexed, "threads": counted.total}, show)


def _rank(found: list[Strength], texts: dict[str, str]) -> None:
    if not found:
        terminal.show("The summary has no profile, preferences or tips.")
        return
    rows = [
        (each.entry, f"{each.score:.2f}", each.suggestion or "", terminal.shorten(texts[each.entry])) for each in found
    ]
    terminal.show(terminal.table(("Id", "Score", "Suggestion", "Entry"), rows), "")
    terminal.show(terminal.text("`strength ID` explains a score. `move` and `demote` act on a suggestion.", "dim"))


def _explain(found: list[Strength], texts: dict[str, str]) -> None:
    for each in found:
        advice = f": {each.suggestion.label}" if each.suggestion else ""
        terminal.show(terminal.text(texts[each.entry], "bold"), f"Strength {each.score:.2f}{advice}")
        terminal.show(*map(terminal.indent, each.reasons), "")
