"""The page: four views of the same roots."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher
from PySide6.QtWidgets import QTabWidget

from inspector.gui.kit import Host, Page, StateView, vbox
from inspector.plugins.curated.page import jobs
from inspector.plugins.curated.page.board import Board
from inspector.plugins.curated.page.inbox import InboxBoard
from inspector.plugins.curated.page.lessons import LessonsBoard
from inspector.plugins.curated.page.registry import RegistryBoard, add_project
from inspector.plugins.curated.page.weekly import WeeklyBoard

_INTRODUCTION = (
    "Curated memory is plain files in a project. Codex proposes lessons there, and each needs evidence and your review."
    " A folder that you already keep by hand stays as it is."
)


class CuratedPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.inbox, self.lessons, self.registry = InboxBoard(host), LessonsBoard(host), RegistryBoard(host)
        self._boards: dict[str, Board] = {
            "Inbox": self.inbox,
            "Lessons": self.lessons,
            "Registry": self.registry,
            "Weekly": WeeklyBoard(host),
        }
        self._tabs = QTabWidget()
        self._tabs.tabBar().setAccessibleName("Views of curated memory")
        for name, board in self._boards.items():
            self._tabs.addTab(board, name)
            board.changed.connect(self.commands_changed)
        self._state = StateView(self._tabs)
        self.setLayout(vbox(self._state))
        self.setFocusProxy(self.inbox)
        self._wanted: str | None = None
        self._watcher = QFileSystemWatcher(self)  # the window watches only the Codex home
        self._watcher.fileChanged.connect(self.refresh)
        self._tabs.currentChanged.connect(self._switched)

    def refresh(self) -> None:
        self.host.run(jobs.views, done=self._show, failed=self._state.show_error, key="curated")

    def reveal(self, target: str) -> None:
        """Show the lesson that has this entry id."""
        self._tabs.setCurrentWidget(self.lessons)
        self._wanted = None if self.lessons.rows.select(target) else target

    def shows(self, board: Board) -> bool:
        return self._state.currentWidget() is self._tabs and self._tabs.currentWidget() is board

    def next_view(self) -> None:
        self._tabs.setCurrentIndex((self._tabs.currentIndex() + 1) % self._tabs.count())

    def _switched(self) -> None:
        self.setFocusProxy(self._tabs.currentWidget())
        if not self._tabs.tabBar().hasFocus():
            self.setFocus()
        self.commands_changed.emit()

    def _show(self, views: list[jobs.RootView]) -> None:
        for board in self._boards.values():
            board.show_roots(views)
        counts = {
            "Inbox": sum(not each.record.mark for view in views for each in view.candidates),
            "Lessons": sum(bool(each.warning) for view in views for each in view.lessons),
            "Registry": sum(bool(view.listing.remark) for view in views),
        }
        for position, ((name, number), what) in enumerate(
            zip(counts.items(), ("new", "unreviewed", "to check"), strict=True)
        ):
            self._tabs.setTabText(position, f"{name} ({number:,} {what})" if number else name)
        if not views:
            offer = "Set up a project…", partial(add_project, self.host)
            self._state.show_empty("No curated memory yet", _INTRODUCTION, offer, icon="curated")
        elif self._state.currentWidget() is not self._tabs:
            self._state.show_content()
            self.setFocus()
        if self._wanted:
            self.lessons.rows.select(self._wanted)
            self._wanted = None
        inboxes = {view.listing.inbox for view in views if Path(view.listing.inbox).is_file()}
        if unwatched := inboxes - set(self._watcher.files()):
            self._watcher.addPaths(list(unwatched))
        self.commands_changed.emit()
