"""What the page's tabs have in common."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inspector.gui.kit import HighlightedText, Host, Item, Label, Row, RowList, StateView, boxed, vbox
from inspector.plugins.curated.page.jobs import RootView


class Board(QWidget):
    """A list, and the chosen row in detail. A subclass lays its panels out with `arrange`."""

    changed = Signal()

    def __init__(self, host: Host, name: str) -> None:
        super().__init__()
        self.host, self.rows = host, RowList(name)
        self.setFocusProxy(self.rows)
        self.rows.chosen.connect(self._choose)

    def arrange(self, content: QWidget) -> None:
        self.state = StateView(content)
        self.setLayout(vbox(self.state))

    def show_roots(self, views: list[RootView]) -> None:
        raise NotImplementedError

    def show_row(self, row: Row | None) -> None:
        raise NotImplementedError

    def _choose(self, row: Row | None) -> None:
        self.show_row(row)
        self.changed.emit()


def labelled(label: str, text: str, *, mono: bool = False) -> list[Item]:
    """A small label over some text, or nothing if there is no text."""
    body = HighlightedText(text, mono=mono)
    body.setAccessibleName(label)
    return [boxed(vbox(Label(label, "section"), body, gap=2))] if text else []
