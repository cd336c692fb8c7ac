"""The unfolded rows of a tree, as a flat list. A flat view costs the same for 50 rows and for 50,000."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from inspector.gui.kit.labels import tooltip
from inspector.gui.rows import Row
from inspector.text.wording import dotted

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()


class RowModel(QAbstractListModel):
    """`lines` holds each visible row with its depth. What the user folded is remembered by key."""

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
