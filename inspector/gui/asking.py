"""The one dialog for any question to a model: agree to what is sent, follow its progress, and stop it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from inspector.gui.kit.dialogs import Dialog, ask_folder
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import Job, Later, flow
from inspector.gui.kit.labels import Button, Label, progress_bar
from inspector.gui.kit.layout import Card, Column, Item, hbox
from inspector.gui.kit.text import HighlightedText, TextViewer
from inspector.gui.rows import Tone
from inspector.gui.settings import open_settings
from inspector.gui.worker import Mode
from inspector.model import InspectorError
from inspector.present import consent

if TYPE_CHECKING:
    from inspector.workspace import Workspace

T = TypeVar("T")
_MOST_PROBLEMS = 5
_PREPARING = "preparing a question"


class Offer(NamedTuple):
    """What the user agrees to. With no `text` there is nothing to send, and `size` says why.

    `where` are the recipient's remarks, and `refusal` says why there is none. `more` is shown below the rest.
    """

    plan: Any
    size: str
    contents: str = ""
    text: str = ""
    where: Sequence[str] = ()
    refusal: str = ""
    more: Sequence[Item] = ()


@dataclass(frozen=True)
class Asking(Generic[T]):
    """One kind of question. `key` names its job, and only one of a kind runs at a time.

    `prepare`, `send`, `export` and `read_in` are jobs: bind further arguments with `partial`. `describe` is given what
    `prepare` returned, and the other jobs are given its offer's plan. `problems` keep the dialog open to be read.
    """

    key: str
    title: str
    about: str
    prepare: Callable[[Workspace], Any]
    describe: Callable[[Any], Offer]
    send: Callable[[Workspace, Any], T]
    export: Callable[[Workspace, Any, Path], object] | None = None
    read_in: Callable[[Workspace, Any, Path], T] | None = None
    problems: Callable[[T], Sequence[str]] = lambda _: ()
    waiting: str = "This takes a few minutes. Each answer is kept as it arrives, so stopping loses none."


def ask_model(host: Host, asking: Asking[T], then: Callable[[T], object] | None = None) -> Later[T]:
    """Await the result in a flow, or take it in `then`. There is none if the user cancels or stops."""
    return AskDialog(host, asking).ask(then)


class AskDialog(Dialog, Generic[T]):
    """Only Send sends, and it sends the very plan that is described."""

    def __init__(self, host: Host, asking: Asking[T]) -> None:
        super().__init__(host.window, asking.title, "Send", 640)
        self.host, self.asking = host, asking
        self._offer, self._result = Offer(None, ""), Later[T]()
        self._may_send = self._is_sending = False
        self._content = Column(margin=0)
        self._status, self._bar = Label(role="muted"), progress_bar("Progress")
        self._other_ways = [Button("Settings…", lambda: open_settings(host, self.prepare), "link")]
        if asking.export:
            self._other_ways.append(Button("Export questions…", self._export, "link"))
            self._other_ways.append(Button("Import answers…", self._import, "link"))
        for button in reversed(self._other_ways):
            self.footer.insertWidget(0, button)
        self.add(self._content, self._status, self._bar, grow=self._content)
        self.resize(680, 460)

    def ask(self, then: Callable[[T], object] | None = None) -> Later[T]:
        self._result.done = then
        if self.host.is_running(self.asking.key):
            self.host.tell("A model is already at work on that.", Tone.NEUTRAL)
            self.deleteLater()
        else:
            self.prepare()
            self.open()
        return self._result

    @flow
    async def prepare(self) -> None:
        about = self.asking.about
        self._wait("Cancel", Label(about), Label("Nothing leaves this machine until you choose Send.", "muted"))
        prepared = await self._run(self.asking.prepare)
        offer = self._offer = self.asking.describe(prepared)
        if not offer.text:
            self._show("", "Close", Label(offer.size), *offer.more)
            return
        read = hbox(Button("Read the full text", self._read, "link"), None)
        what = Card(Label(offer.size, "strong"), Label(offer.contents), read)
        if offer.refusal:
            advice = f"{offer.refusal} You can also export the questions, and have any model answer them."
            self._show("", "Close", Label(about), what, _warning("There is nobody to ask yet", advice))
            return
        where = Card(Label("Where it goes", "strong"), HighlightedText(" ".join(offer.where)))
        self._show("Send", "Cancel", Label(about), what, where, *offer.more)
        self._may_send = True

    @flow
    async def accept(self) -> None:
        if not self._may_send:
            self.prepare()
            return
        self._is_sending = True
        self.sending()
        self._wait("Stop", Card(Label(self._offer.size, "strong"), Label(self.asking.waiting)))
        self._finish(await self._run(self.asking.send, self._offer.plan, mode=Mode.APART, key=self.asking.key))

    def sending(self) -> None:
        """Called once the user has agreed."""

    def done(self, result: int) -> None:
        self.host.cancel(_PREPARING)
        if self._is_sending:
            self.host.cancel(self.asking.key)
            self.host.reload()
        super().done(result)

    def _run(self, job: Any, *arguments: object, mode: Mode = Mode.READ, key: str = _PREPARING) -> Job[Any]:
        return self.host.run(job, *arguments, mode=mode, failed=self._fail, progress=self._step, key=key)

    def _read(self) -> None:
        dialog, viewer = Dialog(self, "The text that will be sent"), TextViewer("The text that will be sent")
        viewer.show_text(self._offer.text)
        dialog.add(viewer, grow=viewer)
        dialog.resize(860, 640)
        dialog.open()

    def _finish(self, result: T) -> None:
        self._is_sending = False
        self.host.reload()
        if problems := self.asking.problems(result):
            warning = _warning("The answer is not complete", "\n".join(problems[:_MOST_PROBLEMS]))
            self._show("Try again…", "Close", warning, Label("Whatever was finished is kept."))
        else:
            self.reject()
        self._result.finish(result)

    def _fail(self, error: InspectorError) -> None:
        self._show("Try again…", "Close", _warning("That did not work", str(error)))

    @flow
    async def _export(self) -> None:
        folder = await ask_folder(self, "A folder for the questions")
        self._wait("Cancel")
        await self._run(self.asking.export, self._offer.plan, folder)
        self._show("", "Close", HighlightedText(f"{consent.exported(folder)} Then choose Import answers."))

    @flow
    async def _import(self) -> None:
        folder = await ask_folder(self, "The folder with the answers")
        self._wait("Close")
        self._finish(await self._run(self.asking.read_in, self._offer.plan, folder, mode=Mode.RECORD))

    def _step(self, label: str, done: int, total: int) -> None:
        self._status.setText(f"{label}: {done + 1} of {total}…" if self._is_sending and total else f"{label}…")
        self._bar.setValue(100 * done // max(total, 1))

    def _wait(self, cancel: str, *items: Item) -> None:
        self._show("", cancel, *items, is_busy=True)
        self._status.setText("Starting…")
        self._bar.setValue(0)

    def _show(self, ok: str, cancel: str, *items: Item, is_busy: bool = False) -> None:
        self._may_send = False
        self._content.fill(*items)
        self._status.setVisible(is_busy)
        self._bar.setVisible(is_busy)
        for button in self._other_ways:
            button.setVisible(not is_busy and (self._offer.plan is not None or button is self._other_ways[0]))
        self.set_buttons(ok, cancel)


def _warning(title: str, text: str) -> Card:
    return Card(Label(title, "strong"), HighlightedText(text), tone=Tone.WARNING)
