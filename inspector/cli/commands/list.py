from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.model import Entry, Kind, Layer, Marks
from inspector.present.serialise import decision_json, entry_json, problem_json
from inspector.text.context import in_one_line
from inspector.text.paths import project_name, same_project
from inspector.text.wording import count
from inspector.workspace import Workspace


@click.command("list")
@click.option("--layer", type=click.Choice([layer.value for layer in Layer]), help="Only this layer.")
@click.option(
    "--kind",
    type=click.Choice([kind.value for kind in Kind]),
    metavar="KIND",
    help=f"Only this kind: {', '.join(Kind)}.",
)
@click.option("--project", metavar="NAME", help="Only what is filed under this project, by name or folder.")
@click.option("--flagged", is_flag=True, help="Only what you flagged.")
@click.option("--all", "unfold", is_flag=True, help="Show every file, not only the summary and the notes.")
@click.pass_obj
def command(
    call: Invocation[Workspace], layer: str | None, kind: str | None, project: str | None, flagged: bool, unfold: bool
) -> None:
    """List the memories, with their ids.

    With no filter it shows the summary, which Codex sends to every task, the notes, and whatever you marked. With
    --json it lists every entry. Any unique start of an id is accepted wherever an id is asked for.
    """
    workspace, book = call.workspace, call.workspace.marks
    marks, gone = book.current(), book.gone()
    entries = [
        entry
        for entry in workspace.entries()
        if layer in (None, entry.layer)
        and kind in (None, entry.kind)
        and (project is None or any(_is_project(folder, project) for folder in entry.projects))
        and (not flagged or marks.get(entry.id, Marks()).flagged)
    ]
    filtered = bool(layer or kind or project or flagged)

    def show() -> None:
        first = [entry for entry in entries if entry.is_sent or entry.layer is Layer.NOTES or entry.id in marks]
        shown = entries if unfold or filtered or not first else first
        terminal.show(*(terminal.text(notice, "dim") for notice in workspace.notices()))
        _show_entries(shown, marks)
        if not entries:
            terminal.show("No entry fits those filters." if filtered else "This store holds no memories.")
        elif len(shown) < len(entries):
            rest = count(len(entries) - len(shown), "more entry", "more entries")
            terminal.show("", terminal.text(f"{rest} in other files: add --all, or --layer.", "dim"))
        if gone and not filtered:
            terminal.heading("Flags and notes whose memory has gone")
            rows = [(each.detail.get("note", "flagged"), terminal.shorten(each.text)) for each in gone]
            terminal.show(terminal.indent(terminal.table(("", ""), rows, wrap=(0, 1))))
        for problem in workspace.store.problems:
            call.tell(f"{problem.file}: {problem.message}")

    call.emit(
        {
            "entries": [entry_json(entry, marks.get(entry.id)) for entry in entries],
            "gone": [decision_json(decision) for decision in gone],
            "problems": [problem_json(problem) for problem in workspace.store.problems],
        },
        show,
    )


def _is_project(folder: str, wanted: str) -> bool:
    return project_name(folder).casefold() == wanted.casefold() or same_project(folder, wanted)


def _show_entries(entries: Sequence[Entry], marks: Mapping[str, Marks]) -> None:
    """One line for each entry, and a whole one in a pipe, so that grep works."""
    room, lines = terminal.width() - 30 if terminal.is_screen() else 2000, []
    for file, group in groupby(entries, key=lambda entry: entry.file):
        lines += [terminal.text(""), terminal.text(file, "bold")]
        for entry in group:
            mark = marks.get(entry.id, Marks())
            states = "".join(word for word, on in (("[flagged] ", mark.flagged), ("[kept] ", mark.kept)) if on)
            words = terminal.shorten(in_one_line(entry), max(room - len(states), 30))
            kind = (f"  {entry.kind:<10}  ", "dim")
            lines.append(terminal.line("  ", (entry.id, "cyan"), kind, (states, "yellow"), words))
            lines += [terminal.line(" " * (len(entry.id) + 4), ("note        ", "dim"), note) for note in mark.notes]
    if lines:
        terminal.show(terminal.text("\n").join(lines))
