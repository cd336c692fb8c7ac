"""The notices above a page, and the status line below it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from inspector.gui.kit import (
    Button,
    Card,
    Column,
    Dialog,
    ElidedLabel,
    HighlightedText,
    Icon,
    Label,
    Tone,
    hbox,
    vbox,
)
from inspector.gui.worker import Step

_MESSAGE_MS = 8000
_MOST_NOTICES = 100


class Notice(NamedTuple):
    text: str
    tone: Tone = Tone.ACCENT
    details: tuple[str, ...] = ()


class Banner(Card):
    """The most important notice, with a link to them all. What is dismissed stays away until the next start."""

    def __init__(self) -> None:
        super().__init__()
        self._notices: list[Notice] = []
        self._dismissed: set[Notice] = set()
        self._icon, self._text = Icon(size=16), Label()
        self._more = Button("", self._show_all, "link")
        self.body.addLayout(
            hbox(self._icon, self._text, self._more, Button("Dismiss", self._dismiss, "link"), grow=self._text)
        )
        self.body.setContentsMargins(12, 6, 8, 6)
        self.setAccessibleName("Notices")
        self.hide()

    def show_notices(self, notices: Sequence[Notice]) -> None:
        self._notices = [notice for notice in notices if notice not in self._dismissed]
        self.setVisible(bool(self._notices))
        if self._notices:
            first, *others = self._notices
            self.set_tone(first.tone)
            self._icon.show_icon("info" if first.tone is Tone.ACCENT else "", first.tone)
            self._text.setText(first.text)
            self._more.setText(f"{len(others)} more" if others else "Details")
            self._more.setVisible(bool(others or first.details))

    def _dismiss(self) -> None:
        self._dismissed.update(self._notices[:1])
        self.show_notices(self._notices)

    def _show_all(self) -> None:
        cards = [
            Card(Label(notice.text), *map(HighlightedText, notice.details[:_MOST_NOTICES]), tone=notice.tone)
            for notice in self._notices
        ]
        dialog, column = Dialog(self, "About this home"), Column(*cards, margin=0)
        dialog.add(column, grow=column)
        dialog.resize(640, 420)
        dialog.open()


class StatusLine(QWidget):
    """What has just happened at the left, and what is under way at the right. It animates nothing."""

    def __init__(self) -> None:
        super().__init__()
        self._icon, self._message = Icon(size=14), ElidedLabel(role="small")
        self._work, self._bar = Label(role="small", wrap=False), QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setFixedWidth(110)
        self._bar.setAccessibleName("Progress")
        self.stop = Button("Stop", role="link")
        self._timer = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._timer.timeout.connect(self.clear)
        self.setLayout(vbox(hbox(self._icon, self._message, self._work, self._bar, self.stop, grow=self._message)))
        self.setFixedHeight(self.fontMetrics().height() + 8)
        self.clear()
        self.show_step(None)

    def tell(self, message: str, tone: Tone) -> None:
        self._icon.show_icon(tone=tone)
        self._icon.setVisible(bool(message))
        self._message.setText(message)
        if message:
            self._timer.start()

    def clear(self) -> None:
        self.tell("", Tone.NEUTRAL)

    def show_step(self, step: Step | None, *, stoppable: bool = False) -> None:
        self._work.setVisible(step is not None)
        self._bar.setVisible(step is not None and step.total > 0)
        self.stop.setVisible(step is not None and stoppable)
        if step:
            self._work.setText(f"{step.label}…")
            self._bar.setValue(min(100, 100 * step.done // max(step.total, 1)))
