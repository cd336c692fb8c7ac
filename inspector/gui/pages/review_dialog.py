"""The review by a model: agree to what is sent, follow its progress, and learn how it went."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QCheckBox

from inspector.gui.kit.dialogs import Dialog, ask_folder
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import Job, flow
from inspector.gui.kit.labels import Button, Label, progress_bar
from inspector.gui.kit.layout import Card, Column, Item, hbox
from inspector.gui.kit.text import HighlightedText, TextViewer
from inspector.gui.pages.review_jobs import Reviewed, export_questions, import_answers, plan_review, run_review
from inspector.gui.rows import Tone
from inspector.gui.settings import open_settings
from inspector.gui.worker import Mode, facade
from inspector.model import InspectorError
from inspector.model.verdict import ReviewPlan
from inspector.present import consent

REVIEWING, AUTOMATIC = "reviewing", "judge.automatic"
_ABOUT = "A model reads each memory beside what you typed, and says which could hurt. It changes no memory."
T = TypeVar("T")
_MOST_REMARKS = 5
_PREPARING = "review-plan"


def start_review(host: Host) -> None:
    if host.is_running(REVIEWING):
        host.tell("A review is already under way.", Tone.NEUTRAL)
    else:
        ReviewDialog(host).open()


class ReviewDialog(Dialog):
    """Only Send sends, and it sends the very plan that is described."""

    def __init__(self, host: Host) -> None:
        super().__init__(host.window, "Review your memory", "Send", 640)
        self._host = host
        self._plan: ReviewPlan | None = None
        self._is_again = self._is_sending = False
        self._content = Column(margin=0)
        self._status, self._bar = Label(role="muted"), progress_bar("Progress")
        self._automatic = QCheckBox("From now on, review new and changed memories automatically")
        self._other_ways = (
            Button("Settings…", lambda: open_settings(host, self._prepare), "link"),
            Button("Export questions…", self._export, "link"),
            Button("Import answers…", self._import, "link"),
        )
        for button in reversed(self._other_ways):
            self.footer.insertWidget(0, button)
        self.add(self._content, self._status, self._bar, self._automatic, grow=self._content)
        self.resize(680, 440)
        self._prepare()

    @flow
    async def accept(self) -> None:
        if self._plan is None:
            self._prepare()
            return
        plan, self._is_sending, self._is_again = self._plan, True, False
        self._host.run(facade.settings.set, AUTOMATIC, self._automatic.isChecked() or None, mode=Mode.RECORD)
        kept = "This takes a few minutes. Each answer is kept as it arrives, so stopping loses none."
        self._wait("Stop", Card(Label(consent.size(plan), "strong"), Label(kept)))
        self._finish(await self._run(run_review, plan, mode=Mode.APART, key=REVIEWING))

    def done(self, result: int) -> None:
        self._host.cancel(_PREPARING)
        if self._is_sending:
            self._host.cancel(REVIEWING)
            self._host.reload()
        super().done(result)

    def _run(self, job: Callable[..., T], *arguments: object, mode: Mode = Mode.READ, key: str = _PREPARING) -> Job[T]:
        return self._host.run(job, *arguments, mode=mode, failed=self._fail, progress=self._step, key=key)

    def _prepare_all(self) -> None:
        self._is_again = True
        self._prepare()

    @flow
    async def _prepare(self) -> None:
        self._wait("Cancel", Label(_ABOUT), Label("Nothing leaves this machine until you choose Send.", "muted"))
        plan, refusal = await self._run(plan_review, self._is_again)
        if not plan.questions:
            again = Button("Review everything again…", self._prepare_all, "link")
            self._show("", "Close", Label(consent.nothing_to_send(plan)), hbox(again if plan.cases else None, None))
            return
        read = hbox(Button("Read the full text", lambda: self._read(plan), "link"), None)
        what = Card(Label(consent.size(plan), "strong"), Label(consent.contents(plan)), read)
        if plan.recipient is None:
            advice = f"{refusal} You can also export the questions, and have any model answer them."
            self._show("", "Close", Label(_ABOUT), what, _warning("There is nobody to ask yet", advice))
            return
        where = Card(Label("Where it goes", "strong"), HighlightedText(" ".join(plan.recipient.remarks)))
        self._show("Send", "Cancel", Label(_ABOUT), what, where)
        self._plan = plan
        self._automatic.setChecked(self._host.settings.get(AUTOMATIC) is True)
        self._automatic.show()

    def _read(self, plan: ReviewPlan) -> None:
        dialog, viewer = Dialog(self, "The text that will be sent"), TextViewer("The text that will be sent")
        viewer.show_text(consent.full_text(plan))
        dialog.add(viewer, grow=viewer)
        dialog.resize(860, 640)
        dialog.open()

    def _finish(self, outcome: Reviewed) -> None:
        result, standing = outcome
        self._is_sending = False
        self._host.reload()
        if not (result.failures or result.remarks):
            self._host.tell(standing)
            self.reject()
            return
        said = "\n".join([*result.failures, *result.remarks][:_MOST_REMARKS])
        kept = [Label(f"What was finished is kept. {standing}")] if result.judged else []
        self._show("Try again…", "Close", _warning("The review is not complete", said), *kept)

    def _fail(self, error: InspectorError) -> None:
        self._show("Try again…", "Close", _warning("That did not work", str(error)))

    @flow
    async def _export(self) -> None:
        folder = await ask_folder(self, "A folder for the questions")
        self._wait("Cancel")
        await self._run(export_questions, folder, self._is_again)
        self._show("", "Close", HighlightedText(f"{consent.exported(folder)} Then choose Import answers."))

    @flow
    async def _import(self) -> None:
        folder = await ask_folder(self, "The folder with the answers")
        self._wait("Close")
        self._finish(await self._run(import_answers, folder, mode=Mode.RECORD))

    def _step(self, label: str, done: int, total: int) -> None:
        self._status.setText(f"{label}: question {done + 1} of {total}…" if self._is_sending else f"{label}…")
        self._bar.setValue(100 * done // max(total, 1))

    def _wait(self, cancel: str, *items: Item) -> None:
        self._show("", cancel, *items, is_busy=True)
        self._status.setText("Starting…")
        self._bar.setValue(0)

    def _show(self, ok: str, cancel: str, *items: Item, is_busy: bool = False) -> None:
        self._plan = None
        self._content.fill(*items)
        self._automatic.hide()
        self._status.setVisible(is_busy)
        self._bar.setVisible(is_busy)
        for button in self._other_ways:
            button.setVisible(not is_busy)
        self.set_buttons(ok, cancel)


def _warning(title: str, text: str) -> Card:
    return Card(Label(title, "strong"), HighlightedText(text), tone=Tone.WARNING)
