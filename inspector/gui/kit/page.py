"""What a page is, and how the table of what it can do becomes keys, menu items and buttons."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from inspector.gui.kit.labels import Button, tooltip
from inspector.gui.kit.layout import Column, Flow, Item, Panel, Panes, StateView, vbox
from inspector.gui.kit.lists import RowList
from inspector.gui.kit.theme import colors, scaled
from inspector.gui.rows import Data, Row
from inspector.model import Entry, Finding, Span

if TYPE_CHECKING:
    from inspector.gui.kit.host import Host


from collections.abc import Iterable, Sequence

from PySide6.QtCore import QObject, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu


@dataclass(frozen=True)
class Selection:
    """What an entry action is about.

    `span` is the clause or the selected words of a single entry. `findings` are those of the current row, worst
    first, and `project` is the folder that the row or its group belongs to. A handler that has finished, perhaps
    after a dialog, calls `advance` to move on to the next row.
    """

    entries: tuple[Entry, ...]
    span: Span | None = None
    findings: tuple[Finding, ...] = ()
    project: str | None = None
    advance: Callable[[], object] = lambda: None

    @property
    def entry(self) -> Entry:
        return self.entries[0]


@dataclass(frozen=True)
class Command:
    """A page's action: its button, menu item, key and line in the shortcut sheet. `run` and `enabled` get the page.

    Without `button` it is only in the menus.
    """

    text: str
    key: str
    run: Callable[[Any], object]
    tip: str = ""
    enabled: Callable[[Any], bool] = lambda page: True
    button: bool = True


@dataclass(frozen=True)
class EntryCommand:
    """An action on the entries selected in Review or Memory. A key that is taken is dropped."""

    text: str
    key: str
    run: Callable[[Host, Selection], object]
    tip: str = ""
    enabled: Callable[[Selection], bool] = lambda selection: True
    button: bool = False


@dataclass(frozen=True)
class PageSpec:
    """`build` is called when the page is first opened. `order` places it in the sidebar, and `summary` is the one
    sentence under its title. The icon is resources/icons/`name`.svg, or a plug."""

    name: str
    title: str
    build: Callable[[Host], Page]
    summary: str = ""
    order: int = 100
    commands: tuple[Command, ...] = ()
    entry_commands: tuple[EntryCommand, ...] = ()


class Page(QWidget):
    """The window draws the title above a page, and the buttons of its commands below it.

    Emit `commands_changed` when what is enabled may have changed.
    """

    commands_changed = Signal()

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host = host
        self._outdated = True
        host.changed.connect(self._outdate)

    def refresh(self) -> None:
        """Ask the worker for what to show. Called when the page is on screen and anything has changed."""

    def reveal(self, target: Any) -> None:
        """Go to what `host.go_to_page(name, target)` named. The first `refresh` may not have its answer yet."""

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._outdated:
            self._outdate()

    def _outdate(self) -> None:
        self._outdated = not self.isVisible()
        if self.isVisible():
            self.refresh()


class Tabs(Page):
    """Several pages as the tabs of one. Each refreshes only while it is on screen."""

    def __init__(self, host: Host, name: str, pages: Mapping[str, Page]) -> None:
        super().__init__(host)
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName(name)
        for title, page in pages.items():
            self.tabs.addTab(page, title)
            page.commands_changed.connect(self.commands_changed)
        self.state = StateView(self.tabs)
        self.state.show_content()
        self.setLayout(vbox(self.state))
        self.setFocusProxy(self.tabs.currentWidget())
        self.tabs.currentChanged.connect(self._follow)

    def next_tab(self) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + 1) % self.tabs.count())

    def _follow(self) -> None:
        self.setFocusProxy(self.tabs.currentWidget())
        if not self.tabs.tabBar().hasFocus():
            self.setFocus()
        self.commands_changed.emit()


class Browser(StateView, Generic[Data]):
    """A list beside the detail of its current row, which `describe` makes from that row's `data`."""

    def __init__(
        self, name: str, titles: tuple[str, str], describe: Callable[[Data], Iterable[Item]], shares: tuple[int, int]
    ) -> None:
        rows, detail = RowList[Data](titles[0]), Column()
        listing = Panel(titles[0], rows)
        super().__init__(Panes(name, (listing, shares[0]), (Panel(titles[1], detail), shares[1])))
        self.rows, self.detail, self.title, self._describe = rows, detail, listing.title, describe
        self._shown: Data | None = None
        detail.setAccessibleName(titles[1])
        self.setFocusProxy(rows)
        rows.chosen.connect(self._show_detail)

    def show_rows(self, rows: Sequence[Row[Data]]) -> None:
        self.rows.set_rows(rows)
        if rows:
            self.show_content()

    def _show_detail(self) -> None:
        if (value := self.rows.value()) != self._shown:
            self._shown = value
            self.detail.fill(*(() if value is None else self._describe(value)))


def key_text(key: str) -> str:
    """A key as this platform writes it."""
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)


class Commands(QObject):
    """The actions of one widget. Their keys work while it is on screen. A key in `taken` is left unbound."""

    def __init__(self, subject: QWidget, table: Sequence[Command], taken: Iterable[str] = ()) -> None:
        super().__init__(subject)
        self._subject = subject
        self.pairs: list[tuple[Command, QAction]] = []
        keys = {key_text(key) for key in taken}
        for command in table:
            action = QAction(command.text.replace("&", "&&"), self)
            if key_text(command.key) not in keys:
                action.setShortcut(QKeySequence(command.key))
                keys.add(key_text(command.key))
            action.setAutoRepeat(False)
            action.triggered.connect(lambda _=False, command=command: command.run(subject))
            subject.addAction(action)
            self.pairs.append((command, action))
        self.update()

    @property
    def actions(self) -> list[QAction]:
        return [action for _, action in self.pairs]

    def update(self) -> None:
        for command, action in self.pairs:
            action.setEnabled(command.enabled(self._subject))


class ActionBar(QWidget):
    """A button for each command that has one, and the others under More."""

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.setAccessibleName("Actions")
        buttons: list[Button] = [_KeyButton(command, action) for command, action in commands.pairs if command.button]
        if others := [action for command, action in commands.pairs if not command.button]:
            menu = QMenu(self)
            menu.addActions(others)
            more = Button("More…", lambda: menu.popup(more.mapToGlobal(QPoint(0, -menu.sizeHint().height()))), "quiet")
            buttons.append(more)
        self.setLayout(Flow(*buttons))


class _KeyButton(Button):
    """Shows its key as a key cap."""

    def __init__(self, command: Command, action: QAction) -> None:
        super().__init__(command.text.removesuffix("…"), action.trigger)
        self._key = key_text(action.shortcut().toString())
        self.setToolTip(tooltip(command.tip))
        self.setAccessibleDescription(command.tip)
        self.setEnabled(action.isEnabled())
        self.setProperty("keyed", bool(self._key))
        action.enabledChanged.connect(self.setEnabled)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(self._cap_width() + 3 if self._key else 0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._key:
            return
        height = self.fontMetrics().height() + 2
        cap = QRect(self.width() - self._cap_width() - 7, (self.height() - height) // 2, self._cap_width(), height)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors().hover))
            painter.drawRoundedRect(QRectF(cap), 4, 4)
            painter.setFont(scaled(self.font(), 0.85))
            painter.setPen(QColor(colors().muted if self.isEnabled() else colors().faint))
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, self._key)

    def _cap_width(self) -> int:
        return max(self.fontMetrics().height() + 2, self.fontMetrics().horizontalAdvance(self._key) + 4)
