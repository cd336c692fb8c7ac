"""The few containers that every page is made of, so that all pages have the same spacing."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLayout,
    QLayoutItem,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from inspector.gui.kit.labels import Button, ElidedLabel, Label, restyle
from inspector.gui.kit.theme import Icon
from inspector.gui.rows import Tone

GAP = 10
PAD = 16
Item = QWidget | QLayout | None
Margins = tuple[int, int, int, int]  # left, top, right, bottom
Offer = tuple[str, Callable[[], object]]
B = TypeVar("B", bound=QBoxLayout)


def hbox(*items: Item, gap: int = 8, grow: Item = None, margins: Margins = (0, 0, 0, 0)) -> QHBoxLayout:
    """Items side by side. `None` is empty space that stretches, and `grow` names an item that takes the room."""
    return _filled(QHBoxLayout(), items, gap, grow, margins)


def vbox(*items: Item, gap: int = GAP, grow: Item = None, margins: Margins = (0, 0, 0, 0)) -> QVBoxLayout:
    """Like `hbox`, from top to bottom."""
    return _filled(QVBoxLayout(), items, gap, grow, margins)


def _filled(box: B, items: tuple[Item, ...], gap: int, grow: Item, margins: Margins) -> B:
    box.setContentsMargins(*margins)
    box.setSpacing(gap)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, int(item is grow))
        else:
            box.addWidget(item, int(item is grow))
    return box


def table_layout(stretch: int, gap: int = 16) -> QGridLayout:
    """A grid whose column `stretch` takes the room."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(gap)
    grid.setColumnStretch(stretch, 1)
    return grid


def section(title: str, items: Iterable[Item], gap: int = 1) -> list[Item]:
    """A heading over its items, or nothing if there are none."""
    shown = list(items)
    return [vbox(Label(title, "section"), vbox(*shown, gap=gap), gap=6, margins=(0, 8, 0, 0))] if shown else []


