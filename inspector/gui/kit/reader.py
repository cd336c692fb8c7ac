"""A RowList for reading: each row is a passage of text, shown whole. Nothing in the text is a link or an image."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import (
    QGuiApplication,
    QResizeEvent,
)

from inspector.gui.kit.passage_painter import PassagePainter
from inspector.gui.kit.row_list import RowList
from inspector.gui.kit.row_model import Index
from inspector.gui.rows import Row

_RESIZE_DELAY_MS = 40


class Reader(RowList):
    """A row's `data` is a Passage, its `title` the text, and its `subtitle` a caption above the text."""

    def __init__(self, name: str, *, multiple: bool = False) -> None:
        super().__init__(name, subtitles=False, multiple=multiple)
        self._painter = PassagePainter(self)
        self._refit = QTimer(self, singleShot=True, interval=_RESIZE_DELAY_MS)
        self._refit.timeout.connect(self._fit_to_width)
        self.setItemDelegate(self._painter)
        self.setAutoScroll(False)  # a click in a long passage must not move it
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalScrollBar().setSingleStep(24)
        self.verticalScrollBar().setEnabled(False)
        self.verticalScrollBar().rangeChanged.connect(lambda _, end: self.verticalScrollBar().setEnabled(end > 0))
        self.selectionModel().currentChanged.connect(self._follow)

    def set_rows(self, rows: Sequence[Row], *, choose: bool = True, fresh: bool = False) -> None:
        """The passage at the top of the view stays where it is, even if others have come above it."""
        top = -1 if fresh else self.rowAt(0)
        anchor = (self.rows()[top].key, self.rowViewportPosition(top)) if top >= 0 else None
        self._painter.keep_only(rows)
        super().set_rows(rows, choose=choose, fresh=fresh)
        position = self.row_model.position(anchor[0]) if anchor else None
        self._place(position or 0, anchor[1] if anchor and position is not None else 0)

    def show_row(self, key: str) -> None:
        """Select a row, and bring it into view with a little of what comes before it."""
        if self.select(key):
            self._place(self.currentIndex().row(), self.viewport().height() // 4)

    def fit_rows(self, first: int, last: int) -> None:
        self._painter.width = self.viewport().width()
        for number, (row, depth) in enumerate(self.row_model.lines[first:last], first):
            self.setRowHeight(number, self._painter.height(row, depth))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.viewport().width() != self._painter.width:
            self._refit.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.row_model.lines:
            self._painter.keep_only(())

    def _fit_to_width(self) -> None:
        current = self.currentIndex().row()
        visible = current >= 0 and self.visualRect(self.currentIndex()).intersects(self.viewport().rect())
        anchor = current if visible else max(self.rowAt(0), 0)
        offset = self.rowViewportPosition(anchor) if self.verticalScrollBar().value() else None
        self.fit_rows(0, len(self.row_model.lines))
        if offset is not None:
            self._place(anchor, offset)
        self.viewport().update()

    def _place(self, position: int, offset: int) -> None:
        self.updateGeometries()
        self.verticalScrollBar().setValue(self.verticalHeader().sectionPosition(position) - offset)

    def _follow(self, index: Index) -> None:
        if index.isValid() and QGuiApplication.mouseButtons() == Qt.MouseButton.NoButton:
            self.scrollTo(index)
