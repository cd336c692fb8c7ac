"""What a page is, and how the table of what it can do becomes keys, menu items and buttons."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

from PySide6.QtCore import QObject, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QColor, QKeySequence, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QTabWidget, QWidget

from inspector.gui.kit.labels import Button, elided, restyle, tooltip
from inspector.gui.kit.layout import Column, Flow, Item, Panel, Panes, StateView, vbox
from inspector.gui.kit.lists import RowList
from inspector.gui.kit.theme import colors, scaled
from inspector.gui.rows import Data, Row
from inspector.model import Entry, Finding, Span

if TYPE_CHECKING:
    from inspector.gui.kit.host import Host

_MOST_BUTTONS = 3
_WIDEST_TITLE = 260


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

    The first three with `button` get one, and the others stand under More. To let the selection choose the three,
    give `rank`: 0 is the recommended action, which is drawn as such, and None is no button. `label` names the command
    by its effect on the selection, or returns "" for `text`. One that is `pinned` has a quiet button after the three.
    """

    text: str
    key: str
    run: Callable[[Any], object]
    tip: str = ""
    enabled: Callable[[Any], bool] = lambda page: True
    button: bool = True
    label: Callable[[Any], str] = lambda page: ""
    rank: Callable[[Any], int | None] | None = None
    pinned: bool = False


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
    sentence under its title. The icon is resources/icons/`name`.svg, or a plug.

    With `is_set_up`, a job, the page stays out of the sidebar until that returns True. The Plugins menu always has it.
    """

    name: str
    title: str
    build: Callable[[Host], Page]
    summary: str = ""
    order: int = 100
    commands: tuple[Command, ...] = ()
    entry_commands: tuple[EntryCommand, ...] = ()
    is_set_up: Callable[[Any], bool] | None = None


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

    updated = Signal()

    def __init__(self, subject: QWidget, table: Sequence[Command], taken: Iterable[str] = ()) -> None:
        super().__init__(subject)
        self._subject = subject
        self.pairs: list[tuple[Command, QAction]] = []
        keys = {key_text(key) for key in taken}
        for command in table:
            action = QAction(self)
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
            action.setText((command.label(self._subject) or command.text).replace("&", "&&"))
        self.updated.emit()

    def leading(self) -> list[tuple[Command, QAction]]:
        """Those that deserve a button now, best first."""
        ranks = [
            (command.rank(self._subject) if command.rank else len(self.pairs) if command.button else None, number)
            for number, (command, _) in enumerate(self.pairs)
            if not command.pinned
        ]
        return [self.pairs[number] for _, number in sorted(each for each in ranks if each[0] is not None)]

    def is_recommended(self, command: Command) -> bool:
        return command.rank is not None and command.rank(self._subject) == 0


class ActionBar(QWidget):
    """At most three buttons, then the pinned commands, and the others under More."""

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.setAccessibleName("Actions")
        self._commands = commands
        self._leading = [_KeyButton() for _ in range(_MOST_BUTTONS)]
        self._pinned = [(_KeyButton(), pair) for pair in commands.pairs if pair[0].pinned]
        self._menu, self._more = QMenu(self), Button("More…", self._offer, "quiet")
        self._others: list[QAction] = []
        self.setLayout(Flow(*self._leading, *(button for button, _ in self._pinned), self._more))
        commands.updated.connect(self._arrange)
        self._arrange()

    def _arrange(self) -> None:
        shown = [*zip(self._leading, self._commands.leading(), strict=False), *self._pinned]
        for button, (command, action) in shown:
            recommended = action.isEnabled() and self._commands.is_recommended(command)
            button.stand_for(action, command.tip, "quiet" if command.pinned else "primary" if recommended else "normal")
        for button in self._leading:
            button.setVisible(any(button is each for each, _ in shown))
        self._others = [each for each in self._commands.actions if all(each is not pair[1] for _, pair in shown)]
        self._more.setVisible(bool(self._others))

    def _offer(self) -> None:
        self._menu.clear()
        self._menu.addActions(self._others)
        self._menu.popup(self._more.mapToGlobal(QPoint(0, -self._menu.sizeHint().height())))


class _KeyButton(Button):
    """Shows its key as a key cap."""

    def __init__(self) -> None:
        super().__init__("", lambda: self._action.trigger() if self._action else None)
        self._action: QAction | None = None
        self._key = ""
        self.setProperty("keyed", True)

    def stand_for(self, action: QAction, tip: str, role: str) -> None:
        self._action, self._key = action, key_text(action.shortcut().toString())
        title = action.text().replace("&&", "&").removesuffix("…")
        self.setText(elided(self.fontMetrics(), title, _WIDEST_TITLE))
        self.setToolTip(tooltip(tip))
        self.setAccessibleDescription(tip)
        self.setEnabled(action.isEnabled())
        restyle(self, "role", role)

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
