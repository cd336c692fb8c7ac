"""The page and its commands. The keys follow Review's: D takes away, K keeps, M moves, F flags and N adds words."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher
from PySide6.QtWidgets import QTabWidget

from inspector.gui.kit import (
    ChoiceDialog,
    Command,
    EntryCommand,
    Host,
    Page,
    PageSpec,
    Row,
    Selection,
    StateView,
    flow,
    vbox,
)
from inspector.plugins.curated import overview
from inspector.plugins.curated.page.boards import Board, LessonsBoard, RegistryBoard, WeeklyBoard, add_project
from inspector.plugins.curated.page.inbox import InboxBoard
from inspector.plugins.curated.requests import plan_send
from inspector.plugins.curated.setup import plan_skill
from inspector.plugins.curated.unpromoted import is_curated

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
        self.host.run(overview.views, done=self._show, failed=self._state.show_error, key="curated")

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

    def _show(self, views: list[overview.RootView]) -> None:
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


def _has_candidate(page: CuratedPage) -> bool:
    return page.shows(page.inbox) and page.inbox.chosen is not None


def _has_either(page: CuratedPage) -> bool:
    return _has_candidate(page) or (page.shows(page.lessons) and page.lessons.chosen is not None)


def _has_root(page: CuratedPage) -> bool:
    return page.shows(page.registry) and page.registry.chosen is not None


def _is_sound(page: CuratedPage) -> bool:
    return page.shows(page.inbox) and page.inbox.chosen is not None and not page.inbox.chosen[1].is_blocked


def _is_promotable(page: CuratedPage) -> bool:
    lesson = page.lessons.chosen if page.shows(page.lessons) else None
    return bool(lesson[1].warning) if lesson else _is_sound(page)


def _act(action: str, on_lesson: str = "") -> Callable[[CuratedPage], None]:
    return lambda page: page.inbox.act(action) if page.shows(page.inbox) else page.lessons.act(on_lesson or action)


@flow
async def _send(host: Host, selection: Selection) -> None:
    rows = [Row(*each) for each in await host.run(overview.inboxes, selection.project, failed=host.show_error)]
    advice = "It becomes a candidate, with its receipt as the evidence. The memory itself stays."
    place = await ChoiceDialog(host.window, "Send to an inbox", advice, rows).ask()
    host.preview(plan_send, selection.entry.id, place, applied=selection.advance)


def _in_menu(
    text: str, key: str, run: Callable[[CuratedPage], object], enabled: Callable[[CuratedPage], bool]
) -> Command:
    return Command(text, key, run, enabled=enabled, button=False)


_COMMANDS = (
    Command("Promote…", "P", _act("promote", "accept"), "Make it a curated lesson.", _is_promotable),
    Command("Archive…", "D", _act("archive"), "Move it to the archive, with the reason.", _has_either),
    Command("Forward…", "M", lambda page: page.inbox.forward(), "Copy it to an allowed inbox.", _has_candidate),
    Command("Leave…", "K", _act("leave"), "Keep it in the inbox for now.", _has_candidate),
    Command("Conflict…", "F", _act("conflict"), "Mark it as contradicting a lesson.", _has_candidate),
    Command("Stale…", "S", _act("stale"), "Mark it as no longer true. A stale lesson is archived.", _has_either),
    Command("Reason…", "N", lambda page: page.inbox.ask_reason(), "Say why, before you act.", _has_candidate),
    _in_menu("Promote to another file…", "Shift+P", lambda page: page.inbox.promote_to(), _is_sound),
    _in_menu(
        "Promote in place of the older lesson…",
        "R",
        lambda page: page.inbox.act("promote", replaces=page.inbox.rival),
        lambda page: _is_sound(page) and page.inbox.rival is not None,
    ),
    _in_menu(
        "Open its conversation",
        "O",
        lambda page: page.inbox.open_turn(),
        lambda page: _has_candidate(page) and page.inbox.turn is not None,
    ),
    _in_menu("Pause or resume the curator…", "U", lambda page: page.registry.switch(), _has_root),
    _in_menu("Dry run of the curator", "Y", lambda page: page.registry.try_out(), _has_root),
    _in_menu(
        "Run the curator…", "G", lambda page: page.registry.run(), lambda p: _has_root(p) and p.registry.is_active
    ),
    _in_menu("Change forwarding…", "T", lambda page: page.registry.choose_target(), _has_root),
    Command("Add a project…", "A", lambda page: add_project(page.host), button=False),
    Command("Install the Codex skill…", "Shift+A", lambda page: page.host.preview(plan_skill), button=False),
    Command("Next view", "V", CuratedPage.next_view, button=False),
)
_ENTRY_COMMANDS = (
    EntryCommand(
        "Send to an inbox…",
        "I",
        _send,
        "Propose it as a curated lesson.",
        lambda selection: len(selection.entries) == 1 and not is_curated(selection.entry),
    ),
    EntryCommand(
        "Open in Curated",
        "L",
        lambda host, selection: host.go_to_page("curated", selection.entry.id),
        "Accept or archive this curated lesson.",
        lambda selection: len(selection.entries) == 1 and is_curated(selection.entry),
    ),
)
_SUMMARY = "Lessons that need evidence and a reviewer."
PAGE = PageSpec("curated", "Curated", CuratedPage, _SUMMARY, 110, _COMMANDS, _ENTRY_COMMANDS, overview.is_set_up)
