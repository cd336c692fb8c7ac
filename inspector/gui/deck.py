"""Finds the pages, builds each when it is first shown, and remembers their layout."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QEvent, QObject, QPoint, QSettings, Qt
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from inspector.extension.loader import Plugins
from inspector.gui.entries.page import ENTRY_COMMANDS, as_command
from inspector.gui.kit.host import Host
from inspector.gui.kit.layout import Panes, StateView, vbox
from inspector.gui.kit.lists import RowList
from inspector.gui.kit.page import ActionBar, Commands, Page, PageSpec
from inspector.gui.pages.conversations import CONVERSATIONS
from inspector.gui.pages.decisions import DECISIONS
from inspector.gui.pages.health import HEALTH
from inspector.gui.pages.history import HISTORY
from inspector.gui.pages.memory import MEMORY
from inspector.gui.pages.review import REVIEW
from inspector.gui.pages.sees import SEES
from inspector.gui.pages.wishes import WISHES
from inspector.gui.session_jobs import never
from inspector.model import InspectorError, Problem
from inspector.storage.crashlog import report_crash
from inspector.storage.folders import WINDOW_FILE, private_folder


class Section(NamedTuple):
    """A page of the sidebar. `tabs` has the title of each view in it, by the name of its spec."""

    name: str
    title: str
    tabs: dict[str, str]


SECTIONS = (
    Section("review", "Review", {REVIEW.name: "Review"}),
    Section("memory", "Memory", {MEMORY.name: "All memories", SEES.name: "What Codex sees", HISTORY.name: "History"}),
    Section("conversations", "Conversations", {CONVERSATIONS.name: "Conversations"}),
    Section("wishes", "Wishes", {WISHES.name: "Wishes"}),
    Section("decisions", "Follow-up", {DECISIONS.name: "Your changes", HEALTH.name: "Health"}),
)
OURS = (REVIEW, MEMORY, CONVERSATIONS, HISTORY, DECISIONS, HEALTH, SEES, WISHES)  # in the order of Ctrl+1 to Ctrl+8
_ABSENT = "This plugin is not installed"
_FORMAT = 1
_MOST_HOMES = 8


def find_pages() -> tuple[list[PageSpec], list[Problem]]:
    """Ours, then the plugins'. A broken one is reported and skipped."""
    specs, problems = list(OURS), []
    plugins = Plugins()
    absent = [
        PageSpec(name, name.capitalize(), partial(message_page, _ABSENT, advice), is_set_up=never)
        for name, advice in plugins.missing.items()
    ]
    for spec in sorted((*plugins.pages(PageSpec), *absent), key=lambda spec: spec.order):
        if any(spec.name == other.name for other in specs):
            problems.append(Problem(spec.name, "A plugin's page was skipped: another page has its name."))
        else:
            specs.append(spec)
    added = tuple(as_command(command) for spec in specs for command in spec.entry_commands)
    specs = [
        replace(spec, commands=ENTRY_COMMANDS + added) if spec.commands is ENTRY_COMMANDS else spec for spec in specs
    ]
    return specs, [*problems, *plugins.problems]


def section_of(spec: PageSpec) -> Section:
    alone = Section(spec.name, spec.title, {spec.name: spec.title})
    return next((section for section in SECTIONS if spec.name in section.tabs), alone)


def message_page(title: str, advice: str, host: Host) -> Page:
    page = Page(host)
    state = StateView(Page(host))
    state.show_empty(title, advice, icon="plugin")
    page.setLayout(vbox(state))
    return page


