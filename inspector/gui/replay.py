"""Try a prompt with and without a memory: choose the task, agree to the cost, and read the answers side by side."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QPlainTextEdit

from inspector.gui.asking import Asking, Offer, ask_model
from inspector.gui.kit.dialogs import Dialog
from inspector.gui.kit.host import Host
from inspector.gui.kit.labels import Label, Picker
from inspector.gui.kit.layout import Card, Column, Item, hbox
from inspector.gui.kit.text import HighlightedText, text_card
from inspector.gui.pages.conversations_jobs import Threads, list_threads
from inspector.gui.rows import Tone
from inspector.gui.worker import report_progress
from inspector.model.blame import MOST_RUNS, Answer, Arm, Trial
from inspector.present import explaining
from inspector.text.wording import clip, count

if TYPE_CHECKING:
    from inspector.workspace import Workspace

_RECENT_TASKS = 40
_TITLE = "Try a task with and without it"
_ABOUT = "Your own Codex answers the same prompt with this memory and without it. Nothing else differs."
_WAITING = "Each answer may take a few minutes. If you stop, the answers so far are not shown."


def start_replay(host: Host, ids: Sequence[str], thread: str | None = None, turn: int | None = None) -> None:
    """`ids` are those of entries, or of fixes that took one out. With a `thread`, its prompt at `turn` is offered."""
    ReplayDialog(host, ids, thread, turn).open()


class ReplayDialog(Dialog):
    """It stays open under the consent, so a refusal loses no prompt, and then holds the answers."""

    def __init__(self, host: Host, ids: Sequence[str], thread: str | None, turn: int | None) -> None:
        super().__init__(host.window, _TITLE, "Continue…", 640)
        self._host, self._ids, self._turns = host, tuple(ids), {thread: turn}
        self._tasks = {"": "A prompt that I type"} | ({thread: "The prompt that led to this turn"} if thread else {})
        self._task = Picker("Task", self._tasks, thread or "", 30)
        self._prompt = QPlainTextEdit(placeholderText="What to ask Codex", tabChangesFocus=True)
        self._prompt.setAccessibleName("Prompt")
        self._prompt.setFixedHeight(self.fontMetrics().height() * 5)
        self._runs = Picker("Runs", {str(n): f"{count(n, 'run')} of each" for n in range(1, MOST_RUNS + 1)}, "3")
        self._answers = Column(Label(f"{_ABOUT} You see the cost before anything is sent.", "muted"), margin=0)
        self.add(hbox(self._task, self._runs, grow=self._task), self._prompt, self._answers, grow=self._answers)
        self.resize(680, 300)
        self._task.activated.connect(self._check)
        self._prompt.textChanged.connect(self._check)
        self._check()
        (self.ok if thread else self._prompt).setFocus()
        host.run(list_threads, "", 0, _RECENT_TASKS, done=self._offer_tasks)

    def accept(self) -> None:
        thread, runs = self._task.value() or None, int(self._runs.value())
        prompt = None if thread else self._prompt.toPlainText()
        plan = partial(_plan, ids=self._ids, prompt=prompt, thread=thread, turn=self._turns.get(thread), runs=runs)
        ask_model(self._host, Asking("replay", _TITLE, _ABOUT, plan, _offer, _run, waiting=_WAITING), self._show)

    def _offer_tasks(self, past: Threads) -> None:
        others = {row.key: f"The last prompt of: {row.title}" for row in past.rows if row.key not in self._tasks}
        self._task.set_choices(self._tasks | others)

    def _check(self) -> None:
        self._prompt.setVisible(not self._task.value())
        self.ok.setEnabled(bool(self._task.value() or self._prompt.toPlainText().strip()))

    def _show(self, trial: Trial) -> None:
        stopped = [text_card("It stopped early", trial.failure, tone=Tone.WARNING)] if trial.failure else []
        pairs = enumerate(zip_longest(*(arm.answers for arm in trial.arms)), 1)
        runs = [_sides(*(_answer(run, *each) for each in zip(trial.arms, pair, strict=True))) for run, pair in pairs]
        self._answers.fill(*stopped, Label(explaining.caution(trial), "strong"), *runs)
        self.set_buttons("Run again…", "Close")
        self.resize(self.size().expandedTo(self._host.window.size() * 0.8))


def _plan(workspace: Workspace, ids: Sequence[str], **task: Any) -> Trial:
    return workspace.replay.plan(ids, **task)


def _run(workspace: Workspace, plan: Trial) -> Trial:
    return workspace.replay.run(plan, progress=report_progress)


def _offer(plan: Trial) -> Offer:
    differences = [
        _sides(text_card("With it", first), text_card("Without it", second or "(left out)"))
        for first, second in plan.differences
    ]
    more = [text_card("The prompt", clip(plan.prompt, 400)), *differences]
    size, text = explaining.trial_size(plan), explaining.trial_text(plan)
    return Offer(plan, size, explaining.REPLAY_TERMS, text, plan.remarks, more=more)


def _sides(*cards: Card) -> Item:
    row = hbox()
    for card in cards:
        row.addWidget(card, 1)
    return row


def _answer(run: int, arm: Arm, answer: Answer | None) -> Card:
    title = Label(f"Run {run}, {arm.name} it", "section")
    if answer is None:
        return Card(title, Label("No answer.", "muted"), None)
    return Card(title, HighlightedText(answer.text), None, Label(explaining.cost(answer), "small"))
