"""What a page is, and the table of what it can do."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from inspector.model import Entry, Finding, Span

if TYPE_CHECKING:
    from inspector.gui.kit.host import Host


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
