"""A review from end to end: what is to be asked, and what is kept of the answers."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from inspector.codex.rollout_files import RolloutFiles
from inspector.context import Context
from inspector.judge import asking
from inspector.judge.answers import read_verdicts, threads_quoted
from inspector.judge.cases import CaseWriter, batches, name_of, question
from inspector.judge.sendable import Sendable, covered
from inspector.judge.standing import REVIEW, SAMPLE_JUDGE, packed, stored_review, verdict_of
from inspector.ledger.verdicts import Row, VerdictTable
from inspector.model import Progress
from inspector.model.verdict import BadAnswer, Case, Question, Recipient, ReviewPlan, ReviewResult

_KEPT_UNUSED = timedelta(days=90)  # a verdict outlives its entry, since an undo or Codex may bring that back


def plan_review(context: Context, recipient: Recipient | None, again: bool, progress: Progress | None) -> ReviewPlan:
    """An entry is asked about if it has no verdict, or has evidence that was unknown when it got one."""
    sendable, now = Sendable(context, recipient), stored_review(context)
    cases = write_cases(context, sendable, progress)
    held = {} if again else {entry: row for entry, row in now.rows.items() if row.answer["judge"] != SAMPLE_JUDGE}
    due = [case for entry, case in cases.items() if entry not in held or not case.shown <= set(held[entry].evidence)]
    verdicts = {entry: verdict for entry, verdict in now.review().verdicts.items() if entry in held}
    questions = tuple(
        question(batch, context.store, verdicts, sendable) for batch in batches(due, asking.batch_tokens(context))
    )
    return ReviewPlan(questions, recipient, sendable.withheld, cases, not held)


def write_cases(context: Context, sendable: Sendable, progress: Progress | None = None) -> dict[str, Case]:
    entries, writer = covered(context.store), CaseWriter(sendable)
    receipts = context.receipts(entries, progress)
    sendable.learn_from_sources(receipts.values())
    return {entry.id: writer.case(entry, receipts[entry.id]) for entry in entries}


def run_review(context: Context, plan: ReviewPlan, timeout: float | None, progress: Progress | None) -> ReviewResult:
    intake = Intake(context)

    def take(asked: Question, answer: str, judge: str) -> None:
        intake.take(asked.name, answer, [plan.cases[entry] for entry in asked.entries], judge)

    return intake.result(asking.ask_all(context, plan, take, timeout, progress))


def import_answers(context: Context, plan: ReviewPlan, folder: Path) -> ReviewResult:
    """An answer is known by its name. If the store has moved on, it holds for the cases that are as they were asked."""
    cases = list(plan.cases.values())
    named = {name_of(batch): batch for batch in batches(cases, asking.batch_tokens(context))}
    named |= {asked.name: [plan.cases[entry] for entry in asked.entries] for asked in plan.questions}
    intake, failures = Intake(context), []
    for name, answer, text in asking.exported_answers(folder):
        lines = set(text.splitlines())
        batch = named.get(name) or [case for case in cases if case.line in lines]
        try:
            if not batch:
                raise BadAnswer(f"The answer to {name} is out of date, or about another store. Export again.")
            intake.take(name, answer, batch, "an imported answer")
        except BadAnswer as error:
            failures.append(str(error))
    return intake.result(failures)


class Intake:
    """Checks answers, and stores each at once, so that a run which stops keeps what it has paid for."""

    def __init__(self, context: Context) -> None:
        self._context, self._table = context, VerdictTable(context.ledger)
        self._exists = RolloutFiles(context.home.path).keys  # as it is before the wait for an answer
        self._judged: set[str] = set()
        self._remarks: list[str] = []

    def take(self, name: str, answer: str, batch: Sequence[Case], judge: str) -> None:
        try:
            verdicts, remarks = read_verdicts(answer, batch, judge)
        except BadAnswer as error:
            raise BadAnswer(f"The answer to {name} was discarded: {error}.") from error
        cases, layout = {case.entry: case for case in batch}, self._context.home.layout
        everything = [piece for case in batch for piece in case.evidence]
        rows = []
        for verdict in verdicts:
            case = cases[verdict.entry]
            threads = threads_quoted(verdict, case.text, case.evidence, everything, self._exists)
            known = sorted(case.known | case.shown)
            rows.append(Row(layout, REVIEW, case.entry, case.place, case.text, packed(verdict), known, threads))
        self._table.save(rows, dropping=self._unused())
        self._judged.update(row.entry for row in rows)
        self._remarks += [f"The answer to {name}: {remark}" for remark in remarks]

    def result(self, failures: Sequence[str]) -> ReviewResult:
        return ReviewResult(len(self._judged), tuple(self._remarks), tuple(failures))

    def _unused(self) -> list[Row]:
        rows, oldest = self._table.rows(self._context.home.layout, REVIEW), datetime.now(UTC) - _KEPT_UNUSED
        old = [row for row in rows if verdict_of(row).time < oldest]
        used = {row.entry for row in stored_review(self._context).rows.values()} if old else set()
        return [row for row in old if row.entry not in used]
