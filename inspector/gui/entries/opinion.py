"""The second opinion: see what would be sent, send it, read the advice."""

from __future__ import annotations

import shlex
from functools import partial

from PySide6.QtWidgets import QStackedWidget

from inspector.gui.entries.fixes import reword
from inspector.gui.kit.dialogs import Dialog
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import flow
from inspector.gui.kit.labels import Button, Label, Picker, line_edit, tooltip
from inspector.gui.kit.layout import Card, Column, Item, StateView, boxed, hbox, vbox
from inspector.gui.kit.page import EntryCommand, Selection
from inspector.gui.kit.text import HighlightedText, QuoteCard, TextViewer, text_card
from inspector.gui.rows import Tone
from inspector.gui.worker import Mode, facade, report_progress
from inspector.model import InspectorError, Quote
from inspector.model.verdict import Opinion, OpinionPlan, Soundness
from inspector.text.wording import clip, day, dotted

_CODEX, _COMMAND, _JOB = "codex", "command", "opinion"
_TONES = {Soundness.FAULTY: Tone.WARNING, Soundness.SOUND: Tone.GOOD, Soundness.UNSURE: Tone.NEUTRAL}


@flow
async def _open(host: Host, selection: Selection) -> None:
    OpinionDialog(host, selection, (await host.run(facade.judge.saved)).get(selection.entry.id)).open()


class OpinionDialog(Dialog):
    """Only Send sends, and it sends the very question that is on screen."""

    def __init__(self, host: Host, selection: Selection, last: Opinion | None) -> None:
        super().__init__(host.window, "Second opinion", "Send", 720)
        self._host, self._selection = host, selection
        self._findings = [each for each in selection.findings if each.entry == selection.entry.id]
        self._plan: OpinionPlan | None = None
        self._opinion: Opinion | None = None
        command = str(host.settings.get("judge.command") or "")
        judges = {_CODEX: "Ask your Codex", _COMMAND: "Ask a command"}
        self._judge = Picker("Judge", judges, _COMMAND if command else _CODEX)
        self._command = line_edit("The judge's command", command, "Reads the question on stdin, and prints JSON")
        rules = {str(number): f"About: {each.rule}" for number, each in enumerate(self._findings)}
        self._finding = Picker("Finding", rules, letters=20)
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
        self.finished.connect(lambda: host.cancel(_JOB))
        if last:
            self._show_opinion(last)
        else:
            self._compose()

    def accept(self) -> None:
        if self._opinion and self._opinion.wording:
            super().accept()
            reword(self._host, self._selection, self._opinion.wording)
        elif self._plan:
            self._send(self._plan)

    def _compose(self) -> None:
        self._opinion = None
        self._stages.setCurrentWidget(self._asking)
        self.set_buttons("Send")
        self._again.hide()
        self._judge.setFocus()
        self._prepare()

    @flow
    async def _prepare(self, *_: object) -> None:
        self._plan = None
        self.ok.setEnabled(False)
        is_command = self._judge.value() == _COMMAND
        self._command.setEnabled(is_command)
        finding = self._findings[self._finding.currentIndex()] if self._findings else None
        prepare = facade.judge.prepare
        job = partial(prepare, command=self._command.text()) if is_command else partial(prepare, codex="")
        try:
            self._plan = plan = await self._host.run(job, self._selection.entry, finding, key=_JOB)
        except InspectorError as error:
            advice = "Type the command that is to judge." if is_command else "You can also ask a command."
            self._preview.show_empty("There is no judge yet", f"{error} {advice}")
            return
        self._viewer.show_text(plan.question.text)
        self._remarks.show_text(" ".join(plan.recipient.remarks))
        self._remarks.setToolTip(tooltip(shlex.join(plan.recipient.command)))
        self._preview.show_content()
        self.ok.setEnabled(True)

    @flow
    async def _send(self, plan: OpinionPlan) -> None:
        self._plan = None
        if plan.recipient.codex_home is None:
            self._host.settings.set("judge.command", self._command.text())
        self._result.show_loading(f"Waiting for {plan.recipient.name}…")
        self._stages.setCurrentWidget(self._result)
        self.set_buttons("", "Stop")
        ask = partial(facade.judge.ask, progress=report_progress)
        try:
            self._show_opinion(await self._host.run(ask, plan, mode=Mode.APART, key=_JOB))
        except InspectorError as error:
            self._result.show_empty("There is no opinion", str(error), tone=Tone.WARNING, icon="")
            self.set_buttons("", "Close")
            self._again.show()

    def _show_opinion(self, opinion: Opinion) -> None:
        self._opinion = opinion
        self._answer.fill(*_cards(opinion, self._selection.entry.text))
        self._result.show_content()
        self._stages.setCurrentWidget(self._result)
        self.set_buttons("Reword…" if opinion.wording else "", "Close")
        self._again.show()


def _cards(opinion: Opinion, memory: str) -> list[Item]:
    verdict = Label(opinion.verdict.sentence, "strong"), HighlightedText(opinion.reason)
    items: list[Item] = [
        Label(dotted(day(opinion.time), opinion.label), "muted"),
        text_card("The memory", clip(memory, 700)),
        Card(*verdict, tone=_TONES[opinion.verdict]),
    ]
    for piece in opinion.quotes:
        if piece.speaker:
            items.append(QuoteCard(Quote(piece.thread_id, piece.speaker, piece.text, piece.time)))
        else:
            items.append(text_card(piece.label, piece.text))
    if opinion.caveat:
        items.append(Label(opinion.caveat, tone=Tone.WARNING))
    if opinion.wording:
        items.append(text_card("The model’s wording", opinion.wording))
    return items


SECOND_OPINION = EntryCommand(
    "Second opinion…",
    "J",
    _open,
    "Ask a model about this entry. You see what is sent first.",
    lambda selection: len(selection.entries) == 1,
)
