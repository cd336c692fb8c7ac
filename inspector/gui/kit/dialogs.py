"""Dialogs. None of them blocks, and each deletes itself. Await its answer in a flow, or take it in `then`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QShortcut, QTextCursor
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QPlainTextEdit, QWidget

from inspector.gui.kit.jobs import Later
from inspector.gui.kit.labels import Button, Label
from inspector.gui.kit.layout import Column, Item, Panel, hbox, vbox
from inspector.gui.kit.lists import RowList
from inspector.gui.kit.text import HighlightedText
from inspector.gui.rows import Row
from inspector.text.wording import clip

T = TypeVar("T")
_ThenPath = Callable[[Path], object] | None


class Dialog(QDialog):
    """A title, a body and buttons. `ok` accepts it, as Enter and Ctrl+Enter do; with no `ok` there is only Close."""

    def __init__(self, parent: QWidget, title: str, ok: str = "", width: int = 520) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.heading = Label(title, "heading")
        self.body = vbox()
        self.ok = Button(ok or "Close", self.accept if ok else self.reject, "primary" if ok else "normal")
        buttons = QDialogButtonBox()
        buttons.addButton(self.ok, QDialogButtonBox.ButtonRole.AcceptRole)
        self.cancel = Button("Cancel", self.reject)
        if ok:
            buttons.addButton(self.cancel, QDialogButtonBox.ButtonRole.RejectRole)
        self.ok.setDefault(True)
        self.footer = hbox(buttons)
        self.setLayout(vbox(self.heading, self.body, self.footer, gap=14, grow=self.body, margins=(22, 20, 22, 18)))
        self.setMinimumWidth(width)
        QShortcut("Ctrl+Return", self).activated.connect(self.ok.click)

    def add(self, *items: Item, grow: Item = None) -> None:
        self.body.addLayout(vbox(*items, grow=grow), 1 if grow else 0)

    def set_buttons(self, ok: str, cancel: str = "Cancel") -> None:
        """For a dialog with several stages. An empty `ok` hides that button."""
        self.ok.setText(ok)
        self.ok.setVisible(bool(ok))
        self.ok.setEnabled(bool(ok))
        self.cancel.setText(cancel)
        (self.ok if ok else self.cancel).setFocus()

    def answer(self, read: Callable[[], T], then: Callable[[T], object] | None = None) -> Later[T]:
        """Open it. If it is accepted, `read` gives the answer."""
        later = Later(then)
        self.accepted.connect(lambda: later.finish(read()))
        self.open()
        return later

    def open(self) -> None:
        if not self.testAttribute(Qt.WidgetAttribute.WA_Resized):
            width = self.minimumWidth()
            self.resize(width, max(self.heightForWidth(width), self.minimumSizeHint().height()))
        super().open()


class TextDialog(Dialog):
    """Asks for some words. Enter accepts, and Shift+Enter starts a new line."""

    def __init__(self, parent: QWidget, title: str, ok: str, text: str, *above: Item) -> None:
        super().__init__(parent, title, ok, 560)
        self.editor = QPlainTextEdit(text)
        self.editor.setAccessibleName(title)
        self.editor.setTabChangesFocus(True)
        self.editor.setFixedHeight(self.fontMetrics().height() * 7)
        self.editor.moveCursor(QTextCursor.MoveOperation.End)
        self.editor.installEventFilter(self)
        self.editor.textChanged.connect(self._check)
        self.add(*above, self.editor)
        self.editor.setFocus()
        self._check()

    def text(self) -> str:
        return self.editor.toPlainText().strip()

    def ask(self, then: Callable[[str], object] | None = None) -> Later[str]:
        return self.answer(self.text, then)

    def accept_nothing(self) -> None:
        self.editor.clear()
        self.accept()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return False
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.editor.insertPlainText("\n")
        else:
            self.ok.click()
        return True

    def _check(self) -> None:
        self.ok.setEnabled(bool(self.text()))


class ChoiceDialog(Dialog):
    """Asks for one of some rows, and passes its key on."""

    def __init__(
        self, parent: QWidget, title: str, advice: str, rows: list[Row], then: Callable[[str], object] | None = None
    ) -> None:
        super().__init__(parent, title, "Preview", 560)
        self.rows = RowList(title)
        self.rows.set_rows(rows)
        self.rows.opened.connect(self.accept)
        self.rows.setFixedHeight(self.rows.line_height(2) * max(2, min(len(rows), 6)) + 2)
        self.add(Label(advice, "muted"), Panel("", self.rows))
        self.ok.setEnabled(bool(rows))
        self.rows.setFocus()
        self.choice = Later(then)
        self.accepted.connect(lambda: self.choice.finish((self.rows.current() or rows[0]).key))

    def ask(self) -> Later[str]:
        self.open()
        return self.choice


def show_message(parent: QWidget, title: str, message: str) -> None:
    dialog = Dialog(parent, title)
    dialog.add(HighlightedText(clip(message, 1500)))
    dialog.open()


def show_column(parent: QWidget, title: str, size: tuple[int, int], *items: Item) -> Dialog:
    """Something to read, which scrolls."""
    dialog, column = Dialog(parent, title), Column(*items, margin=0)
    dialog.add(column, grow=column)
    dialog.resize(*size)
    column.setFocus()
    dialog.open()
    return dialog


def confirm(
    parent: QWidget, title: str, message: str, ok: str, then: Callable[[], object] | None = None, *, grave: bool = False
) -> Later[None]:
    """If it is `grave`, Enter cancels."""
    dialog = Dialog(parent, title, ok)
    (dialog.cancel if grave else dialog.ok).setFocus()
    dialog.add(HighlightedText(message))
    return dialog.answer(lambda: None, lambda _: then and then())


def ask_text(
    parent: QWidget, title: str, then: Callable[[str], object], *above: Item, text: str = "", ok: str = "Save"
) -> None:
    TextDialog(parent, title, ok, text, *above).ask(then)


def ask_folder(parent: QWidget, title: str, then: _ThenPath = None, start: Path | None = None) -> Later[Path]:
    dialog = QFileDialog(parent.window(), title, str(start or Path.home()))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _ask_path(dialog, then)


def ask_file(
    parent: QWidget, title: str, then: _ThenPath = None, start: Path | None = None, *, save: bool = False
) -> Later[Path]:
    dialog = QFileDialog(parent.window(), title, str(start or Path.home()))
    dialog.setFileMode(QFileDialog.FileMode.AnyFile if save else QFileDialog.FileMode.ExistingFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave if save else QFileDialog.AcceptMode.AcceptOpen)
    return _ask_path(dialog, then)


def _ask_path(dialog: QFileDialog, then: _ThenPath) -> Later[Path]:
    later = Later(then)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFilter(dialog.filter() | dialog.filter().Hidden)  # what we work on lives in dot-folders
    dialog.fileSelected.connect(lambda name: later.finish(Path(name)))
    dialog.open()
    return later
