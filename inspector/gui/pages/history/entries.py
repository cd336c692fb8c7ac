"""The entries, each with its lineage, its strength and the tasks that it reached."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from inspector.gui.entries.reach import reach_view
from inspector.gui.jobs import history as jobs
from inspector.gui.jobs.entries import Reach, reach
from inspector.gui.kit import Column, Host, Item, Label, Panel, Panes, Row, RowList, StateView, vbox
from inspector.gui.pages.history.graph import GraphKey, LineageGraph
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE


class EntriesView(QWidget):
    """`today` is the id that the entry on show has in the store, if it is still there."""

    changed = Signal()

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self.today: str | None = None
        self._wanted: str | None = None  # an entry to show that the list may not hold
        self._shown: tuple[jobs.Story, Reach | None] | None = None
        self.rows, self.detail = RowList("Entries"), Column()
        self.detail.setAccessibleName("Lineage")
        self.state = StateView(self.detail)
        lineage = Panel("Lineage", self.state, GraphKey())
        self.setLayout(vbox(Panes("history-entries", (Panel("Entries", self.rows), 2), (lineage, 3))))
        self.setFocusProxy(self.rows)
        self._is_listing = False
        self.rows.chosen.connect(self._chosen)
        self.rows.opened.connect(lambda: self.today and host.go_to_entry(self.today))

    def show_rows(self, rows: Sequence[Row]) -> None:
        self._is_listing = True
        self.rows.set_rows(rows)
        self._is_listing = False
        self._load()

    def reveal(self, entry_id: str) -> None:
        self._wanted = entry_id
        self._load()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._load()

    def _chosen(self) -> None:
        if not self._is_listing:
            self._wanted = None
            self._load()

    def _load(self) -> None:
        row = self.rows.current()
        entry_id = self._wanted or (row.data if row else None)
        if not self.isVisible():
            return
        if entry_id:
            self._host.run(jobs.story, entry_id, done=self._told, failed=self.state.show_error, key="history-story")
        else:
            self.today = None
            self.state.show_empty("", "Choose an entry to see where it came from.", icon="history")
            self.changed.emit()

    def _told(self, story: jobs.Story) -> None:
        self.today = story.today
        if self._wanted:
            self._is_listing = True
            keys = [story.today or "", *(f"{each.entry}:{each.key}" for each in reversed(story.lineage.wordings))]
            if not any(map(self.rows.select, keys)):
                self.rows.clearSelection()
            self._is_listing = False
        self._show(story, self._shown[1] if self._shown and self._shown[0] == story else None)
        if story.today:
            self._host.run(reach, story.today, done=self._reached, key="history-story")
        self.changed.emit()

    def _reached(self, found: Reach | None) -> None:
        if self._shown:
            self._show(self._shown[0], found)

    def _show(self, story: jobs.Story, found: Reach | None) -> None:
        self.state.show_content()
        if self._shown == (story, found):
            return
        is_same_entry = self._shown is not None and self._shown[0] == story
        self._shown = story, found
        items: list[Item] = [LineageGraph(story.lineage)]
        if story.lineage.subject.version is None:
            items.append(Label(f"Versions are kept of {SUMMARY_FILE} and {HANDBOOK_FILE} only.", "small"))
        self.detail.fill(*items, *([reach_view(self._host, found)] if found else []), keep_scroll=is_same_entry)
