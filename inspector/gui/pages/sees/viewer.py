"""A long text, shown exactly."""

from __future__ import annotations

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from inspector.gui.kit import mark_format, mono_font
from inspector.gui.kit.text import utf16_length
from inspector.model import Span


class TextViewer(QPlainTextEdit):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._text, self._mark = "", QTextCursor()
        self.setAccessibleName(name)
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setTextInteractionFlags(self.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard)
        self.setFont(mono_font())

    def show_text(self, text: str, mark: Span | None = None) -> None:
        """The same text again keeps the reader's place."""
        if text != self._text:
            self._text = text
            self.setPlainText(text)
        self._mark = QTextCursor(self.document())
        if mark:
            start, end = (utf16_length(text[:edge].replace("\r\n", "\n")) for edge in mark)
            self._mark.setPosition(start)
            self._mark.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        self._paint_mark()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._paint_mark()

    def _paint_mark(self) -> None:
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = self._mark, mark_format()
        self.setExtraSelections([selection] if self._mark.hasSelection() else [])
