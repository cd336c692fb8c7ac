"""`judge --all`: the review of the store."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.model import InspectorError
from inspector.model.asking import Recipient
from inspector.model.verdict import ReviewPlan, ReviewResult, Verdict
from inspector.present import consent
from inspector.text.wording import count

if TYPE_CHECKING:
    from inspector.workspace import Workspace


def review(call: Invocation[Workspace], recipient: Recipient, again: bool, show: bool, timeout: float | None) -> None:
    judge, plan = call.workspace.judge, _plan(call, recipient, again)
    if not plan.questions:
        _finish(call, plan, consent.nothing_to_send(plan))
        return
    if show:
        terminal.show(consent.full_text(plan), err=call.json)
    terminal.show(terminal.text(consent.size(plan), "bold"), consent.contents(plan), *recipient.remarks, err=call.json)
    if not show and (judge.is_agreed(plan) or call.confirm(f"Send this to {recipient.name}? (--show prints it all.)")):
        with terminal.progress() as report:
            result = judge.run(plan, timeout, report)
        _finish(call, plan, "", result)
    else:
        _finish(call, plan, "Nothing was sent. Add --yes to send it, or --show to read it first.")


def export(call: Invocation[Workspace], folder: Path, again: bool) -> None:
    plan = _plan(call, None, again)
    call.workspace.judge.export(plan, folder)
    written = f"{consent.size(plan)}\n{consent.exported(folder)} Then read them in with --import."
    _finish(call, plan, written if plan.questions else consent.nothing_to_send(plan))


def import_answers(call: Invocation[Workspace], folder: Path) -> None:
    plan = _plan(call, None, again=False)
    _finish(call, plan, "", call.workspace.judge.import_answers(plan, folder))


def _plan(call: Invocation[Workspace], recipient: Recipient | None, again: bool) -> ReviewPlan:
    with terminal.progress() as report:
        return call.workspace.judge.plan(recipient, again=again, progress=report)


def _finish(call: Invocation[Workspace], plan: ReviewPlan, message: str, result: ReviewResult | None = None) -> None:
    review = call.workspace.judge.review()
    remarks, failures = (result.remarks, result.failures) if result else ((), ())
    fields = {
        "questions": [{"name": each.name, "entries": each.entries, "tokens": each.tokens} for each in plan.questions],
        "tokens": plan.tokens,
        "verdicts": [_verdict_json(verdict) for verdict in review.verdicts.values()],
        "waiting": review.waiting if review.verdicts else list(plan.cases),
        "problems": [*remarks, *failures],
    }

    def show() -> None:
        if message:
            terminal.show(message)
        elif review.verdicts:
            terminal.show(*remarks, consent.outcome(review), "`codex-inspector audit` shows them, most urgent first.")

    call.emit(fields, show)
    if result and failures:
        kept = f" {count(result.judged, 'verdict was', 'verdicts were')} kept." if result.judged else ""
        raise InspectorError(" ".join(failures) + kept)


def _verdict_json(verdict: Verdict) -> dict[str, object]:
    names = ("entry", "rules", "harm", "action", "reason", "wording", "theme", "twins", "judge")
    quotes = [{"thread_id": each.thread_id, "speaker": each.speaker, "text": each.text} for each in verdict.quotes]
    return {name: getattr(verdict, name) for name in names} | {"quotes": quotes}
