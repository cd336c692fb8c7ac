"""The History page: a view of the versions, and a view of the entries."""

from __future__ import annotations

from PySide6.QtWidgets import QTabWidget

from inspector.gui.frame.session import INDEX
from inspector.gui.jobs import history as jobs
from inspector.gui.kit import Host, Page, StateView, Tone, vbox
from inspector.gui.pages.history.entries import EntriesView
from inspector.gui.pages.history.versions import VersionsView
from inspector.model import Problem


class HistoryPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.versions, self.entries = VersionsView(host), EntriesView(host)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("History by version or by entry")
        self.tabs.addTab(self.versions, "Versions")
        self.tabs.addTab(self.entries, "Entries")
        self.state = StateView(self.tabs)
        self.setLayout(vbox(self.state))
        self.setFocusProxy(self.versions)
        self._has_searched = False
        self.tabs.currentChanged.connect(self._switched)
        self.versions.changed.connect(self.commands_changed)
        self.entries.changed.connect(self.commands_changed)
        self.versions.lineage_wanted.connect(self.reveal)

    def refresh(self) -> None:
        self.host.run(jobs.overview, done=self._show, failed=self.state.show_error, key="history")
        if not self._has_searched:
            self.backfill()

    def reveal(self, target: str) -> None:
        """Show the lineage of the entry with this id, which may be a past one."""
        self.entries.reveal(target)
        self.tabs.setCurrentWidget(self.entries)

    def backfill(self) -> None:
        self._has_searched = True
        if not self.host.is_running(INDEX):  # that ends in a back-fill, too
            self.host.run_apart(jobs.backfill, key="backfill", done=self._backfilled)

    def switch_view(self) -> None:
        self.tabs.setCurrentIndex(1 - self.tabs.currentIndex())

    def step(self, by: int) -> None:
        self.versions.chart.step(by)

    def can_step(self, by: int) -> bool:
        return self._shows_versions and self.versions.chart.can_step(by)

    def has_change(self) -> bool:
        return self._shows_versions and self.versions.entry_id is not None

    def open_lineage(self) -> None:
        self.versions.open_lineage()

    def has_entry(self) -> bool:
        return self.has_change() if self._shows_versions else self.entries.today is not None

    def open_in_memory(self) -> None:
        if self._shows_versions:
            self.host.run(jobs.story, self.versions.entry_id, done=self._open, key="history-open")
        elif self.entries.today:
            self.host.go_to_entry(self.entries.today)

    @property
    def _shows_versions(self) -> bool:
        return self.tabs.currentWidget() is self.versions

    def _open(self, story: jobs.Story) -> None:
        if story.today:
            self.host.go_to_entry(story.today)
        else:
            self.host.tell("That entry is no longer in the store.", Tone.NEUTRAL)

    def _switched(self) -> None:
        self.setFocusProxy(self.tabs.currentWidget())
        if not self.tabs.tabBar().hasFocus():
            self.setFocus()
        self.commands_changed.emit()

    def _show(self, overview: jobs.Overview) -> None:
        self.versions.show_versions(overview.versions)
        self.entries.show_rows(overview.entries)
        if not overview.versions:
            self.state.show_empty("No history yet", "It starts when Codex first writes a summary.", icon="history")
        elif self.state.currentWidget() is not self.tabs:
            self.state.show_content()
            self.setFocus()

    def _backfilled(self, problems: list[Problem]) -> None:
        if problems:
            self.host.tell(f"{problems[0].file}: {problems[0].message}", Tone.WARNING)
        self.host.reload()
