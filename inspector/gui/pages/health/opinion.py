"""The second opinion: see what would be sent, send it, read the advice."""

from __future__ import annotations

import shlex
from typing import Any

from PySide6.QtWidgets import QLineEdit, QStackedWidget

from inspector.gui.jobs import fixes
from inspector.gui.jobs import health as jobs
from inspector.gui.kit import (
    Button,
    Card,
    Column,
    Dialog,
    HighlightedText,
    Host,
    Item,
    Job,
    Label,
    QuoteCard,
    Selection,
    StateView,
    Tone,
    ask_text,
    boxed,
    day,
    hbox,
    tooltip,
    vbox,
)
from inspector.gui.kit.picker import Picker
from inspector.gui.pages.sees.viewer import TextViewer
from inspector.model import InspectorError, Quote
from inspector.model.verdict import Opinion, OpinionPlan, Soundness
from inspector.text.wording import clip

_CODEX, _COMMAND = "codex", "command"
_TONES = {Soundness.FAULTY: Tone.WARNING, Soundness.SOUND: Tone.GOOD, Soundness.UNSURE: Tone.NEUTRAL}


def second_opinion(host: Host, selection: Selection) -> None:
    host.run(jobs.last_opinion, selection.entry.id, done=lambda last: OpinionDialog(host, selection, last).open())


class OpinionDialog(Dialog):
    """Only Send sends, and it sends the very question that is on screen."""

    def __init__(self, host: Host, selection: Selection, last: Opinion | None) -> None:
        super().__init__(host.window, "Second opinion", "Send", 720)
        self._host, self._selection = host, selection
        self._findings = [each for each in selection.findings if each.entry == selection.entry.id]
        self._plan: OpinionPlan | None = None
        self._opinion: Opinion | None = None
        self._job: Job[Any] | None = None
        command = str(host.settings.get("judge.command") or "")
        judges = {_CODEX: "Ask your Codex", _COMMAND: "Ask a command"}
        self._judge = Picker("Judge", judges, _COMMAND if command else _CODEX)
        self._command = QLineEdit(command, placeholderText="Reads the question on stdin, and prints JSON")
        self._command.setAccessibleName("The judge's command")
        self._finding = Picker("Finding", {str(at): f"About: {each.rule}" for at, each in enumerate(self._findings)})
        self._finding.setMinimumContentsLength(20)
        self._finding.setVisible(False)
        self._viewer, self._remarks = TextViewer("The text that will be sent"), HighlightedText()
        self._preview = StateView(boxed(vbox(self._viewer, self._remarks, grow=self._viewer)))
        choices = hbox(self._judge, self._command, self._finding, grow=self._command)
        about = Label("Nothing leaves this machine until you choose Send. Secrets are masked.", "muted")
        self._asking = boxed(vbox(about, choices, self._preview, grow=self._preview))
        self._finding.setVisible(len(self._findings) > 1)
        self._answer = Column(margin=0)
        self._answer.setAccessibleName("The second opinion")
        self._result = StateView(self._answer)
        self._stages = QStackedWidget()
        self._stages.addWidget(self._asking)
        self._stages.addWidget(self._result)
        self._again = Button("Ask again…", self._compose)
        self.footer.insertWidget(0, self._again)
        self.add(self._stages, grow=self._stages)
        self.resize(760, 600)
        self._judge.activated.connect(self._prepare)
        self._finding.activated.connect(self._prepare)
        self._command.textEdited.connect(self._prepare)
        if last:
            self._show_opinion(last)
        else:
            self._compose()

    def accept(self) -> None:
        if self._opinion and self._opinion.wording:
            super().accept()
            _reword(self._host, self._selection, self._opinion.wording)
        elif self._plan:
            self._send(self._plan)

    def done(self, result: int) -> None:
        if self._job:
            self._job.cancel()
        super().done(result)

    def _compose(self) -> None:
        self._opinion = None
        self._stages.setCurrentWidget(self._asking)
        self._set_buttons("Send", "Cancel")
        self._judge.setFocus()
        self._prepare()

    def _prepare(self) -> None:
        self._plan = None
        self.ok.setEnabled(False)
        is_command = self._judge.value() == _COMMAND
        self._command.setEnabled(is_command)
        finding = self._findings[self._finding.currentIndex()] if self._findings else None
        arguments = self._selection.entry, finding, self._command.text() if is_command else None
        self._job = self._host.run(jobs.question, *arguments, done=self._show_plan, failed=self._refuse, key="question")

    def _show_plan(self, plan: OpinionPlan) -> None:
        self._plan = plan
        self._viewer.show_text(plan.question.text)
        self._remarks.show_text(" ".join(plan.recipient.remarks))
        self._remarks.setToolTip(tooltip(shlex.join(plan.recipient.command)))
        self._preview.show_content()
        self.ok.setEnabled(True)

    def _refuse(self, error: InspectorError) -> None:
        is_codex = self._judge.value() == _CODEX
        advice = "You can also ask a command." if is_codex else "Type the command that is to judge."
        self._preview.show_empty("There is no judge yet", f"{error} {advice}")

    def _send(self, plan: OpinionPlan) -> None:
        self._plan = None
        if plan.recipient.codex_home is None:
            self._host.settings.set("judge.command", self._command.text())
        self._result.show_loading(f"Waiting for {plan.recipient.name}…")
        self._stages.setCurrentWidget(self._result)
        self._set_buttons("", "Stop")
        self._job = self._host.run_apart(jobs.ask, plan, key="judge", done=self._show_opinion, failed=self._fail)

    def _fail(self, error: InspectorError) -> None:
        self._result.show_empty("There is no opinion", str(error), tone=Tone.WARNING, icon="")
        self._set_buttons("", "Close", again=True)

    def _show_opinion(self, opinion: Opinion) -> None:
        self._opinion = opinion
        self._answer.fill(*_cards(opinion, self._selection.entry.text))
        self._result.show_content()
        self._stages.setCurrentWidget(self._result)
        self._set_buttons("Reword…" if opinion.wording else "", "Close", again=True)

    def _set_buttons(self, ok: str, cancel: str, *, again: bool = False) -> None:
        self.ok.setText(ok)
        self.ok.setVisible(bool(ok))
        self.ok.setEnabled(bool(ok))
        self.cancel.setText(cancel)
        self._again.setVisible(again)
        (self.ok if ok else self.cancel).setFocus()