def boxed(layout: QLayout) -> QWidget:
    """A layout as a widget, to hide it or to put it where only a widget can go."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


class Panel(QFrame):
    """A raised surface with a small title and one body. `tools` stand at the right of the title."""

    def __init__(self, title: str, body: QWidget, *tools: QWidget) -> None:
        super().__init__()
        self.title = ElidedLabel(title, "section")
        self.setAccessibleName(title)
        head = hbox(self.title, *tools, grow=self.title, margins=(PAD - 4, 8, PAD - 4, 6))
        layout = vbox(head, body, gap=0, grow=body) if title or tools else vbox(body)
        layout.setContentsMargins(4, 4, 4, 4)
        self.setLayout(layout)


class Card(QFrame):
    """A tinted block within a panel."""

    def __init__(self, *items: Item, tone: Tone = Tone.NEUTRAL, gap: int = 6) -> None:
        super().__init__()
        self.set_tone(tone)
        self.body = vbox(*items, gap=gap, margins=(12, 10, 12, 10))
        self.setLayout(self.body)

    def set_tone(self, tone: Tone) -> None:
        restyle(self, "tone", str(tone))


class Column(QScrollArea):
    """A scrolling stack of widgets: the body of a detail panel. Not for long lists; those are a `RowList`."""

    def __init__(self, *items: Item, margin: int = PAD - 4) -> None:
        super().__init__()
        self._margin = margin
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.fill(*items)

    def fill(self, *items: Item, keep_scroll: bool = False) -> None:
        """Show these in place of the old ones, which are deleted."""
        position = self.verticalScrollBar().value()
        layout = vbox(*items, None, margins=(self._margin, 4, self._margin, self._margin))
        content = boxed(layout)
        content.setObjectName("column")
        content.setMinimumWidth(1)  # never wider than the view, whatever is in it
        if old := self.takeWidget():
            old.setParent(self)  # hidden, and alive until the click that caused this has been handled
            old.deleteLater()
        self.setWidget(content)
        content.setAutoFillBackground(False)
        content.show()
        self.verticalScrollBar().setValue(position if keep_scroll else 0)


class Panes(QSplitter):
    """Panels side by side, with a share of the width each. The window remembers their sizes under `name`."""

    def __init__(self, name: str, *panes: tuple[QWidget, int], vertical: bool = False) -> None:
        super().__init__(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
        self.setObjectName(name)
        self.setHandleWidth(GAP)
        self.setChildrenCollapsible(False)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        for pane, _ in panes:
            self.addWidget(pane)
        self.setSizes([share * 1000 for _, share in panes])


class Flow(QLayout):
    """Widgets in a row that wraps, such as badges or links."""

    def __init__(self, *widgets: QWidget, gap: int = 6) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self._sizes: list[tuple[QLayoutItem, QSize]] | None = None
        self._heights: dict[int, int] = {}
        self._gap = gap
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)
        self.invalidate()

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        self._sizes, self._heights = None, {}
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            places = self._places(QRect(0, 0, width, 0))
            self._heights[width] = max((place.bottom() + 1 for _, place in places), default=0)
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(0, max((size.height() for _, size in self._measured()), default=0))

    def invalidate(self) -> None:
        self._sizes, self._heights = None, {}
        super().invalidate()

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        for item, place in self._places(area):
            item.setGeometry(place)

    def _measured(self) -> list[tuple[QLayoutItem, QSize]]:
        """The visible items. Qt asks every page for its size many times over whenever one of them changes."""
        if self._sizes is None:
            self._sizes = [(item, item.sizeHint()) for item in self._items if not item.isEmpty()]
        return self._sizes

    def _places(self, area: QRect) -> list[tuple[QLayoutItem, QRect]]:
        places, x, y, height = [], area.x(), area.y(), self.sizeHint().height()
        for item, size in self._measured():
            width = min(size.width(), area.width())
            if x > area.x() and x + width > area.right() + 1:
                x, y = area.x(), y + height + self._gap
            places.append((item, QRect(QPoint(x, y), QSize(width, height))))
            x += width + self._gap
        return places


class StateView(QStackedWidget):
    """Shows `content`, or a message in its place. It starts as loading."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.content = content
        self._icon = Icon(size=36)
        self._title, self._advice = Label(role="heading"), Label(role="muted")
        self._advice.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._button = Button("", self._accept, "primary")
        self._offer: Offer | None = None
        for label in (self._title, self._advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = boxed(vbox(None, hbox(self._icon), self._title, self._advice, hbox(self._button), None))
        middle.setMaximumWidth(460)
        around = hbox(middle, margins=(16, 0, 16, 24))
        self._message = boxed(around)
        self.addWidget(self._message)
        self.addWidget(content)
        self.show_loading()

    def hasHeightForWidth(self) -> bool:
        """It takes the room that it is given. Else Qt would lay out the hidden content to ask how tall it is."""
        return False

    def show_content(self) -> None:
        self.setCurrentWidget(self.content)

    def show_loading(self, what: str = "Reading…") -> None:
        self.show_empty("", what, icon="history")

    def show_error(self, error: Exception) -> None:
        """Fits the `failed` of a job."""
        self.show_empty("This could not be shown", f"{error}\n\nPress F5 to try again.", tone=Tone.WARNING, icon="")

    def show_empty(
        self, title: str, advice: str = "", offer: Offer | None = None, *, icon: str = "info", tone: Tone = Tone.NEUTRAL
    ) -> None:
        """`offer` is a button's text, and what it does."""
        self._icon.show_icon(icon, tone)
        self._title.setText(title)
        self._title.setVisible(bool(title))
        self._advice.setText(advice)
        self._offer = offer
        self._button.setText(offer[0] if offer else "")
        self._button.setVisible(offer is not None)
        self.setCurrentWidget(self._message)

    def _accept(self) -> None:
        if self._offer:
            self._offer[1]()
