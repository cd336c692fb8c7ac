"""`history`: the saved versions, what changed between two of them, and one entry's lineage."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE
from inspector.model.history import Change, Diff, Lineage, Passage, Relation, Version
from inspector.present.serialise import moment, problem_json
from inspector.text.wording import count, day, dotted

if TYPE_CHECKING:
    from rich.text import Text

    from inspector.workspace import Workspace

_STYLES = {Change.ADDED: "green", Change.DROPPED: "red", Change.WIDENED: "bold yellow", Change.RETURNED: "bold yellow"}


@click.command()
@click.argument("entry_id", metavar="[ID]", required=False)
@click.option("--diff", nargs=2, type=int, metavar="OLD NEW", help="Show a word diff between two versions.")
@click.option("--show", "number", type=int, metavar="VERSION", help="Print a file as it stood in a version.")
@click.option(
    "--file", type=click.Choice([SUMMARY_FILE, HANDBOOK_FILE]), default=SUMMARY_FILE, help="The file for --show."
)
@click.pass_obj
def command(
    call: Invocation[Workspace], entry_id: str | None, diff: tuple[int, int] | None, number: int | None, file: str
) -> None:
    """Show how the memory, or one entry, came to be.

    Saves the present version, and recovers older ones from conversations and git. ID may be the id that an entry
    had in any version.
    """
    if sum(choice is not None for choice in (entry_id, diff, number)) > 1:
        raise click.UsageError("Give only one of ID, --diff and --show.")
    history = call.workspace.history
    with terminal.progress() as report:
        problems = history.backfill(report)
    versions = history.versions()
    fields: dict[str, Any] = {"versions": [*map(_version_json, versions)], "problems": [*map(problem_json, problems)]}
    if entry_id is not None:
        lineage = history.lineage(entry_id)
        call.emit(fields | _lineage_json(lineage), lambda: _show_lineage(lineage))
    elif diff is not None:
        found = history.diff(*diff)
        call.emit(fields | _diff_json(found), lambda: _show_diff(found))
    elif number is not None:
        text = history.text(number, file)
        call.emit(fields | {"text": text}, lambda: terminal.show(text.rstrip("\n")))
    else:
        call.emit(fields, lambda: _show_versions(versions))
    for problem in problems[:5] if not call.json else ():
        terminal.show(f"{problem.file}: {problem.message}", err=True)


def _version_json(version: Version) -> dict[str, Any]:
    return {
        "number": version.number,
        "time": moment(version.time),
        "source": version.source,
        "partial": version.partial,
        "files": version.files,
        "changes": version.changes,
    }


def _lineage_json(lineage: Lineage) -> dict[str, Any]:
    texts = {wording.key: wording.text for wording in lineage.wordings}
    return {
        "steps": [{"time": moment(step.time), "change": step.change, "text": step.text} for step in lineage.steps],
        "links": [
            {"old": texts[link.old], "new": texts[link.new], "change": link.change, "relation": link.relation}
            for link in lineage.links
        ],
    }


def _diff_json(diff: Diff) -> dict[str, Any]:
    def side(passages: Sequence[Passage]) -> list[dict[str, Any]]:
        return [{"entry": each.entry, "text": each.text, "spans": each.spans} for each in passages]

    return {
        "differences": [
            {"file": each.file, "change": each.change, "old": side(each.old), "new": side(each.new)}
            for each in diff.differences
        ],
        "notices": diff.notices,
    }


def _show_versions(versions: Sequence[Version]) -> None:
    if not versions:
        terminal.show("There is no history yet: this store has neither a summary nor a MEMORY.md.")
        return
    rows = [
        (str(each.number), day(each.time), each.source.label + ", cut" * each.partial, each.headline)
        for each in versions
    ]
    terminal.show(terminal.table(("Version", "Date", "Source", "Changes"), rows), "")
    last = len(versions)
    hint = f"`history --diff {last - 1} {last}` shows the latest changes." if last > 1 else "Each change adds one."
    terminal.show(terminal.text(f"{count(last, 'version')}. {hint}", "dim"))


def _show_lineage(lineage: Lineage) -> None:
    from inspector.history.diff import word_diff

    rows, before = [], None
    for step in lineage.steps:
        spans = word_diff(before, step.text)[1] if before else ()
        rows.append((day(step.time), _change(step.change), terminal.text(step.text, spans=spans)))
        before = step.text
    terminal.show(terminal.table(("Date", "Change", "Text"), rows))
    if lineage.subject.version is None:
        terminal.show("", f"Versions are kept of {SUMMARY_FILE} and {HANDBOOK_FILE} only.")
    texts = {wording.key: wording.text for wording in lineage.wordings}
    line = {step.text for step in lineage.steps}
    others = [link for link in lineage.links if not {texts[link.old], texts[link.new]} <= line]
    if others:
        terminal.heading("Related wordings")
    for link in others:
        how = "took over from" if link.relation is Relation.TOOK_OVER else "contributed to"
        first, second = (link.new, link.old) if link.relation is Relation.TOOK_OVER else (link.old, link.new)
        terminal.show(
            terminal.indent(texts[first]), terminal.indent(terminal.line((how, "cyan"), " ", texts[second]), 4)
        )


def _show_diff(diff: Diff) -> None:
    old, new = (f"{each.number} ({day(each.time)})" for each in (diff.old, diff.new))
    counts = f"{count(len(diff.differences), 'change')}, {count(diff.unchanged, 'entry', 'entries')} unchanged"
    terminal.show(terminal.text(f"From version {old} to {new}: {counts}", "bold"), *diff.notices)
    place = None
    for each in diff.differences:
        if place != (place := terminal.symbols(dotted(each.file, each.section))):
            terminal.heading(place)
        removed = [_passage("-", passage, "[-", "-]", "red") for passage in each.old]
        inserted = [_passage("+", passage, "{+", "+}", "green") for passage in each.new]
        terminal.show(terminal.line(_change(each.change), "  ", ((each.new or each.old)[0].entry, "dim")))
        terminal.show(*map(terminal.indent, removed + inserted))


def _passage(sign: str, passage: Passage, opening: str, closing: str, style: str) -> Text:
    """The changed words stand in brackets, as in `git diff --word-diff`, so that they show without colour."""
    if passage.spans == ((0, len(passage.text)),):
        return terminal.text(f"{sign} {passage.text}", style)
    parts: list[str | tuple[str, str]] = [(f"{sign} ", style)]
    reached = 0
    for start, end in passage.spans:
        parts += [passage.text[reached:start], (f"{opening}{passage.text[start:end]}{closing}", style)]
        reached = end
    return terminal.line(*parts, passage.text[reached:])


def _change(change: Change) -> Text:
    return terminal.text(change, _STYLES.get(change, "cyan"))
