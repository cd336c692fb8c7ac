"""What a task was sent or opened, by how well it explains a turn."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from inspector.blame.matching import Matcher
from inspector.blame.reached import Reached
from inspector.context import Context
from inspector.model import InspectorError, Progress
from inspector.model.blame import Explanation, Refinement, Suspect
from inspector.model.verdict import Recipient
from inspector.usage.exchange import exchange_at


class Blame:
    """`explain` needs no model. The rest lets one refine its ranking, and stores nothing."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def explain(self, thread_id: str, turn: int | None = None) -> Explanation:
        """Explain the last answer, or the turn with this number. A unique prefix of the thread's id will do."""
        exchange = exchange_at(self._context, thread_id, turn)
        if not exchange.acts:
            raise InspectorError(f"Codex gave no answer {f'to turn {turn}' if turn else 'in that thread'}.")
        reached = Reached(self._context, exchange)
        suspects, considered = Matcher(self._context, exchange, reached).ranked()
        return Explanation(
            exchange.thread.id,
            exchange.acts[-1].number,
            exchange.prompt,
            tuple(exchange.acts),
            tuple(map(reached.today, suspects)),
            tuple(considered),
            () if reached.blocks else ("Codex sent no memory summary to this task.",),
        )

    def prepare(self, explanation: Explanation, recipient: Recipient | None) -> Refinement:
        """The question, to be shown for consent. `recipient` comes from `judge.recipient`, or is None for `export`."""
        from inspector.blame.refining import plan_refinement

        return plan_refinement(self._context, explanation, recipient)

    def ask(self, plan: Refinement, timeout: float | None = None, progress: Progress | None = None) -> Explanation:
        """Send the question. Raising from `progress` cancels."""
        from inspector.blame.refining import read_ranking
        from inspector.judge.asking import ask

        if plan.recipient is None:
            raise InspectorError("This question was prepared for export. Name a model to ask.")
        answer = ask(self._context, plan.recipient, plan.question, timeout, progress)
        return read_ranking(plan, answer, plan.recipient.name, self._today(plan))

    def export(self, plan: Refinement, folder: Path) -> None:
        from inspector.judge.asking import export_questions

        export_questions(self._context, [plan.question], folder)

    def import_answer(self, plan: Refinement, folder: Path) -> Explanation:
        from inspector.blame.refining import read_ranking
        from inspector.judge.asking import exported_answers

        for name, answer, _ in exported_answers(folder):
            if name == plan.question.name:
                return read_ranking(plan, answer, "the imported answer", self._today(plan))
        raise InspectorError(f"{folder} holds no {plan.question.name}.answer.json, which is the answer for this turn.")

    def _today(self, plan: Refinement) -> Callable[[Suspect], Suspect]:
        found = plan.explanation
        return Reached(self._context, exchange_at(self._context, found.thread_id, found.turn)).today
