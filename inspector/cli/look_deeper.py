"""The commands that show a memory's past, its reach and strength, and the health of the whole."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.cli.app import Call
from inspector.cli.judge import judge
from inspector.codex.in_force import InForce, in_force
from inspector.extension import terminal
from inspector.extension.commands import PATH
from inspector.extension.terminal import Lines, hint, indent, line, shorten, table, text, titled
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE
from inspector.model.health import Briefing, Check, Fate, State, headline
from inspector.model.history import Change, Diff, Lineage, Passage, Relation, Version
from inspector.model.usage import Counted, Exposure, InPlay, PushBack, Strength, Use
from inspector.present import serialise
from inspector.present.cards import Excerpt
from inspector.present.settings import in_force_json
from inspector.present.wording import (
    CITATION_CAVEAT,
    Judgement,
    commas,
    instruction,
    judgements,
    strength_sentence,
    version_changes,
)
from inspector.text.paths import project_name
from inspector.text.wording import count, day, dotted

if TYPE_CHECKING:
    from rich.text import Text

section = click.Group(commands=[judge])

_MOST_LISTED = 5
_NO_CLAIMS = "The summary has no profile, preferences or tips."
_CHANGES = {Change.ADDED: "green", Change.DROPPED: "red", Change.WIDENED: "bold yellow", Change.RETURNED: "bold yellow"}
_STATES = {State.PROBLEM: "bold red", State.WAITING: "bold yellow", State.OK: "green", State.SKIPPED: "dim"}
_quick_option = click.option("--quick", is_flag=True, help="Count only over the conversations that are indexed.")


@section.command()
@click.argument("entry_id", metavar="[ID]", required=False)
@click.option("--diff", nargs=2, type=int, metavar="OLD NEW", help="Show a word diff between two versions.")
@click.option("--show", "number", type=int, metavar="VERSION", help="Print a file as it stood then.")
@click.option("--file", type=click.Choice([SUMMARY_FILE, HANDBOOK_FILE]), default=SUMMARY_FILE, help="For --show.")
@click.pass_obj
def history(call: Call, entry_id: str | None, diff: tuple[int, int] | None, number: int | None, file: str) -> None:
    """Show how the memory, or one entry, came to be.

    Saves the present version, and recovers older ones from conversations and git. ID may be from any version.
    """
    if sum(choice is not None for choice in (entry_id, diff, number)) > 1:
        raise click.UsageError("Give only one of ID, --diff and --show.")
    past = call.workspace.history
    with terminal.progress() as progress:
        problems = past.backfill(progress)
    versions = past.versions()
    fields = {
        "versions": [serialise.version_json(each) | {"files": each.files} for each in versions],
        "problems": [serialise.problem_json(problem) for problem in problems],
    }
    if entry_id is not None:
        lineage = past.lineage(entry_id)
        call.answer(fields | serialise.lineage_json(lineage), _lineage_lines(lineage))
    elif diff is not None:
        found = past.diff(*diff)
        call.answer(fields | serialise.diff_json(found), _diff_lines(found))
    elif number is not None:
        content = past.text(number, file)
        call.answer({**fields, "text": content}, [content.rstrip("\n")])
    else:
        none = ["There is no history yet: this store has neither a summary nor a MEMORY.md."]
        call.answer(fields, _version_lines(versions) if versions else none)
    for problem in () if call.json else problems[:_MOST_LISTED]:
        call.tell(f"{problem.file}: {problem.message}")


def _version_lines(versions: Sequence[Version]) -> Lines:
    rows = [(str(each.number), day(each.time), each.source.label, version_changes(each)) for each in versions]
    yield table(("Version", "Date", "Source", "Changes"), rows)
    last = len(versions)
    more = f"`history --diff {last - 1} {last}` shows the latest changes." if last > 1 else "Each change adds one."
    yield from hint(f"{count(last, 'version')}. {more}")


def _lineage_lines(lineage: Lineage) -> Lines:
    texts = {wording.key: wording.text for wording in lineage.wordings}
    spans = {wording.text: wording.spans for wording in lineage.wordings}
    rows = [(day(step.time), _change(step.change), text(step.text, spans=spans[step.text])) for step in lineage.steps]
    yield table(("Date", "Change", "Text"), rows)
    if lineage.subject.version is None:
        yield from ("", f"Versions are kept of {SUMMARY_FILE} and {HANDBOOK_FILE} only.")
    main_line, related = {step.text for step in lineage.steps}, []
    for link in lineage.links:
        old, new = texts[link.old], texts[link.new]
        if not {old, new} <= main_line:
            took_over = link.relation is Relation.TOOK_OVER
            first, how, second = (new, "took over from", old) if took_over else (old, "contributed to", new)
            related += [text(first), indent(line((how, "cyan"), " ", second))]
    yield from titled("Related wordings", related)


def _diff_lines(diff: Diff) -> Lines:
    old, new = (f"{each.number} ({day(each.time)})" for each in (diff.old, diff.new))
    counts = f"{count(len(diff.differences), 'change')}, {count(diff.unchanged, 'entry', 'entries')} unchanged"
    yield text(f"From version {old} to {new}: {counts}", "bold")
    yield from diff.notices
    place = None
    for each in diff.differences:
        if place != (place := terminal.symbols(dotted(each.file, each.section))):
            yield from ("", text(place, "bold"))
        yield line(_change(each.change), "  ", ((each.new or each.old)[0].entry, "dim"))
        yield from (indent(_word_diff("-", side, "[-{}-]", "red")) for side in each.old)
        yield from (indent(_word_diff("+", side, "{{+{}+}}", "green")) for side in each.new)


def _word_diff(sign: str, side: Passage, brackets: str, style: str) -> Text:
    """The changed words stand in brackets, as in `git diff --word-diff`, so that they show without colour."""
    if side.spans == ((0, len(side.text)),):
        return text(f"{sign} {side.text}", style)
    pieces = Excerpt(side.text, side.spans).pieces()
    return line((f"{sign} ", style), *((brackets.format(words), style) if new else words for words, new in pieces))


def _change(change: Change) -> Text:
    return text(change, _CHANGES.get(change, "cyan"))


@section.command()
@click.argument("entry_id", metavar="[ID]", required=False)
@click.option("--thread", metavar="ID", help="Show the memories that were in play in this thread.")
@_quick_option
@click.pass_obj
def exposure(call: Call, entry_id: str | None, thread: str | None, quick: bool) -> None:
    """Show which tasks an entry reached, and how that went.

    Sent, opened and cited are counted apart. Without an ID it gives the counts for the summary's entries.
    """
    if entry_id is not None and thread is not None:
        raise click.UsageError("Give an entry's ID or --thread, not both.")
    usage = call.workspace.usage
    if thread is not None:
        in_play = usage.in_play(thread)
        call.answer(serialise.in_play_json(in_play), _in_play_lines(in_play))
        return
    if not quick:
        with terminal.progress() as progress:
            usage.update(progress)
    counted = usage.counted()
    if entry_id is not None:
        one = usage.exposure(entry_id)
        call.answer(serialise.counted_json(counted) | serialise.exposure_json(one), _exposure_lines(one))
    else:
        found = list(usage.exposures(usage.claims(SUMMARY_FILE)).values())
        rows = [{"entry": each.entry, "text": each.text, **serialise.exposure_counts(each)} for each in found]
        call.answer(serialise.counted_json(counted) | {"entries": rows}, _count_lines(found, counted))


def _count_lines(found: Sequence[Exposure], counted: Counted) -> Lines:
    rows = [
        (each.entry, *(f"{number:,}" for number in serialise.exposure_counts(each).values()), shorten(each.text, 110))
        for each in found
    ]
    yield table(("Id", "Sent", "Outside", "Opened", "Cited", "Push-backs", "Entry"), rows) if rows else _NO_CLAIMS
    yield from hint(f"{counted} {CITATION_CAVEAT}")


def _exposure_lines(one: Exposure) -> Lines:
    yield text(one.text, "bold")
    yield from _use_lines(f"Sent to {count(len(one.sent), 'task')}", one.sent)
    if one.outside:
        projects = commas(*map(project_name, one.projects))
        yield from _use_lines(f"Sent to {count(len(one.outside), 'task')} outside {projects}", one.outside)
    yield from _use_lines(f"Opened by the agent in {count(len(one.opened), 'task')}", one.opened)
    yield from _use_lines(f"Cited by the agent in {count(len(one.cited), 'task')}", one.cited)
    if one.push_backs:
        yield from _use_lines(f"You pushed back {count(len(one.push_backs), 'time')}", one.push_backs)
    if fix := one.fix:
        sides = (("Before", fix.before), ("After", fix.after))
        rows = [(name, *(f"{number:,}" for number in astuple(period))) for name, period in sides]
        headers = ("", "Tasks", "Sent", "Opened", "Cited", "Push-backs")
        yield from titled(f"Before and after the fix of {day(fix.time)}", [table(headers, rows)])
    yield from hint(f"{one.counted} {CITATION_CAVEAT}")


def _use_lines(title: str, events: Sequence[Use | PushBack]) -> Lines:
    rows = []
    for event in events[:_MOST_LISTED]:
        words = event.text if isinstance(event, PushBack) else event.title
        rows.append((day(event.time), text(event.thread_id, "dim"), project_name(event.project or ""), shorten(words)))
    yield from ("", text(title, "bold"))
    if rows:
        yield indent(table(("", "", "", ""), rows))
    if len(events) > len(rows):
        yield indent(text(f"and {len(events) - len(rows):,} earlier", "dim"))


def _in_play_lines(in_play: InPlay) -> Lines:
    rows = []
    for each in in_play.memories:
        ways = {"sent": each.sent, "opened": each.opened, "cited": each.cited, "pushed back": bool(each.push_backs)}
        rows.append((each.entry or "(gone)", commas(*(way for way in ways if ways[way])), shorten(each.text)))
    yield table(("Id today", "How", "Text then"), rows) if rows else "No memory was in play."
    yield from (text(notice, "dim") for notice in in_play.notices)
    if any(each.cited for each in in_play.memories):
        yield text(CITATION_CAVEAT, "dim")


@section.command()
@click.argument("entry_ids", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help=f"Score {HANDBOOK_FILE} too.")
@_quick_option
@click.pass_obj
def strength(call: Call, entry_ids: tuple[str, ...], everything: bool, quick: bool) -> None:
    """Score entries from 0 to 1, and explain each score.

    Without an ID it ranks the summary's entries. Its suggestions change nothing.
    """
    usage, files = call.workspace.usage, (SUMMARY_FILE, HANDBOOK_FILE) if everything else (SUMMARY_FILE,)
    entries = [*map(call.workspace.entry, entry_ids)] or [entry for file in files for entry in usage.claims(file)]
    with terminal.progress() as progress:
        if not quick:
            usage.update(progress)
        audit = call.workspace.audit(progress)
        found = usage.strengths(entries, progress, audit)
    texts, counted = {entry.id: entry.text for entry in entries}, usage.counted()
    rows = [serialise.strength_json(each) | {"text": texts[each.entry]} for each in found]
    lines = _strength_lines(found, texts, judgements(audit), counted, explain=bool(entry_ids))
    call.answer({"strengths": rows, **serialise.counted_json(counted)}, lines)


def _strength_lines(
    found: Sequence[Strength],
    texts: Mapping[str, str],
    verdicts: Mapping[str, Judgement],
    counted: Counted,
    *,
    explain: bool,
) -> Lines:
    if not found:
        yield _NO_CLAIMS
    elif explain:
        for each in found:
            yield from (text(texts[each.entry], "bold"), f"Verdict: {verdicts[each.entry].words}")
            yield f"Strength {strength_sentence(each)}"
            yield from (*map(indent, each.reasons), "")
    else:
        rows = [
            (
                each.entry,
                f"{each.score:.2f}",
                verdicts[each.entry].words,
                each.suggestion or "",
                instruction(texts[each.entry]),
            )
            for each in found
        ]
        yield table(("Id", "Score", "Verdict", "Suggestion", "Entry"), rows)
        yield from hint("`strength ID` explains a score. `move` and `demote` act on a suggestion.")
    yield text(str(counted), "dim")


@section.command()
@click.option("--thread", metavar="ID", help="Say why this thread was or was not remembered.")
@click.option("--recent", type=click.IntRange(min=1), metavar="N", help="Say the same of the N newest threads.")
@click.pass_obj
def health(call: Call, thread: str | None, recent: int | None) -> None:
    """Find out why Codex did not remember something.

    Checks the settings, the store, the summary and Codex's background jobs, and says what to do.
    """
    if thread is not None and recent:
        raise click.UsageError("Give --thread or --recent, not both.")
    doctor = call.workspace.health
    fates = [doctor.thread(thread)] if thread is not None else doctor.threads(recent) if recent else None
    checks = doctor.checks()
    fields = {"checks": [serialise.check_json(check) for check in checks]}
    if fates is None:
        call.answer(fields, _check_lines(checks))
    else:
        call.answer(fields | {"threads": [serialise.fate_json(fate) for fate in fates]}, _fate_lines(fates, checks))


def _check_lines(checks: Sequence[Check]) -> Lines:
    yield from (text(headline(checks), "bold"), "")
    for check in (each for each in checks if not each.ok):
        yield line((check.state.capitalize(), _STATES[check.state]), ": ", (check.title, "bold"))
        yield from map(indent, (check.message, *(f"- {detail}" for detail in check.details)))
        if check.advice:
            yield indent(line(("What to do: ", "bold"), check.advice))
        yield ""
    rows = [(text(each.state, _STATES[each.state]), each.title, each.message) for each in checks if each.ok]
    yield table(("", "", ""), rows)


def _fate_lines(fates: Sequence[Fate], checks: Sequence[Check]) -> Lines:
    for fate in fates:
        title = shorten(fate.thread.title, 60)
        yield line((f"{fate.outcome.label}: ", "bold"), title and f"{title}  ", (fate.thread.id, "dim"))
        yield from (indent(f"{fate.message} {fate.advice}"), "")
    if not fates:
        yield "This home has no threads."
    if any(check.state is State.PROBLEM for check in checks):
        yield f"{headline(checks)} Run `health` alone to see more."


@section.command()
@click.option("--project", type=PATH, metavar="DIR", help="The folder that the task starts in.")
@click.pass_obj
def sees(call: Call, project: Path | None) -> None:
    """Show the memory and instructions that the next task gets.

    This is the summary exactly as Codex injects it, the part that its size limit cuts out, the AGENTS.md files
    and developer instructions that apply, and the settings behind them. Without --project only what every task gets
    is listed.
    """
    briefing = call.workspace.health.sees(project)
    settings = in_force(call.workspace.home, briefing.project)
    fields = serialise.briefing_json(briefing) | serialise.agents_files_json(briefing) | in_force_json(settings)
    call.answer(fields, _briefing_lines(briefing, settings))


def _briefing_lines(briefing: Briefing, settings: InForce) -> Lines:
    summary = briefing.summary
    yield line(("Memory summary", "bold"), "  ", (summary.budget, "dim"))
    if summary.withheld:
        yield summary.withheld
    else:
        yield from ("", line(summary.head, (summary.marker, "reverse"), summary.tail))
    if summary.cut_lines and not summary.withheld:
        yield from ("", text("Cut out, and never sent: lines {} to {}".format(*summary.cut_lines), "bold"))
        yield from ("", summary.cut)
    if briefing.rules:
        yield from ("", text("Delivered by the guard, in this project alone", "bold"), "", briefing.rules)
    for file in briefing.agents_files:
        yield from ("", line((str(file.path), "bold"), "  ", (file.note or f"{file.size:,} bytes", "dim")))
        yield from ("", file.text.rstrip()) if file.text else ()
    if not briefing.agents_files:
        yield from ("", "No AGENTS.md applies." if briefing.project else "There is no global AGENTS.md.")
    for layer in (each for each in settings.files if each.instructions):
        yield from ("", line(("Developer instructions", "bold"), "  ", (str(layer.path), "dim")))
        yield from ("", layer.instructions.rstrip())
    for layer in settings.files:
        yield from ("", line((f"{layer.origin.capitalize()} settings", "bold"), "  ", (str(layer.path), "dim")))
        yield from map(indent, layer.settings)
    if settings.note:
        yield from ("", settings.note)
    if briefing.project is None:
        yield from hint("Add --project DIR to see a project's AGENTS.md files.")
