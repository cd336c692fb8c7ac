"""Dialogs. None of them blocks: each opens with `open()`, answers through a callback, and deletes itself."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QShortcut, QTextCursor
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QPlainTextEdit, QWidget

from inspector.gui.kit.labels import Button, Label
from inspector.gui.kit.layout import Item, Panel, hbox, vbox
from inspector.gui.kit.row_list import RowList
from inspector.gui.kit.text import HighlightedText
from inspector.gui.rows import Row
from inspector.text.wording import clip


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
        layout = vbox(self.heading, self.body, self.footer, gap=14, grow=self.body)
        layout.setContentsMargins(22, 20, 22, 18)
        self.setLayout(layout)
        self.setMinimumWidth(width)
        QShortcut("Ctrl+Return", self).activated.connect(self.ok.click)

    def add(self, *items: Item, grow: Item = None) -> None:
        self.body.addLayout(vbox(*items, grow=grow), 1 if grow else 0)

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
        self, parent: QWidget, title: str, advice: str, rows: list[Row], then: Callable[[str], object]
    ) -> None:
        super().__init__(parent, title, "Preview", 560)
        self.rows = RowList(title)
        self.rows.set_rows(rows)
        self.rows.opened.connect(self.accept)
        self.rows.setFixedHeight(self.rows.line_height(2) * max(2, min(len(rows), 6)) + 2)
        self.add(Label(advice, "muted"), Panel("", self.rows))
        self.ok.setEnabled(bool(rows))
        self.rows.setFocus()
        self.accepted.connect(lambda: then((self.rows.current() or rows[0]).key))


def show_message(parent: QWidget, title: str, message: str) -> None:
    dialog = Dialog(parent, title)
    dialog.add(HighlightedText(clip(message, 1500)))
    dialog.open()


def confirm(
    parent: QWidget, title: str, message: str, ok: str, then: Callable[[], object], *, grave: bool = False
) -> None:
    """If it is `grave`, Enter cancels."""
    dialog = Dialog(parent, title, ok)
    (dialog.cancel if grave else dialog.ok).setFocus()
    dialog.add(HighlightedText(message))
    dialog.accepted.connect(then)
    dialog.open()


def ask_text(
    parent: QWidget, title: str, then: Callable[[str], object], *above: Item, text: str = "", ok: str = "Save"
) -> None:
    dialog = TextDialog(parent, title, ok, text, *above)
    dialog.accepted.connect(lambda: then(dialog.text()))
    dialog.open()


def ask_folder(parent: QWidget, title: str, then: Callable[[Path], object], start: Path | None = None) -> None:
    dialog = _file_dialog(parent, title, then, start)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def ask_file(
    parent: QWidget, title: str, then: Callable[[Path], object], start: Path | None = None, *, save: bool = False
) -> None:
    dialog = _file_dialog(parent, title, then, start)
    dialog.setFileMode(QFileDialog.FileMode.AnyFile if save else QFileDialog.FileMode.ExistingFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave if save else QFileDialog.AcceptMode.AcceptOpen)
    dialog.open()


def _file_dialog(parent: QWidget, title: str, then: Callable[[Path], object], start: Path | None) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, str(start or Path.home()))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFilter(dialog.filter() | dialog.filter().Hidden)  # what we work on lives in dot-folders
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    return dialog
