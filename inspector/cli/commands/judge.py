"""`judge`: a second opinion on one finding."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING, Any

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation, yes_option
from inspector.model import Entry, Finding, InspectorError
from inspector.model.opinion import Opinion, Question

if TYPE_CHECKING:
    from inspector.workspace import Workspace


@click.command()
@click.argument("entry_id", metavar="ID")
@click.option("--rule", metavar="NAME", help="Ask about this rule's finding, not the entry's first.")
@click.option("--codex", metavar="BIN", help="The Codex to ask.")
@click.option("--command", "program", metavar="CMD", help="Ask this command: question on stdin, JSON on stdout.")
@click.option("--timeout", type=float, metavar="SECONDS", help="How long to wait [180].")
@yes_option
@click.pass_obj
def command(
    call: Invocation[Workspace],
    entry_id: str,
    rule: str | None,
    codex: str | None,
    program: str | None,
    timeout: float | None,
) -> None:
    """Ask a model for a second opinion on a finding.

    Shows exactly what would be sent, with secrets masked, and sends it only after --yes or a confirmation. The judge
    is your own `codex exec` unless you name a command. Its answer is advice, and changes nothing.
    """
    workspace = call.workspace
    entry = workspace.entry(entry_id)
    question = workspace.judge.prepare(entry, _finding(workspace, entry, rule), command=program, codex=codex)
    if not (call.json and call.yes):
        _preview(question, err=call.json)
    opinion = None
    if call.confirm(f"Send this to {question.judge}?"):
        with terminal.progress() as report:
            opinion = workspace.judge.ask(question, timeout, report)
    call.emit(_fields(question, opinion), lambda: _show(opinion))


def _finding(workspace: Workspace, entry: Entry, rule: str | None) -> Finding | None:
    with terminal.progress() as report:
        findings = [finding for finding in workspace.audit(report).findings if finding.entry == entry.id]
    chosen = next((finding for finding in findings if rule in (None, finding.rule)), None)
    if rule is not None and chosen is None:
        others = ", ".join(finding.rule for finding in findings) or "none"
        raise InspectorError(f"The entry {entry.id} has no finding by the rule {rule!r}. Its findings: {others}.")
    return chosen


def _preview(question: Question, err: bool) -> None:
    terminal.show(terminal.text("This text will be sent", "bold"), "", question.prompt, err=err)
    terminal.show(terminal.text("To this command", "bold"), "", shlex.join(question.command), "", err=err)
    for remark in question.remarks:
        terminal.show(remark, err=err)


def _fields(question: Question, opinion: Opinion | None) -> dict[str, Any]:
    asked = {"entry": question.entry, "rule": question.rule, "command": question.command, "prompt": question.prompt}
    if opinion is None:
        return asked | {"opinion": None}
    answer = {
        "label": opinion.label,
        "verdict": opinion.verdict,
        "reason": opinion.reason,
        "wording": opinion.wording,
        "quotes": [
            {"thread_id": each.thread_id, "speaker": each.speaker, "text": each.text} for each in opinion.quotes
        ],
        "discarded": opinion.discarded,
    }
    return asked | {"opinion": answer}


def _show(opinion: Opinion | None) -> None:
    if opinion is None:
        terminal.show("Nothing was sent. Add --yes to send it.")
        return
    terminal.heading(opinion.verdict.sentence)
    terminal.show(terminal.text(opinion.label, "dim"), "", opinion.reason)
    for quote in opinion.quotes:
        terminal.show(terminal.indent(terminal.line((f"{quote.speaker or quote.label}: ", "dim"), quote.text)))
    if opinion.caveat:
        terminal.show(terminal.text(opinion.caveat, "yellow"))
    if opinion.wording:
        terminal.heading("Its wording")
        terminal.show(
            opinion.wording, "", terminal.text(f"To use it: codex-inspector reword {opinion.entry} TEXT", "dim")
        )
