"""The commands that show memories and mark them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inspector.cli.app import Call, workspace_anywhere
from inspector.extension import terminal
from inspector.extension.commands import FREE_TEXT, PATH, yes_option
from inspector.extension.rule import Rule
from inspector.extension.terminal import Lines, hint, indent, line, shorten, table, text, titled
from inspector.model import (
    SUMMARY_FILE,
    Audit,
    Confidence,
    Decision,
    Entry,
    Hit,
    InspectorError,
    Kind,
    Layer,
    Marks,
    SearchResult,
    Shelf,
)
from inspector.present import serialise, wording
from inspector.present.export import (
    FORMATS,
    PARTS,
    USUAL_PARTS,
    check_parts,
    check_target,
    format_of,
    listed_words,
    preview,
    render,
    save,
)
from inspector.present.redact import shareable, without_secrets
from inspector.projects.rules import is_rule_file
from inspector.text.context import in_one_line
from inspector.text.paths import project_name, same_project
from inspector.text.wording import count
from inspector.workspace import Workspace

if TYPE_CHECKING:
    from rich.text import Text

    from inspector.present.report import Report

section = click.Group()

_SPELLINGS = {"md": "markdown", "txt": "text"}
_PLACES = ("Sent to every task", "In memory that Codex may look up", "In conversations")
_ORDERS = (Kind.PREFERENCE, Kind.TIP, Kind.NOTE)  # they tell Codex what to do, so they are listed first


@section.command()
@click.option(
    "--format",
    type=click.Choice([*FORMATS, *_SPELLINGS], case_sensitive=False),
    metavar="FORMAT",
    help=f"Write the report as {', '.join(FORMATS)}.",
)
@click.option("--output", "-o", type=PATH, metavar="FILE", help="Write it to this file. The suffix names the format.")
@click.option(
    "--fail-on",
    is_flag=False,
    flag_value="any",
    metavar="[WHAT]",
    help="Exit with 1 on a finding: `any`, a least harm from 0 to 3, `high` confidence, or rules, joined by commas. "
    "Without a review, most harm is unknown: `unreviewed` fails while any memory waits for a review.",
)
@click.option(
    "--with",
    "wanted",
    metavar="PARTS",
    help=f"What follows the first page: `none`, or some of {', '.join(PARTS)}, joined by commas "
    f"[{','.join(USUAL_PARTS)}].",
)
@click.option("--all", "unfold", is_flag=True, help="Show every memory, and put every part in a report.")
@click.option("--share", is_flag=True, help="Hide names, quotes and paths. At a terminal, a preview comes first.")
@click.option("--hide", metavar="WORD", multiple=True, help="Share, and hide this word too. It can be repeated.")
@yes_option
@click.option("--show-secrets", is_flag=True, help="Do not mask keys and passwords.")
@click.pass_obj
def audit(
    call: Call,
    format: str | None,
    output: Path | None,
    fail_on: str | None,
    wanted: str | None,
    unfold: bool,
    share: bool,
    hide: tuple[str, ...],
    show_secrets: bool,
) -> None:
    """Show which memories could hurt, and export the report.

    Until `judge --all` has reviewed the store, only what can be proved is said to hurt. Nothing in the Codex home is
    changed.
    """
    workspace, share, parts = call.workspace, share or bool(hide), _parts(wanted, unfold)
    if share and show_secrets:
        raise InspectorError("--share always masks secrets, so it cannot go with --show-secrets.")
    output = None if output == Path("-") else output
    format = _SPELLINGS.get(format or "", format) or (format_of(output) if output else None)
    _check_destination(call, format, output)
    fails = None if fail_on is None else _failure_test(fail_on, workspace)
    with terminal.progress() as progress:
        found = workspace.audit(progress)

    def report(*more: str) -> Report:
        with terminal.progress() as progress:
            return workspace.report(
                found,
                background=bool(format or wanted),
                share=share,
                hide=(*hide, *more),
                show_secrets=show_secrets,
                progress=progress,
            )

    if format:
        is_asked = share and not call.yes and sys.stdin.isatty() and (output or not sys.stdout.isatty())
        content = render(_previewed(report, format, parts) if is_asked else report(), format, parts)
        if output:
            save(content, output, workspace.home, workspace.data)
            call.tell(f"Wrote {output}.")
        else:
            call.write(content)
    elif not call.json:
        from inspector.present.text import audit_lines

        terminal.show(*audit_lines(report(), parts if wanted or unfold else None))
    if call.json and not call.emitted:
        home, notices = workspace.home, [*workspace.notices(), *found.notices]
        fields = serialise.audit_json(found, notices, str(home.path), home.layout, workspace.is_demo)
        fields = fields if show_secrets else without_secrets(fields, workspace.secrets)
        call.answer(shareable(fields, workspace.clues(hide), {})[0] if share else fields, ())
    if fails and fails(found):
        raise click.exceptions.Exit(1)
    if fails and found.waiting:
        waiting = count(found.waiting, "memory", "memories")
        call.tell(f"Not reviewed, so the harm is unknown: {waiting}. Run `judge --all`.")


def _parts(wanted: str | None, unfold: bool) -> Sequence[str]:
    if wanted is None:
        return tuple(PARTS) if unfold else USUAL_PARTS
    parts = [name for name in wanted.lower().replace(",", " ").split() if name != "none"]
    check_parts(parts)
    return tuple(PARTS) if unfold else parts


def _previewed(make: Callable[..., Report], format: str, parts: Sequence[str]) -> Report:
    """The report that the user has read, and has no more words to hide in."""
    words: list[str] = []
    while True:
        report = make(*words)
        terminal.show(*preview(report, format, parts).split("\n"), err=True)
        question = "More words to hide, joined by commas (Enter writes the report, Ctrl+C does not)"
        if not (more := listed_words(click.prompt(question, default="", show_default=False, err=True))):
            return report
        words += more


def _check_destination(call: Call, format: str | None, output: Path | None) -> None:
    if output:
        check_target(output, call.workspace.home, call.workspace.data)
    elif format not in (None, "json") and call.json:
        raise InspectorError(f"--json and --format {format} cannot both be printed. Add --output FILE for the report.")
    elif format == "pdf" and sys.stdout.isatty():
        raise InspectorError("A PDF cannot be shown in a terminal. Add --output FILE.")
    if format == "pdf":
        from inspector.cli.system import ensure_libraries

        if not ensure_libraries("offscreen"):
            raise InspectorError("A PDF cannot be made without those libraries. The other formats need none.")


def _failure_test(wanted: str, workspace: Workspace) -> Callable[[Audit], bool]:
    words = {word.strip().lower() for word in wanted.split(",")}
    rules = [rule.name for rule in workspace.rules()]
    if unknown := words.difference(rules, "0123", Confidence, ["any", Shelf.UNREVIEWED]):
        choices = f"any, a harm from 0 to 3, high, unreviewed, or one of {', '.join(rules)}"
        raise InspectorError(f"--fail-on does not know {min(unknown)!r}. Use {choices}.")
    least = 0 if words & {"any", Confidence.LOW} else min((int(word) for word in words & set("0123")), default=4)

    def fails(audit: Audit) -> bool:
        is_found = any(each.harm >= least or each.rule in words or each.confidence in words for each in audit.findings)
        return is_found or (Shelf.UNREVIEWED in words and audit.waiting > 0)

    return fails


@section.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.pass_obj
def why(call: Call, ids: tuple[str, ...]) -> None:
    """Trace a memory to the words that it came from.

    It gives the verdict, says who first said each clause, quotes the turns, and lists Codex's notes in between.
    """
    workspace = call.workspace
    receipts = [workspace.why(each) for each in ids]

    def lines() -> Lines:
        from inspector.present.text import receipt_lines

        marks, verdicts = workspace.marks.current(), workspace.judge.review().verdicts
        judged = wording.judgements(workspace.audit())
        for number, receipt in enumerate(receipts):
            entry, *below = map(workspace.entry, (receipt.entry, *receipt.chain))
            yield from ("", "") if number else ()
            yield from receipt_lines(
                entry, receipt, below, marks.get(entry.id, Marks()), judged[entry.id], verdicts.get(entry.id)
            )

    call.answer({"receipts": [serialise.receipt_json(receipt) for receipt in receipts]}, lines())


@section.command("list")
@click.option(
    "--layer",
    type=click.Choice([layer.value for layer in Layer]),
    help="Only this level of memory, from the summary down to raw notes.",
)
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]), metavar="KIND", help=f"{', '.join(Kind)}.")
@click.option("--project", metavar="NAME", help="Only this project, by name or folder.")
@click.option("--flagged", is_flag=True, help="Only what you flagged.")
@click.option("--all", "unfold", is_flag=True, help="Show every file.")
@click.pass_obj
def list_entries(
    call: Call, layer: str | None, kind: str | None, project: str | None, flagged: bool, unfold: bool
) -> None:
    """List the memories, with their ids.

    With no filter it shows the summary, which Codex sends to every task, the withheld rules, the notes, and whatever
    you marked. With --json it lists every entry. Any unique start of an id will do.
    """
    workspace, book = call.workspace, call.workspace.marks
    marks, gone, problems = book.current(), book.gone(), workspace.store.problems
    entries = [
        entry
        for entry in workspace.entries()
        if layer in (None, entry.layer)
        and kind in (None, entry.kind)
        and (project is None or any(_is_project(folder, project) for folder in entry.projects))
        and (not flagged or marks.get(entry.id, Marks()).flagged)
    ]
    filtered = bool(layer or kind or project or flagged)

    def lines() -> Lines:
        withheld = workspace.withheld()
        first = [
            entry
            for entry in entries
            if entry.is_sent or entry.layer is Layer.NOTES or entry.id in marks or entry in withheld
        ]
        shown = entries if unfold or filtered or not first else first
        yield from (text(notice, "dim") for notice in workspace.notices())
        if entries:
            yield text("\n").join(_entry_lines(shown, marks))
        else:
            yield "No entry fits those filters." if filtered else "This store holds no memories."
        if rest := len(entries) - len(shown):
            yield from hint(f"{len(shown):,} of {len(entries):,}. `list --all` adds the {rest:,} in other files.")
        if gone and not filtered:
            rows = [(each.detail.get("note", "flagged"), shorten(each.text)) for each in gone]
            yield from titled("Flags and notes whose memory has gone", [table(("", ""), rows, wrap=(0, 1))])

    fields = {
        "entries": [serialise.entry_json(entry, marks.get(entry.id)) for entry in entries],
        "gone": [serialise.decision_json(decision) for decision in gone],
        "problems": [serialise.problem_json(problem) for problem in problems],
    }
    call.answer(fields, lines())
    for problem in () if call.json else problems:
        call.tell(f"{problem.file}: {problem.message}")


def _is_project(folder: str, wanted: str) -> bool:
    return project_name(folder).casefold() == wanted.casefold() or same_project(folder, wanted)


def _heading(entry: Entry) -> str:
    is_withheld = is_rule_file(entry.file) and entry.projects
    if is_withheld:
        return f"Withheld from the summary, and delivered only in {entry.projects[0]}"
    return f"{entry.file}, sent to every task" if entry.is_sent else entry.file


def _entry_lines(entries: Sequence[Entry], marks: Mapping[str, Marks]) -> Iterator[Text]:
    """One line for each entry, and a whole one in a pipe, so that grep works."""
    width = terminal.screen_width()
    for heading, group in groupby(entries, key=_heading):
        ranked = sorted(group, key=lambda entry: (not marks.get(entry.id, Marks()).flagged, entry.kind not in _ORDERS))
        yield from (text(""), text(f"{heading} ({len(ranked):,})", "bold"))
        for entry in ranked:
            mark = marks.get(entry.id, Marks())
            states = "[flagged] " * mark.flagged + "[kept] " * mark.kept
            words = shorten(
                wording.instruction(in_one_line(entry), 2000), max(width - 30 - len(states), 30) if width else 2000
            )
            yield line("  ", (entry.id, "cyan"), (f"  {entry.kind:<10}  ", "dim"), (states, "yellow"), words)
            yield from (line(" " * (len(entry.id) + 4), ("note        ", "dim"), note) for note in mark.notes)


@section.command(context_settings=FREE_TEXT)
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 100_000), default=50, metavar="N", help="At most this many hits [50].")
@click.pass_obj
def search(call: Call, words: tuple[str, ...], limit: int) -> None:
    """Search memory and conversations.

    A query may hold "a phrase", a prefix*, project:NAME and layer:NAME. The index is brought up to date first.
    """
    with terminal.progress() as progress:
        call.workspace.index(progress)
    result = call.workspace.search(" ".join(words), limit, update=False)
    hits = [serialise.hit_json(hit) for hit in result.hits]
    call.answer({"hits": hits, "suggestion": result.suggestion}, _hit_lines(result, limit))


def _hit_lines(result: SearchResult, limit: int) -> Lines:
    def place(hit: Hit) -> str:
        return _PLACES[0 if hit.file == SUMMARY_FILE else 1 if hit.entry else 2]

    for title in _PLACES:
        if hits := [hit for hit in result.hits if place(hit) == title]:
            yield text(f"{title} ({len(hits)})", "bold")
            for hit in hits:
                yield line("  ", (hit.entry or hit.thread_id or "", "cyan"), "  ", (wording.hit_place(hit), "dim"))
                yield indent(text(hit.snippet.replace("\n", " "), spans=hit.spans, highlight="bold yellow"), 4)
            yield ""
    if not result.hits:
        yield "Nothing was found."
    elif len(result.hits) == limit:
        yield text(f"These are the best {limit:,}. --limit shows more.", "dim")
    if result.suggestion:
        yield line("Did you mean: ", (result.suggestion, "bold"))


@section.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.pass_obj
def rules(call: Call, names: tuple[str, ...]) -> None:
    """List the audit's rules, or explain some of them.

    `settings rules.disabled NAME,NAME` switches rules off.
    """
    workspace = workspace_anywhere(call)
    known = {rule.name: rule for rule in workspace.rules()}
    if unknown := [name for name in names if name not in known]:
        raise InspectorError(f"There is no rule called {unknown[0]!r}. The rules are {', '.join(known)}.")
    chosen, disabled = [known[name] for name in names or known], workspace.settings.get("rules.disabled") or ()
    fields = [serialise.rule_json(rule) | {"enabled": rule.name not in disabled} for rule in chosen]
    call.answer({"rules": fields}, _rule_lines(chosen, disabled, explain=bool(names)))


def _rule_lines(chosen: Sequence[Rule], disabled: Sequence[str], *, explain: bool) -> Lines:
    labelled = [(line((rule.name, "cyan"), (" (off)" * (rule.name in disabled), "dim")), rule) for rule in chosen]
    if explain:
        for label, rule in labelled:
            yield from (line(label, "  ", (rule.title, "bold")), indent(terminal.facts(wording.rule_lines(rule))), "")
    else:
        yield table(("", ""), [(label, rule.title) for label, rule in labelled])
        yield from hint("`rules NAME` says what a rule finds, why that hurts, and the usual fix.")


@section.command()
@click.argument("entry", metavar="ID")
@click.pass_obj
def flag(call: Call, entry: str) -> None:
    """Flag a memory for attention.

    It stays in the queue, also when Codex rewords it. Codex's files are not changed.
    """
    _marked(call, "Flagged", call.workspace.flag(entry))


@section.command()
@click.argument("entry", metavar="ID")
@click.pass_obj
def unflag(call: Call, entry: str) -> None:
    """Take a flag off a memory. Its notes stay."""
    _marked(call, "Unflagged", call.workspace.unflag(entry))


@section.command()
@click.argument("entry", metavar="ID")
@click.pass_obj
def keep(call: Call, entry: str) -> None:
    """Accept a memory as it is.

    It stays out of the queue until its meaning changes. `undo` puts it back.
    """
    _marked(call, "Kept", call.workspace.keep(entry))


@section.command(context_settings=FREE_TEXT)
@click.argument("entry", metavar="ID")
@click.argument("text")
@click.pass_obj
def note(call: Call, entry: str, text: str) -> None:
    """Attach a note of your own to a memory.

    Codex never sees it. It follows the memory through rewording, and stays visible if the memory goes.
    """
    _marked(call, "Noted on", call.workspace.note(entry, text))


def _marked(call: Call, done: str, decision: Decision) -> None:
    call.answer({"decision": serialise.decision_json(decision)}, [f"{done} {decision.entry}: {shorten(decision.text)}"])
