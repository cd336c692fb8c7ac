"""Try a prompt with and without a memory: choose the task, agree to the cost, and read the answers side by side."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

from PySide6.QtWidgets import QPlainTextEdit, QSpinBox

from inspector.gui.kit.dialogs import Dialog
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import flow
from inspector.gui.kit.labels import Label, Picker
from inspector.gui.kit.layout import Card, Column, Item, hbox
from inspector.gui.kit.text import HighlightedText, text_card
from inspector.gui.pages.conversations_jobs import list_threads
from inspector.gui.rows import Tone
from inspector.gui.worker import Mode, facade, report_progress
from inspector.model import InspectorError
from inspector.model.blame import MOST_RUNS, Answer, Trial
from inspector.present import explaining

_PLANNING, _RUNNING = "replay-plan", "replaying"
_RECENT_TASKS, _USUAL_RUNS = 40, 3


def start_replay(host: Host, ids: Sequence[str], thread: str | None = None, turn: int | None = None) -> None:
    """`ids` are those of entries, or of fixes that took one out. With a `thread`, its prompt at `turn` is offered."""
    ReplayDialog(host, ids, thread, turn).open()


class ReplayDialog(Dialog):
    def __init__(self, host: Host, ids: Sequence[str], thread: str | None, turn: int | None) -> None:
        super().__init__(host.window, "Try a task with and without it", "Continue", 640)
        self._host, self._ids, self._turns = host, tuple(ids), {thread: turn}
        self._plan: Trial | None = None
        self._tasks = {"": "A prompt that I type"} | ({thread: "The prompt of this turn"} if thread else {})
        self._task = Picker("Task", self._tasks, thread or "", 40)
        self._prompt = QPlainTextEdit(placeholderText="What to ask Codex", tabChangesFocus=True)
        self._prompt.setAccessibleName("Prompt")
        self._runs = QSpinBox(minimum=1, maximum=MOST_RUNS, value=_USUAL_RUNS)
        self._runs.setAccessibleName("Runs")
        self._content = Column(margin=0)
        self._form = Card(
            hbox(self._task, Label("Runs of each", wrap=False), self._runs, grow=self._task), self._prompt
        )
        self.add(self._form, self._content, grow=self._content)
        self.resize(860, 600)
        self._task.activated.connect(lambda: self._prompt.setEnabled(not self._task.value()))
        self._prompt.setEnabled(not thread)
        self._prompt.setFocus()
        self._offer_tasks()

    @flow
    async def _offer_tasks(self) -> None:
        past = await self._host.run(list_threads, "", 0, _RECENT_TASKS)
        self._task.set_choices(self._tasks | {row.key: row.title for row in past.rows if row.key not in self._tasks})

    @flow
    async def accept(self) -> None:
        if plan := self._plan:
            self._plan = None
            self.set_buttons("", "Stop")
            trial = await self._host.run(facade.replay.run, plan, None, report_progress, mode=Mode.APART, key=_RUNNING)
            self._content.fill(*_answers(trial))
            self.set_buttons("", "Close")
            return
        thread = self._task.value() or None
        planner = partial(facade.replay.plan, thread=thread, turn=self._turns.get(thread), runs=self._runs.value())
        prompt = None if thread else self._prompt.toPlainText()
        self._plan = plan = await self._host.run(planner, self._ids, prompt, failed=self._fail, key=_PLANNING)
        self._form.hide()
        self._content.fill(
            text_card("The prompt", plan.prompt),
            Card(Label(explaining.trial_size(plan), "strong"), Label(explaining.REPLAY_TERMS)),
            text_card("Where it goes", "\n".join(plan.remarks)),
        )
        self.set_buttons("Send")

    def done(self, result: int) -> None:
        self._host.cancel(_PLANNING, _RUNNING)
        super().done(result)

    def _fail(self, error: InspectorError) -> None:
        self._content.fill(text_card("That did not work", str(error), tone=Tone.WARNING))


def _answers(trial: Trial) -> list[Item]:
    pairs = enumerate(zip_longest(*(arm.answers for arm in trial.arms)), 1)
    rows = [
        hbox(_answer(f"Run {run} · with it", first), _answer(f"Run {run} · without it", second))
        for run, (first, second) in pairs
    ]
    return [Label(explaining.caution(trial), "strong"), *rows]


def _answer(title: str, answer: Answer | None) -> Card:
    if answer is None:
        return Card(Label(title, "section"), Label("No answer.", "muted"), None)
    return Card(Label(title, "section"), HighlightedText(answer.text), None, Label(explaining.cost(answer), "small"))
