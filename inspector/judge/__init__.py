"""A model's judgement: the review of the whole store, and a second opinion on one entry.

Only `run` and `ask` send anything, and they send the very plan that they are given. No answer changes a memory.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from inspector.context import Context
from inspector.ledger.verdicts import VerdictTable
from inspector.model import Entry, Finding, Progress, Quote, Receipt
from inspector.model.verdict import Review, ReviewPlan, ReviewResult

if TYPE_CHECKING:
    from inspector.model.verdict import Opinion, OpinionPlan, Recipient


class Judge:
    """Every audit calls `review`, so what asking needs is imported only when it is used."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._table = VerdictTable(context.ledger)

    def recipient(self, *, command: str | None = None, codex: str | None = None) -> Recipient:
        """`command`, else the Codex at `codex`, else the setting `judge.command`, else the user's Codex."""
        from inspector.judge.asking import choose_recipient

        return choose_recipient(self._context, command, codex)

    def quotable(self, receipt: Receipt) -> list[Quote]:
        """The quotes that the user's Codex may be shown, by the same rule as in a question."""
        from inspector.codex.providers import chosen_provider
        from inspector.judge.sendable import Sendable
        from inspector.model.verdict import Recipient

        home = self._context.home
        sendable = Sendable(self._context, Recipient("Codex", (), (), home.path, chosen_provider(home)))
        return [quote for quote in receipt.quotes if sendable.may_quote_for(receipt, quote.thread_id)]

    # The review

    def review(self) -> Review:
        """The stored verdicts that still hold. It is empty, with nothing `waiting`, until there is one."""
        if not self._table.stamp():
            return Review()
        from inspector.judge.standing import stored_review

        found = stored_review(self._context)
        return found.review() if found.rows else Review()

    def plan(
        self, recipient: Recipient | None = None, *, again: bool = False, progress: Progress | None = None
    ) -> ReviewPlan:
        """The questions about what is new or has changed or, with `again`, about everything."""
        from inspector.judge.reviewing import plan_review

        return plan_review(self._context, recipient, again, progress)

    def is_agreed(self, plan: ReviewPlan) -> bool:
        """Whether the setting `judge.automatic` covers a plan: it is about changes, and goes to the usual judge."""
        is_on = self._context.settings.get("judge.automatic") is True
        return is_on and not plan.is_first and plan.recipient == self.recipient()

    def run(self, plan: ReviewPlan, timeout: float | None = None, progress: Progress | None = None) -> ReviewResult:
        """Send the questions. Raising from `progress` cancels, and the answers so far are kept."""
        from inspector.judge.reviewing import run_review

        return run_review(self._context, plan, timeout, progress)

    def export(self, plan: ReviewPlan, folder: Path) -> None:
        from inspector.judge.asking import export_questions

        export_questions(self._context, plan.questions, folder)

    def import_answers(self, plan: ReviewPlan, folder: Path) -> ReviewResult:
        from inspector.judge.reviewing import import_answers

        return import_answers(self._context, plan, folder)

    # A second opinion

    def prepare(
        self, entry: Entry, finding: Finding | None = None, *, command: str | None = None, codex: str | None = None
    ) -> OpinionPlan:
        """What would be sent about an entry, and to whom."""
        from inspector.judge.opinion import plan_opinion

        return plan_opinion(self._context, entry, finding, self.recipient(command=command, codex=codex))

    def ask(self, plan: OpinionPlan, timeout: float | None = None, progress: Progress | None = None) -> Opinion:
        """Send a prepared question and check the reply. Raising from `progress` stops the judge."""
        from inspector.judge.opinion import ask_opinion

        return ask_opinion(self._context, plan, timeout, progress)

    def saved(self) -> dict[str, Opinion]:
        """The latest opinion on each entry that still stands in the store, by entry id."""
        from inspector.judge.standing import OPINION, opinion_of

        self.erase_deleted()
        rows = self._table.rows(self._context.home.layout, OPINION)
        return {row.entry: opinion_of(row) for row in rows if row.entry in self._context.store.by_id}

    def erase_deleted(self) -> None:
        """Erase what verdicts and opinions quote of conversations that are gone."""
        from inspector.judge.standing import erase_deleted

        erase_deleted(self._context)
