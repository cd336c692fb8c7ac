"""The list, queue or tree of every page, and the reader of long passages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, Generic

from PySide6.QtCore import (
    QAbstractListModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    Qt,
    Signal,
)
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from inspector.gui.kit.jobs import debounced
from inspector.gui.kit.labels import tooltip
from inspector.gui.kit.painters import Index, PassagePainter, RowPainter
from inspector.gui.rows import Data, Row, Styling
from inspector.text.wording import dotted

_TOP = QModelIndex()
_Select = QItemSelectionModel.SelectionFlag
_RESIZE_DELAY_MS = 40


class RowModel(QAbstractListModel):
    """The unfolded rows of a tree as a flat list, whose view costs the same for 50 rows and for 50,000.

    `lines` holds each visible row with its depth. What the user folded is remembered by key.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []
        self.lines: list[tuple[Row, int]] = []
        self.folds: dict[str, bool] = {}

    def set_rows(self, rows: Sequence[Row]) -> None:
        self.beginResetModel()
        self.rows = list(rows)
        self.lines = list(self._flatten(rows, 0))
        self.endResetModel()

    def append_rows(self, rows: Sequence[Row]) -> None:
        self.rows.extend(rows)
        self._insert(len(self.lines), list(self._flatten(rows, 0)))

    def is_folded(self, row: Row) -> bool:
        return self.folds.get(row.key, row.folded)

    def fold(self, position: int, folded: bool) -> None:
        row, depth = self.lines[position]
        if not row.children or folded == self.is_folded(row):
            return
        self.folds[row.key] = folded
        inner = list(self._flatten(row.children, depth + 1))
        if folded:
            self.beginRemoveRows(_TOP, position + 1, position + len(inner))
            del self.lines[position + 1 : position + 1 + len(inner)]
            self.endRemoveRows()
        else:
            self._insert(position + 1, inner)
        self.dataChanged.emit(self.index(position), self.index(position))

    def position(self, key: str) -> int | None:
        return next((number for number, (row, _) in enumerate(self.lines) if row.key == key), None)

    def path(self, key: str, rows: Sequence[Row] | None = None) -> list[Row]:
        """The rows from the top down to the one with this key, folded or not. Empty if there is none."""
        for row in self.rows if rows is None else rows:
            if row.key == key:
                return [row]
            if row.children and (below := self.path(key, row.children)):
                return [row, *below]
        return []

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        row = self.lines[index.row()][0]
        if role == Qt.ItemDataRole.DisplayRole:
            return row.title
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{row.title}\n{row.subtitle}".strip())
        if role == Qt.ItemDataRole.AccessibleTextRole:
            state = ("folded" if self.is_folded(row) else "unfolded") if row.children else ""
            return dotted(row.title, row.subtitle, row.badge, state)
        return None

    def _insert(self, position: int, lines: list[tuple[Row, int]]) -> None:
        if lines:
            self.beginInsertRows(_TOP, position, position + len(lines) - 1)
            self.lines[position:position] = lines
            self.endInsertRows()

    def _flatten(self, rows: Sequence[Row], depth: int) -> Iterator[tuple[Row, int]]:
        for row in rows:
            yield row, depth
            if row.children and not self.is_folded(row):
                yield from self._flatten(row.children, depth + 1)