def _cards(opinion: Opinion, memory: str) -> list[Item]:
    verdict = Label(opinion.verdict.sentence, "strong"), HighlightedText(opinion.reason)
    items: list[Item] = [
        Label(f"{day(opinion.time)} · {opinion.label}", "muted"),
        Card(Label("The memory", "section"), HighlightedText(clip(memory, 700))),
        Card(*verdict, tone=_TONES[opinion.verdict]),
    ]
    for piece in opinion.quotes:
        if piece.speaker:
            items.append(QuoteCard(Quote(piece.thread_id, piece.speaker, piece.text, piece.time)))
        else:
            items.append(Card(Label(piece.label, "section"), HighlightedText(piece.text)))
    if opinion.caveat:
        items.append(Label(opinion.caveat, tone=Tone.WARNING))
    if opinion.wording:
        items.append(Card(Label("The model’s wording", "section"), HighlightedText(opinion.wording)))
    return items


def _reword(host: Host, selection: Selection, wording: str) -> None:
    def preview(text: str) -> None:
        host.preview(fixes.plan_reword, selection.entry, text, None, applied=selection.advance)

    today = Card(Label("Today", "section"), HighlightedText(clip(selection.entry.text, 700)))
    prompt = Label("New wording, as the model suggests it", "section")
    ask_text(host.window, "Reword", preview, today, prompt, text=wording, ok="Preview")
