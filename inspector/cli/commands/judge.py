"""`judge`: a model's review of the store, or its second opinion on one finding."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from inspector.cli.commands import _reviewing
from inspector.extension import terminal
from inspector.extension.commands import Invocation, yes_option
from inspector.model import Entry, Finding, InspectorError
from inspector.model.verdict import Opinion, OpinionPlan

if TYPE_CHECKING:
    from inspector.workspace import Workspace

_FOLDER = click.Path(path_type=Path)


@click.command()
@click.argument("entry_id", metavar="[ID]", required=False)
@click.option("--all", "whole", is_flag=True, help="Review the store: all that is new or has changed.")
@click.option("--again", is_flag=True, help="With --all: also ask about entries that have a verdict.")
@click.option("--show", is_flag=True, help="With --all: print the full text that would be sent, and send nothing.")
@click.option("--export", "export_to", type=_FOLDER, metavar="DIR", help="With --all: write each NAME.question.md.")
@click.option("--import", "import_from", type=_FOLDER, metavar="DIR", help="With --all: read each NAME.answer.json.")
@click.option("--rule", metavar="NAME", help="Ask about this rule's finding, not the entry's first.")
@click.option("--codex", metavar="BIN", help="The Codex to ask.")
@click.option("--command", "program", metavar="CMD", help="Ask this command: question on stdin, JSON on stdout.")
@click.option("--timeout", type=float, metavar="SECONDS", help="How long to wait for each answer.")
@yes_option
@click.pass_obj
def command(
    call: Invocation[Workspace],
    *,
    entry_id: str | None,
    whole: bool,
    again: bool,
    show: bool,
    export_to: Path | None,
    import_from: Path | None,
    rule: str | None,
    codex: str | None,
    program: str | None,
    timeout: float | None,
) -> None:
    """Have a model review the store, or give a second opinion on one entry.

    Says what would be sent and where, with secrets masked, and sends it only after --yes or a confirmation. The judge
    is your own `codex exec` unless you name a command. The verdicts of --all decide the audit's queue. An opinion on
    one ID is advice only. Neither changes a memory.
    """
    if whole == (entry_id is not None):
        raise InspectorError("Give either the ID of one entry, or --all to review the store.")
    if entry_id is not None:
        if again or show or export_to or import_from:
            raise InspectorError("--again, --show, --export and --import go with --all.")
        _second_opinion(call, entry_id, rule, program, codex, timeout)
    elif rule is not None:
        raise InspectorError("--rule goes with the ID of one entry.")
    elif sum(each is not None for each in (export_to, import_from, program, codex)) > 1:
        raise InspectorError("Choose one of --codex, --command, --export and --import.")
    elif export_to:
        _reviewing.export(call, export_to, again)
    elif import_from:
        _reviewing.import_answers(call, import_from)
    else:
        _reviewing.review(call, call.workspace.judge.recipient(command=program, codex=codex), again, show, timeout)


def _second_opinion(
    call: Invocation[Workspace],
    entry_id: str,
    rule: str | None,
    program: str | None,
    codex: str | None,
    timeout: float | None,
) -> None:
    workspace = call.workspace
    entry = workspace.entry(entry_id)
    plan = workspace.judge.prepare(entry, _finding(workspace, entry, rule), command=program, codex=codex)
    if not (call.json and call.yes):
        _preview(plan, err=call.json)
    opinion = None
    if call.confirm(f"Send this to {plan.recipient.name}?"):
        with terminal.progress() as report:
            opinion = workspace.judge.ask(plan, timeout, report)
    call.emit(_fields(plan, opinion), lambda: _show(opinion))


def _finding(workspace: Workspace, entry: Entry, rule: str | None) -> Finding | None:
    with terminal.progress() as report:
        findings = [finding for finding in workspace.audit(report).findings if finding.entry == entry.id]
    chosen = next((finding for finding in findings if rule in (None, finding.rule)), None)
    if rule is not None and chosen is None:
        others = ", ".join(finding.rule for finding in findings) or "none"
        raise InspectorError(f"The entry {entry.id} has no finding by the rule {rule!r}. Its findings: {others}.")
    return chosen


def _preview(plan: OpinionPlan, err: bool) -> None:
    terminal.show(terminal.text("This text will be sent", "bold"), "", plan.question.text, err=err)
    terminal.show(terminal.text("To this command", "bold"), "", shlex.join(plan.recipient.command), "", err=err)
    for remark in plan.recipient.remarks if plan.recipient.codex_home else ():
        terminal.show(remark, err=err)


def _fields(plan: OpinionPlan, opinion: Opinion | None) -> dict[str, Any]:
    asked = {"entry": plan.entry, "rule": plan.rule, "command": plan.recipient.command, "prompt": plan.question.text}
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