class RowList(QTableView, Generic[Data]):
    """Shows `Row`s. `set_rows` keeps the selection, the folds and the scroll position.

    `chosen` carries the current row, or None, when the selection changes and after `set_rows`. `opened` carries a
    row that got Enter or a double click. `near_end` asks a list that loads in parts for more.
    """

    chosen = Signal(object)
    opened = Signal(object)
    near_end = Signal()

    def __init__(self, name: str, *, subtitles: bool = True, multiple: bool = False) -> None:
        super().__init__()
        self.row_model = RowModel(self)
        self._subtitles = subtitles
        self._quiet = False
        self.setAccessibleName(name)
        self.setModel(self.row_model)
        self.setItemDelegate(RowPainter(self))
        self.setSelectionMode(self.SelectionMode.ExtendedSelection if multiple else self.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setMinimumWidth(150)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.line_height(2 if subtitles else 1))
        self.selectionModel().selectionChanged.connect(self._announce)
        self.clicked.connect(self._toggle)
        self.doubleClicked.connect(self._open)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.row_model.rowsInserted.connect(lambda _, first, last: self.fit_rows(first, last + 1))

    def open_on_click(self) -> None:
        """For rows that are links: one click opens them."""
        self.doubleClicked.disconnect(self._open)
        self.clicked.connect(self._open)

    def rows(self) -> list[Row[Data]]:
        """The rows that are not folded away, groups included."""
        return [row for row, _ in self.row_model.lines]

    def current(self) -> Row[Data] | None:
        index = self.currentIndex()
        return self.row_model.lines[index.row()][0] if index.isValid() else None

    def value(self) -> Data | None:
        """The `data` of the current row."""
        return row.data if (row := self.current()) else None

    def selected(self) -> list[Row[Data]]:
        ranges = sorted((part.top(), part.bottom()) for part in self.selectionModel().selection().toList())
        return [row for top, bottom in ranges for row, _ in self.row_model.lines[top : bottom + 1]]

    def set_rows(self, rows: Sequence[Row[Data]], *, choose: bool = True, fresh: bool = False) -> None:
        """If the current row has gone, its successor is chosen; at first, unless `choose` is off, the first leaf.

        With `fresh` these are other things altogether, and nothing of the user's place is kept.
        """
        if fresh:
            self.row_model.folds.clear()
            self.row_model.set_rows([])
            self.verticalScrollBar().setValue(0)
        current, position = self.current(), self.currentIndex().row()
        selected, scroll = {row.key for row in self.selected()}, self.verticalScrollBar().value()
        following = self.rows()[position:] if current else []
        self._quiet = True
        self.row_model.set_rows([])  # or the view would keep the old rows' heights
        self.row_model.set_rows(rows)
        self.fit_rows(0, len(self.row_model.lines))
        places = {row.key: number for number, row in enumerate(self.rows())}
        heirs = (places[row.key] for row in following if row.key in places and (row is current or not row.children))
        place = next(heirs, None)
        if place is None and places and (choose or current):
            leaves = [number for number, row in enumerate(self.rows()) if not row.children] or [0]
            place = max((number for number in leaves if number <= position), default=leaves[0])
        if place is not None:
            self._choose(place)
            if current and current.key in places:
                self._select_all(sorted(places[key] for key in selected & places.keys()))
        self.updateGeometries()
        self.verticalScrollBar().setValue(scroll)
        self._quiet = False
        self._announce()

    def append_rows(self, rows: Sequence[Row]) -> None:
        self.row_model.append_rows(rows)

    def select(self, key: str) -> bool:
        """Unfold down to a row and make it current. False if there is no such row."""
        path = self.row_model.path(key)
        for row in path:
            position = self.row_model.position(row.key) or 0
            if row.key == key:
                self._choose(position)
                self.scrollTo(self.currentIndex())
            else:
                self.row_model.fold(position, False)
        return bool(path)

    def advance(self) -> None:
        """Move on to the first row after the selection that is not a group, as every action does."""
        selected = {row.key for row in self.selected()}
        start = self.currentIndex().row() + 1
        for number, row in enumerate(self.rows()[start:], start):
            if not row.children and row.key not in selected:
                self._choose(number)
                return

    def keyboardSearch(self, search: str) -> None:
        """Letters are the keys of actions. One whose action is disabled must not move the selection."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key, position = self.current(), event.key(), self.currentIndex().row()
        if row is None:
            super().keyPressEvent(event)
        elif event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText("\n".join(each.title for each in self.selected()))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._toggle(self.currentIndex())
            self._open(self.currentIndex())
        elif key == Qt.Key.Key_Right:
            self.row_model.fold(position, False)
        elif key == Qt.Key.Key_Left and row.children and not self.row_model.is_folded(row):
            self.row_model.fold(position, True)
        elif key == Qt.Key.Key_Left:
            self.select(self.row_model.path(row.key)[-2:][0].key)
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self._choose(0 if key == Qt.Key.Key_Home else len(self.row_model.lines) - 1)
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        had_current = self.currentIndex().isValid()
        super().focusInEvent(event)
        if not had_current and not self.selectionModel().hasSelection():
            self.selectionModel().clearCurrentIndex()

    def line_height(self, lines: int) -> int:
        return self.fontMetrics().height() * lines + 12 + 2 * lines

    def fit_rows(self, first: int, last: int) -> None:
        """Give these rows their heights."""
        if self._subtitles:
            for number, (row, _) in enumerate(self.row_model.lines[first:last], first):
                if row.children and not row.subtitle:
                    self.setRowHeight(number, self.line_height(1) + 2)

    def _choose(self, position: int) -> None:
        self.selectionModel().setCurrentIndex(self.row_model.index(position), _Select.ClearAndSelect)

    def _select_all(self, positions: list[int]) -> None:
        """Neighbours go in as one range: thousands of single rows would take seconds."""
        selection = QItemSelection()
        for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]):
            together = [position for _, position in run]
            selection.select(self.row_model.index(together[0]), self.row_model.index(together[-1]))
        self.selectionModel().select(selection, _Select.Select)

    def _announce(self) -> None:
        if not self._quiet:
            self.chosen.emit(self.current())

    def _toggle(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_model.fold(index.row(), not self.row_model.is_folded(self.row_model.lines[index.row()][0]))

    def _open(self, index: QModelIndex) -> None:
        if index.isValid() and not (row := self.row_model.lines[index.row()][0]).children:
            self.opened.emit(row)

    def _scrolled(self, value: int) -> None:
        bar = self.verticalScrollBar()
        if value and value >= bar.maximum() - 2 * bar.pageStep():
            self.near_end.emit()


class Reader(RowList[Styling]):
    """A row's `data` is a Styling, its `title` the text, and its `subtitle` a caption above the text."""

    def __init__(self, name: str, *, multiple: bool = False) -> None:
        super().__init__(name, subtitles=False, multiple=multiple)
        self._painter = PassagePainter(self)
        self._refit = debounced(self, _RESIZE_DELAY_MS, self._fit_to_width)
        self.setItemDelegate(self._painter)
        self.setAutoScroll(False)  # a click in a long passage must not move it
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalScrollBar().setSingleStep(24)
        self.verticalScrollBar().setEnabled(False)
        self.verticalScrollBar().rangeChanged.connect(lambda _, end: self.verticalScrollBar().setEnabled(end > 0))
        self.selectionModel().currentChanged.connect(self._follow)

    def set_rows(self, rows: Sequence[Row[Styling]], *, choose: bool = True, fresh: bool = False) -> None:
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