class SavedLayout:
    """The window's size, its panes and the recent homes, in `window.ini` of our data folder.

    Nothing is written before `save`, and a file that makes no sense counts as absent.
    """

    def __init__(self, root: Path) -> None:
        self._path = root / WINDOW_FILE
        file = self._file()
        known = str(file.value("format")) == str(_FORMAT)
        self._values: dict[str, object] = {key: file.value(key) for key in file.allKeys() if known}

    def recent_homes(self) -> list[Path]:
        homes = self._values.get("homes") or []
        return [Path(str(home)) for home in (homes if isinstance(homes, list) else [homes])]

    def add_home(self, home: Path) -> None:
        homes = dict.fromkeys([home, *self.recent_homes()])
        self._values["homes"] = [str(each) for each in homes][:_MOST_HOMES]

    def restore_window(self, window: QWidget) -> bool:
        return window.restoreGeometry(self._bytes("geometry"))

    def restore_panes(self, within: QWidget) -> None:
        for panes in within.findChildren(Panes):
            panes.restoreState(self._bytes(f"panes/{panes.objectName()}"))

    def save_panes(self, within: QWidget) -> None:
        for panes in within.findChildren(Panes):
            self._values[f"panes/{panes.objectName()}"] = panes.saveState()

    def save(self, window: QWidget) -> None:
        with suppress(InspectorError):  # a layout is not worth keeping the window open for
            private_folder(self._path.parent)
            file = self._file()
            for key, value in (self._values | {"format": _FORMAT, "geometry": window.saveGeometry()}).items():
                file.setValue(key, value)
            file.sync()

    def _file(self) -> QSettings:
        return QSettings(str(self._path), QSettings.Format.IniFormat)

    def _bytes(self, key: str) -> QByteArray:
        value = self._values.get(key)
        return value if isinstance(value, QByteArray) else QByteArray()


class Sheet(QWidget):
    """A page with its commands."""

    def __init__(self, deck: QWidget, spec: PageSpec, host: Host, taken_keys: Sequence[str]) -> None:
        super().__init__(deck)  # each later change of parent would style the whole page again
        self.spec = spec
        try:
            self.page: Page = spec.build(host)
            self.commands = Commands(self.page, spec.commands, taken_keys)
        except Exception as error:
            self.page = message_page("This page could not be opened", report_crash(error, host.data_root), host)
            self.commands = Commands(self.page, ())
        self.page.commands_changed.connect(self.commands.update)
        self.page.commands_changed.connect(self._pass_focus)
        layout = vbox(self.page, grow=self.page)
        if any(command.button or command.rank for command, _ in self.commands.pairs):
            layout.addWidget(ActionBar(self.commands))
        self.setLayout(layout)
        for rows in self.page.findChildren(RowList):
            rows.chosen.connect(self.commands.update)
            rows.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            rows.customContextMenuRequested.connect(lambda point, rows=rows: self._offer(rows.mapToGlobal(point)))

    def hasHeightForWidth(self) -> bool:
        """Or a change in one page would have the deck measure them all."""
        return False

    def take_focus(self) -> None:
        """A page that is still loading gets the focus when its content appears."""
        self.setFocus()
        self._focus_target().installEventFilter(self)
        self._pass_focus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._pass_focus()
        return False

    def _focus_target(self) -> QWidget:
        target: QWidget = self.page
        while proxy := target.focusProxy():
            target = proxy
        return target

    def _pass_focus(self) -> None:
        if self.window().focusWidget() is self and self._focus_target().isVisible():
            self._focus_target().setFocus()

    def _offer(self, point: QPoint) -> None:
        if self.commands.actions:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(self.commands.actions)
            menu.popup(point)


class Deck(QStackedWidget):
    def __init__(self, layout: SavedLayout, taken_keys: Sequence[str]) -> None:
        super().__init__()
        self.sheets: dict[str, Sheet] = {}
        self._layout, self._taken_keys = layout, taken_keys

    def turn_to(self, spec: PageSpec, host: Host) -> Sheet:
        if spec.name not in self.sheets:
            self.sheets[spec.name] = Sheet(self, spec, host, self._taken_keys)
            self._layout.restore_panes(self.sheets[spec.name])
            self.addWidget(self.sheets[spec.name])
        self.setCurrentWidget(self.sheets[spec.name])
        return self.sheets[spec.name]

    def discard(self) -> None:
        self._layout.save_panes(self)
        for sheet in self.sheets.values():
            self.removeWidget(sheet)
            sheet.deleteLater()
        self.sheets.clear()
