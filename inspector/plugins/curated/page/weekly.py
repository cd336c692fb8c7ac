"""The Weekly tab: how much of each inbox is lessons with evidence, and how much is junk."""

from __future__ import annotations

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from inspector.gui.kit import Column, Host, Item, Label, Panel, Panes, Row, Tone, boxed, colors, count, hbox, vbox
from inspector.plugins.curated.overview import Tally
from inspector.plugins.curated.page.board import Board
from inspector.plugins.curated.page.jobs import RootView


class WeeklyBoard(Board):
    def __init__(self, host: Host) -> None:
        super().__init__(host, "Inboxes")
        self._detail = Column()
        panels = (Panel("Inboxes", self.rows), 2), (Panel("Lessons with evidence, and junk", self._detail), 3)
        self.arrange(Panes("curated-weekly", *panels))

    def show_roots(self, views: list[RootView]) -> None:
        self.rows.set_rows([Row(each.place, each.name, _summary(each.weekly.waiting), data=each) for each in views])
        self.state.show_content()

    def show_row(self, row: Row | None) -> None:
        weekly = row.data.weekly if row else None
        if weekly is None or weekly.problem:
            self._detail.fill(Label(weekly.problem if weekly else ""))
            return
        weeks = {f"Week of {monday.day} {monday:%B}": tally for monday, tally in weekly.weeks.items()}
        most = max(tally.total for tally in weeks.values())
        self._detail.fill(
            _period("In the inbox today", weekly.waiting, weekly.waiting.total),
            Label("Proposed each week, with what was promoted or archived since", "section"),
            *(_period(name, tally, most) for name, tally in weeks.items()),
        )


def _summary(tally: Tally) -> str:
    return f"{count(tally.lessons, 'lesson')}, {tally.junk.total():,} junk" if tally.total else "No candidates"


def _period(name: str, tally: Tally, most: int) -> Item:
    head = hbox(
        Label(name, "strong" if tally.total else "muted", wrap=False), None, Label(_summary(tally), "muted", wrap=False)
    )
    bar = [_Bar(f"{name}: {_summary(tally)}", tally, most)] if tally.total else []
    return boxed(vbox(head, *bar, *([Label(f"Junk: {tally.kinds}", "small")] if tally.junk else []), gap=4))


class _Bar(QWidget):
    """Lessons are solid and junk is hatched, so colour is not the only signal. `most` fills the width."""

    def __init__(self, name: str, tally: Tally, most: int) -> None:
        super().__init__()
        self._shares = tally.lessons / most, tally.junk.total() / most
        self.setAccessibleName(name)
        self.setFixedHeight(12)

    def paintEvent(self, event: QPaintEvent) -> None:
        good, junk = (share * (self.width() - 1) for share in self._shares)
        parts = (
            (0.0, good, Tone.GOOD, Qt.BrushStyle.SolidPattern),
            (good, junk, Tone.WARNING, Qt.BrushStyle.BDiagPattern),
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for left, width, tone, pattern in parts:
                if width:
                    painter.setPen(QColor(colors().ink(tone)))
                    painter.setBrush(QBrush(QColor(colors().ink(tone)), pattern))
                    painter.drawRoundedRect(QRectF(left + 0.5, 0.5, max(width - 3, 1), self.height() - 1), 3, 3)
