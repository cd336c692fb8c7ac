"""The Health page: a view of the checks, and a view of the threads."""

from __future__ import annotations

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QTabWidget

from inspector.gui.kit import Host, Page, vbox
from inspector.gui.pages.health.checks import ChecksView
from inspector.gui.pages.health.threads import ThreadsView


class HealthPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.checks, self.threads = ChecksView(host), ThreadsView(host)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Health by check or by thread")
        self.tabs.addTab(self.checks, "Checks")
        self.tabs.addTab(self.threads, "Threads")
        self.setLayout(vbox(self.tabs))
        self.setFocusProxy(self.checks.rows)
        self.tabs.currentChanged.connect(self._switched)
        self.checks.rows.chosen.connect(self.commands_changed)
        self.threads.rows.chosen.connect(self.commands_changed)
        self.threads.rows.opened.connect(self.open_thread)
        self.checks.threads_wanted.connect(self._show_failed)

    def refresh(self) -> None:
        (self.threads if self._shows_threads else self.checks).refresh()

    def reveal(self, target: str) -> None:
        """Say what became of the thread with this id."""
        self.threads.filter(words=target)
        self.tabs.setCurrentWidget(self.threads)

    def switch_view(self) -> None:
        self.tabs.setCurrentIndex(1 - self.tabs.currentIndex())

    def has_rollout(self) -> bool:
        fate = self.threads.fate
        return self._shows_threads and fate is not None and fate.thread.path is not None

    def open_thread(self) -> None:
        if self.threads.fate and self.has_rollout():
            self.host.go_to_turn(self.threads.fate.thread.id)

    def text(self) -> str:
        fate, row = self.threads.fate, self.checks.rows.current()
        if self._shows_threads:
            return f"{fate.thread.id}: {fate.message} {fate.advice}".strip() if fate else ""
        return f"{row.title}: {row.data.text}" if row else ""

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(self.text())
        self.host.tell("Copied.")

    @property
    def _shows_threads(self) -> bool:
        return self.tabs.currentWidget() is self.threads

    def _show_failed(self, outcome: str) -> None:
        self.threads.filter(outcome)
        self.tabs.setCurrentWidget(self.threads)

    def _switched(self) -> None:
        self.setFocusProxy(self.threads.rows if self._shows_threads else self.checks.rows)
        if not self.tabs.tabBar().hasFocus():
            self.setFocus()
        self.refresh()
        self.commands_changed.emit()
