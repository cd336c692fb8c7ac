from __future__ import annotations

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.model import HARM_NAMES, Entry, Marks, Origin, Receipt
from inspector.model.verdict import Verdict
from inspector.present.serialise import receipt_json
from inspector.text.paths import project_name
from inspector.text.wording import day
from inspector.workspace import Workspace

_SAID_BY = {
    Origin.USER: ("you", "green"),
    Origin.NOTE: ("a note", "green"),
    Origin.ASSISTANT: ("Codex", "yellow"),
    Origin.TOOL: ("a tool", "yellow"),
    Origin.INJECTED: ("injected text", "yellow"),
    Origin.NOT_FOUND: ("no support found", "yellow"),
    Origin.UNAVAILABLE: ("cannot be checked", "dim"),
}


@click.command("why")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.pass_obj
def command(call: Invocation[Workspace], ids: tuple[str, ...]) -> None:
    """Trace a memory to the words that it came from.

    The receipt says who first said each clause, quotes the turns, and names every layer in between.
    """
    workspace = call.workspace
    entries = [workspace.entry(each) for each in ids]
    receipts = [workspace.why(entry.id) for entry in entries]

    def show() -> None:
        marks, verdicts = workspace.marks.current(), workspace.judge.review().verdicts
        for number, (entry, receipt) in enumerate(zip(entries, receipts, strict=True)):
            if number:
                terminal.show("", "")
            _show_entry(entry, receipt, marks.get(entry.id, Marks()))
            if entry.id in verdicts:
                _show_verdict(verdicts[entry.id])
            _show_support(workspace, receipt)

    call.emit({"receipts": [receipt_json(receipt) for receipt in receipts]}, show)


def _show_entry(entry: Entry, receipt: Receipt, marks: Marks) -> None:
    from inspector.present.wording import origin_sentence

    states = [word for word, on in (("flagged", marks.flagged), ("kept", marks.kept)) if on]
    about = [f"{entry.file}:{entry.line}", entry.kind, *(["sent to every task"] * entry.is_sent), *states]
    unsupported = [clause.span for clause in receipt.clauses if clause.unsupported]
    terminal.show(
        terminal.line((entry.id, "cyan"), "  ", (terminal.symbols(" · ").join(about), "dim")),
        *map(terminal.text, entry.lead_ins),
        terminal.text(entry.text, "bold", unsupported, "underline"),
        *(terminal.line(("Your note: ", "dim"), note) for note in marks.notes),
        "",
        origin_sentence(receipt),
    )
    if len(receipt.clauses) > 1:
        terminal.heading("Who said it first")
        _table([(terminal.text(*_SAID_BY[clause.origin]), clause.text) for clause in receipt.clauses])


def _show_verdict(verdict: Verdict) -> None:
    from inspector.present.wording import ADVICE

    terminal.heading("The review")
    lines = [
        ("Harm", HARM_NAMES[verdict.harm]),
        ("Faults", ", ".join(verdict.rules)),
        ("Why", verdict.reason),
        ("Advice", ADVICE[verdict.action]),
        ("New wording", verdict.wording or ""),
    ]
    _table([(terminal.text(label, "dim"), words) for label, words in lines if words])


def _show_support(workspace: Workspace, receipt: Receipt) -> None:
    from inspector.present.cards import Excerpt
    from inspector.present.text import excerpt_item
    from inspector.present.wording import quote_caption

    if receipt.quotes:
        terminal.heading("Where it came from")
    for quote in receipt.quotes:
        caption = quote_caption(quote) + (f", turn {quote.turn}" if quote.turn else "")
        terminal.show(terminal.indent(excerpt_item(Excerpt(quote.text, (quote.span,) if quote.span else (), caption))))
    if receipt.missing_quotes:
        terminal.heading("Quoted by Codex, but in no turn")
        terminal.show(*map(terminal.indent, receipt.missing_quotes))
    if receipt.chain:
        terminal.heading("The layers below it")
        for entry in map(workspace.entry, receipt.chain):
            terminal.show(
                terminal.line("  ", (entry.id, "cyan"), "  ", (f"{entry.file}:{entry.line}", "dim")),
                terminal.indent(terminal.shorten(entry.text, 300), 4),
            )
    if receipt.sources:
        terminal.heading("Threads")
        _table(
            [
                (
                    terminal.text(source.thread_id or source.rollout_summary or "", "cyan"),
                    ", ".join(
                        filter(
                            None,
                            (
                                day(source.time),
                                source.project and project_name(source.project),
                                "" if source.has_conversation else "the conversation is gone",
                            ),
                        )
                    ),
                )
                for source in receipt.sources
            ]
        )


def _table(rows: list[tuple[terminal.Cell, str]]) -> None:
    terminal.show(terminal.indent(terminal.table(("", ""), rows)))
