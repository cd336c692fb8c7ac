"""`judge`: a model's review of the store, or its second opinion on one finding."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from inspector.cli.app import Call
from inspector.extension import terminal
from inspector.extension.commands import PATH, yes_option
from inspector.extension.terminal import Lines, hint, indent, line, text
from inspector.model import InspectorError
from inspector.model.verdict import Opinion, OpinionPlan, Questions, Recipient, ReviewPlan, ReviewResult
from inspector.present import consent
from inspector.present.serialise import opinion_json, pick, verdict_json
from inspector.text.wording import count

NOT_SENT = "Nothing was sent. Add --yes to send it, or --show to read it first."


@click.command()
@click.argument("entry_id", metavar="[ID]", required=False)
@click.option("--all", "whole", is_flag=True, help="Review all that is new or has changed.")
@click.option("--again", is_flag=True, help="With --all: also ask about entries that have a verdict.")
@click.option("--show", is_flag=True, help="With --all: print the full text, and send nothing.")
@click.option("--export", "export_to", type=PATH, metavar="DIR", help="With --all: write each NAME.question.md.")
@click.option("--import", "import_from", type=PATH, metavar="DIR", help="With --all: read each NAME.answer.json.")
@click.option("--rule", metavar="NAME", help="Ask about this rule's finding, not the entry's first.")
@click.option("--codex", metavar="BIN", help="The Codex to ask.")
@click.option("--command", "program", metavar="CMD", help="Ask this command: question on stdin, JSON on stdout.")
@click.option("--timeout", type=float, metavar="SECONDS", help="How long to wait for each answer.")
@yes_option
@click.pass_obj
def judge(
    call: Call,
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
        _ask_opinion(call, _opinion_plan(call, entry_id, rule, program, codex), timeout)
    elif rule is not None:
        raise InspectorError("--rule goes with the ID of one entry.")
    elif sum(each is not None for each in (export_to, import_from, program, codex)) > 1:
        raise InspectorError("Choose one of --codex, --command, --export and --import.")
    elif export_to:
        plan = _review_plan(call, None, again)
        call.workspace.judge.export(plan, export_to)
        written = f"{consent.size(plan)}\n{consent.exported(export_to)} Then read them in with --import."
        _finish(call, plan, written if plan.questions else consent.nothing_to_send(plan))
    elif import_from:
        plan = _review_plan(call, None, again=False)
        _finish(call, plan, call.workspace.judge.import_answers(plan, import_from))
    else:
        recipient = call.workspace.judge.recipient(command=program, codex=codex)
        plan = _review_plan(call, recipient, again)
        _finish(call, plan, _review(call, plan, recipient, show, timeout))


def _review_plan(call: Call, recipient: Recipient | None, again: bool) -> ReviewPlan:
    with terminal.progress() as progress:
        return call.workspace.judge.plan(recipient, again=again, progress=progress)


def _review(
    call: Call, plan: ReviewPlan, recipient: Recipient, show: bool, timeout: float | None
) -> ReviewResult | str:
    """What came of it, or why nothing was sent."""
    if not plan.questions:
        return consent.nothing_to_send(plan)
    is_agreed = call.workspace.judge.is_agreed(plan)
    if not may_send(call, plan, recipient, (consent.size(plan), consent.contents(plan)), show, is_agreed):
        return NOT_SENT
    with terminal.progress() as progress:
        return call.workspace.judge.run(plan, timeout, progress)


def may_send(
    call: Call, plan: Questions, recipient: Recipient, about: tuple[str, str], show: bool, is_agreed: bool = False
) -> bool:
    """Say how much would be sent, what, and where to. Then ask for consent."""
    size, contents = about
    full_text = [consent.full_text(plan)] if show else []
    call.preview([*full_text, text(size, "bold"), contents, *recipient.remarks], always=True)
    return not show and (is_agreed or call.confirm(f"Send this to {recipient.name}? (--show prints it all.)"))


def _finish(call: Call, plan: ReviewPlan, outcome: ReviewResult | str) -> None:
    review = call.workspace.judge.review()
    if isinstance(outcome, str):
        result, lines = ReviewResult(), [outcome]
    else:
        next_step = "`codex-inspector audit` shows them, most urgent first."
        result, lines = outcome, [*outcome.remarks, consent.outcome(review), next_step] if review.verdicts else []
    fields = {
        "questions": [pick(question, "name", "entries", "tokens") for question in plan.questions],
        "tokens": plan.tokens,
        "verdicts": [verdict_json(verdict) for verdict in review.verdicts.values()],
        "waiting": review.waiting if review.verdicts else list(plan.cases),
        "problems": [*result.remarks, *result.failures],
    }
    call.answer(fields, lines)
    if result.failures:
        kept = f" {count(result.judged, 'verdict was', 'verdicts were')} kept." if result.judged else ""
        raise InspectorError(" ".join(result.failures) + kept)


def _opinion_plan(call: Call, entry_id: str, rule: str | None, program: str | None, codex: str | None) -> OpinionPlan:
    entry = call.workspace.entry(entry_id)
    with terminal.progress() as progress:
        findings = [finding for finding in call.workspace.audit(progress).findings if finding.entry == entry.id]
    chosen = next((finding for finding in findings if rule in (None, finding.rule)), None)
    if rule is not None and chosen is None:
        others = ", ".join(finding.rule for finding in findings) or "none"
        raise InspectorError(f"The entry {entry.id} has no finding by the rule {rule!r}. Its findings: {others}.")
    return call.workspace.judge.prepare(entry, chosen, command=program, codex=codex)


def _ask_opinion(call: Call, plan: OpinionPlan, timeout: float | None) -> None:
    asked = {"entry": plan.entry, "rule": plan.rule, "command": plan.recipient.command, "prompt": plan.question.text}
    call.preview(_question_lines(plan), always=not call.yes)
    if call.confirm(f"Send this to {plan.recipient.name}?"):
        with terminal.progress() as progress:
            opinion = call.workspace.judge.ask(plan, timeout, progress)
        call.answer({**asked, "opinion": opinion_json(opinion)}, _opinion_lines(opinion))
    else:
        call.answer({**asked, "opinion": None}, ["Nothing was sent. Add --yes to send it."])


def _question_lines(plan: OpinionPlan) -> Lines:
    yield from (text("This text will be sent", "bold"), "", plan.question.text)
    yield from (text("To this command", "bold"), "", shlex.join(plan.recipient.command), "")
    yield from plan.recipient.remarks if plan.recipient.codex_home else ()


def _opinion_lines(opinion: Opinion) -> Lines:
    yield from ("", text(opinion.verdict.sentence, "bold"), text(opinion.label, "dim"), "", opinion.reason)
    yield from (indent(line((f"{quote.speaker or quote.label}: ", "dim"), quote.text)) for quote in opinion.quotes)
    if opinion.caveat:
        yield text(opinion.caveat, "yellow")
    if opinion.wording:
        yield from ("", text("Its wording", "bold"), opinion.wording)
        yield from hint(f"To use it: codex-inspector reword {opinion.entry} TEXT")
