"""The one search box, and the page of results that it opens."""

from __future__ import annotations

from PySide6.QtCore import QRect, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit

from inspector.gui.frame.session import INDEX
from inspector.gui.jobs.search import Results, find
from inspector.gui.kit import Host, Page, PageSpec, Panel, Row, RowList, StateView, boxed, colors, hbox, one_line, vbox
from inspector.gui.kit.icons import paint_icon
from inspector.gui.kit.layout import GAP

_TYPING_MS = 180


class SearchBox(QLineEdit):
    asked = Signal(str)  # empty when the box is cleared
    descended = Signal()  # the user wants to go on to the results

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Search memory and conversations")
        self.setPlaceholderText("Search memory and conversations")
        self.setTextMargins(22, 0, 0, 0)
        self.setMaxLength(500)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(self.placeholderText()) + 76)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._pause.timeout.connect(self.ask)
        self.textEdited.connect(lambda _: self._pause.start())

    def ask(self) -> None:
        self._pause.stop()
        self.asked.emit(self.text().strip())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
            self.setModified(False)
            self.ask()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self.ask()
            self.descended.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            paint_icon(painter, "search", QRect(10, (self.height() - 16) // 2, 16, 16), colors().muted)


class SearchPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._query = self._shown = ""
        self.memory, self.conversations = RowList("Results in memory"), RowList("Results in conversations")
        self._panels = Panel("In memory", self.memory), Panel("In conversations", self.conversations)
        self._state = StateView(boxed(hbox(*self._panels, gap=GAP)))
        self._state.show_loading("Searching…")
        self.setLayout(vbox(self._state))
        self.setFocusProxy(self.memory)
        for rows in (self.memory, self.conversations):
            rows.open_on_click()
            rows.opened.connect(self._open)

    def reveal(self, target: str) -> None:
        self._query = target
        self.refresh()

    def refresh(self) -> None:
        if self._query:
            self.host.run(find, self._query, done=self._show, failed=self._state.show_error, key="search")

    def _show(self, results: Results) -> None:
        fresh, self._shown, better = self._query != self._shown, self._query, results.suggestion
        self.memory.set_rows(results.memory, fresh=fresh)
        self.conversations.set_rows(results.conversations, fresh=fresh, choose=not results.memory)
        self.setFocusProxy(self.memory if results.memory else self.conversations)
        for panel, rows in zip(self._panels, (results.memory, results.conversations), strict=True):
            panel.setVisible(bool(rows))
        if results.memory or results.conversations:
            self._state.show_content()
            self.commands_changed.emit()
            return
        advice = "Try fewer words, or the start of a word."
        if self.host.is_running(INDEX):
            advice = "Indexing is still under way. This page is brought up to date when it has finished."
        offer = (f"Search for “{better}”", lambda: self.host.go_to_page(SEARCH.name, better)) if better else None
        self._state.show_empty(f"Nothing found for “{one_line(self._query, 60)}”", advice, offer, icon="search")

    def _open(self, row: Row) -> None:
        if row.data.entry:
            self.host.go_to_entry(row.data.entry)
        else:
            self.host.go_to_turn(row.data.thread_id, row.data.turn)


SEARCH = PageSpec("search", "Search", SearchPage, 'Also try "a phrase", a prefix*, project:name or layer:notes.')
