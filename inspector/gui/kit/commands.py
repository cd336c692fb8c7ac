"""Turns a table of commands into keys, menu items and buttons."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QObject, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QFont, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QWidget

from inspector.gui.kit.labels import Button, tooltip
from inspector.gui.kit.layout import Flow
from inspector.gui.kit.page import Command
from inspector.gui.kit.theme import colors


def key_text(key: str) -> str:
    """A key as this platform writes it."""
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)


class Commands(QObject):
    """The actions of one widget. Their keys work while it is on screen. A key in `taken` is left unbound."""

    def __init__(self, subject: QWidget, table: Sequence[Command], taken: Iterable[str] = ()) -> None:
        super().__init__(subject)
        self._subject = subject
        self.pairs: list[tuple[Command, QAction]] = []
        keys = {key_text(key) for key in taken}
        for command in table:
            action = QAction(command.text.replace("&", "&&"), self)
            if key_text(command.key) not in keys:
                action.setShortcut(QKeySequence(command.key))
                keys.add(key_text(command.key))
            action.setAutoRepeat(False)
            action.triggered.connect(lambda _=False, command=command: command.run(subject))
            subject.addAction(action)
            self.pairs.append((command, action))
        self.update()

    @property
    def actions(self) -> list[QAction]:
        return [action for _, action in self.pairs]

    def update(self) -> None:
        for command, action in self.pairs:
            action.setEnabled(command.enabled(self._subject))


class ActionBar(QWidget):
    """A button for each command that has one, and the others under More."""

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.setAccessibleName("Actions")
        buttons: list[Button] = [_KeyButton(command, action) for command, action in commands.pairs if command.button]
        if others := [action for command, action in commands.pairs if not command.button]:
            menu = QMenu(self)
            menu.addActions(others)
            more = Button("More…", lambda: menu.popup(more.mapToGlobal(QPoint(0, -menu.sizeHint().height()))), "quiet")
            buttons.append(more)
        self.setLayout(Flow(*buttons))


class _KeyButton(Button):
    """Shows its key as a key cap."""

    def __init__(self, command: Command, action: QAction) -> None:
        super().__init__(command.text.removesuffix("…"), action.trigger)
        self._key = key_text(action.shortcut().toString())
        self.setToolTip(tooltip(command.tip))
        self.setAccessibleDescription(command.tip)
        self.setEnabled(action.isEnabled())
        self.setProperty("keyed", bool(self._key))
        action.enabledChanged.connect(self.setEnabled)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(self._cap_width() + 3 if self._key else 0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._key:
            return
        height = self.fontMetrics().height() + 2
        cap = QRect(self.width() - self._cap_width() - 7, (self.height() - height) // 2, self._cap_width(), height)
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * 0.85)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors().hover))
            painter.drawRoundedRect(QRectF(cap), 4, 4)
            painter.setFont(font)
            painter.setPen(QColor(colors().muted if self.isEnabled() else colors().faint))
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, self._key)

    def _cap_width(self) -> int:
        return max(self.fontMetrics().height() + 2, self.fontMetrics().horizontalAdvance(self._key) + 4)
