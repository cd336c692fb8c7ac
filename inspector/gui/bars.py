"""What stands around a page: the sidebar, the notices above it, and the status line below it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QLabel, QTabBar, QWidget

from inspector.bundled import resource
from inspector.gui.deck import SECTIONS, Section
from inspector.gui.kit.dialogs import show_column
from inspector.gui.kit.jobs import debounced
from inspector.gui.kit.labels import Button, ElidedLabel, Label, progress_bar, tooltip
from inspector.gui.kit.layout import Card, hbox, vbox
from inspector.gui.kit.text import HighlightedText
from inspector.gui.kit.theme import Icon, colors, paint_icon, scaled
from inspector.gui.rows import Tone
from inspector.gui.worker import Step
from inspector.text.wording import count

_NAME = "Memory Inspector"
_NARROWEST, _WIDEST = 180, 240
_AROUND_TITLE = 66  # the icon and the margins
_MESSAGE_MS = 8000
_MOST_NOTICES = 100


class SideButton(QAbstractButton):
    """An icon, a title, and perhaps a count at the right."""

    def __init__(self, icon: str, title: str) -> None:
        super().__init__()
        self._icon, self._badge = icon, ""
        self.setText(title)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def set_badge(self, badge: str) -> None:
        self._badge = badge
        self.setAccessibleDescription(badge)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, self.fontMetrics().height() + 18)

    def paintEvent(self, event: QPaintEvent) -> None:
        look, area = colors(), self.rect().adjusted(36, 0, -10, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.isChecked() or self.underMouse() or self.hasFocus():
                painter.setPen(QColor(look.accent if self.hasFocus() else look.border))
                painter.setBrush(QColor(look.surface if self.isChecked() else look.hover))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            ink = look.accent if self.isChecked() else look.muted
            paint_icon(painter, self._icon, QRect(10, (self.height() - 18) // 2, 18, 18), ink)
            painter.setPen(QColor(look.muted))
            painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, self._badge)
            painter.setFont(scaled(self.font(), bold=self.isChecked()))
            painter.setPen(QColor(look.text))
            room = area.width() - painter.fontMetrics().horizontalAdvance(self._badge)
            title = painter.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, room)
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, title)


class Sidebar(QFrame):
    picked = Signal(str)

    def __init__(self, plugins: Sequence[Section]) -> None:
        super().__init__()
        self.setAccessibleName("Pages")
        sections, bold = (*SECTIONS, *plugins), scaled(self.font(), bold=True)
        longest = max(map(QFontMetrics(bold).horizontalAdvance, (_NAME, *(each.title for each in sections))))
        self.setFixedWidth(min(_WIDEST, max(_NARROWEST, longest + _AROUND_TITLE)))
        self.buttons = {each.name: SideButton(each.name, each.title) for each in sections}
        self._plugins, self._heading = [each.name for each in plugins], Label("Plugins", "section")
        self._heading.setContentsMargins(10, 16, 0, 4)
        self.remember = SideButton("add", "Remember…")
        self.remember.setToolTip("Tell Codex something to remember")
        self.home = SideButton("home", "Opening…")
        self.home.setAccessibleName("Switch home")
        logo = QLabel()
        logo.setPixmap(QIcon(str(resource("icons", "app.svg"))).pixmap(QSize(24, 24), 2.0))
        brand = hbox(logo, Label(_NAME, "strong", wrap=False), None, margins=(7, 4, 0, 14))
        layout = vbox(brand, gap=2, margins=(8, 14, 9, 10))
        for name, button in self.buttons.items():
            if [name] == self._plugins[:1]:
                layout.addWidget(self._heading)
            button.setCheckable(True)
            button.clicked.connect(lambda _=False, name=name: self.picked.emit(name))
            layout.addWidget(button)
        layout.addStretch(1)
        layout.addWidget(self.remember)
        layout.addWidget(self.home)
        self.setLayout(layout)

    def show_home(self, name: str, store: str, about: str) -> None:
        self.home.setText(name)
        self.home.set_badge(store)
        self.home.setToolTip(tooltip(about))

    def mark(self, name: str, not_set_up: Collection[str]) -> None:
        """A plugin that is not set up shows only while it is open."""
        for each, button in self.buttons.items():
            button.setChecked(each == name)
            button.setVisible(each == name or each not in not_set_up)
        self._heading.setVisible(any(not self.buttons[each].isHidden() for each in self._plugins))


class ViewTabs(QTabBar):
    """The views of the open page, if it has several."""

    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__(expanding=False, usesScrollButtons=False)
        self.setAccessibleName("Views")
        self.names: list[str] = []
        self.currentChanged.connect(lambda number: self.picked.emit(self.names[number]))

    def show_section(self, section: Section, view: str) -> None:
        with QSignalBlocker(self):
            if self.names != list(section.tabs):
                self.names = list(section.tabs)
                while self.count():
                    self.removeTab(0)
                for title in section.tabs.values():
                    self.addTab(title)
            self.setCurrentIndex(self.names.index(view))
        self.setVisible(len(self.names) > 1)


class Notice(NamedTuple):
    text: str
    tone: Tone = Tone.ACCENT
    details: tuple[str, ...] = ()


class Banner(Card):
    """The most important notice, with a link to them all. What is dismissed stays away until the next start.

    It stands on the first page. Every other page has only `link`, in the status line.
    """

    def __init__(self) -> None:
        super().__init__()
        self._notices: list[Notice] = []
        self._dismissed: set[Notice] = set()
        self._icon, self._text = Icon(size=16), Label()
        self._more, self.link = Button("", self._show_all, "link"), Button("", self._show_all, "link")
        self.body.addLayout(
            hbox(self._icon, self._text, self._more, Button("Dismiss", self._dismiss, "link"), grow=self._text)
        )
        self.body.setContentsMargins(12, 6, 8, 6)
        self.setAccessibleName("Notices")
        self.hide()

    def show_notices(self, notices: Sequence[Notice], *, in_full: bool) -> None:
        self._notices = [notice for notice in notices if notice not in self._dismissed]
        self.setVisible(bool(self._notices) and in_full)
        self.link.setVisible(bool(self._notices) and not in_full)
        self.link.setText(count(len(self._notices), "notice"))
        if self._notices:
            first, *others = self._notices
            self.set_tone(first.tone)
            self._icon.show_icon("info" if first.tone is Tone.ACCENT else "", first.tone)
            self._text.setText(first.text)
            self._more.setText(f"{len(others)} more" if others else "Details")
            self._more.setVisible(bool(others or first.details))

    def _dismiss(self) -> None:
        self._dismissed.update(self._notices[:1])
        self.show_notices(self._notices, in_full=True)

    def _show_all(self) -> None:
        cards = [
            Card(Label(notice.text), *map(HighlightedText, notice.details[:_MOST_NOTICES]), tone=notice.tone)
            for notice in self._notices
        ]
        show_column(self, "About this home", (640, 420), *cards)


class StatusLine(QWidget):
    """What has just happened at the left, and what is under way at the right. It animates nothing."""

    def __init__(self, notices: QWidget) -> None:
        super().__init__()
        self._icon, self._message = Icon(size=14), ElidedLabel(role="small")
        self._work, self._bar = Label(role="small", wrap=False), progress_bar("Progress", 110)
        self.stop = Button("Stop", role="link")
        self._timer = debounced(self, _MESSAGE_MS, self.clear)
        self.setLayout(hbox(self._icon, self._message, self._work, self._bar, self.stop, notices, grow=self._message))
        self.setFixedHeight(self.fontMetrics().height() + 8)
        self.clear()
        self.show_step(None)

    def tell(self, message: str, tone: Tone) -> None:
        self._icon.show_icon(tone=tone)
        self._icon.setVisible(bool(message))
        self._message.setText(message)
        if message:
            self._timer.start()

    def clear(self) -> None:
        self.tell("", Tone.NEUTRAL)

    def show_step(self, step: Step | None, *, stoppable: bool = False) -> None:
        self._work.setVisible(step is not None)
        self._bar.setVisible(step is not None and step.total > 0)
        self.stop.setVisible(step is not None and stoppable)
        if step:
            self._work.setText(f"{step.label}…")
            self._bar.setValue(min(100, 100 * step.done // max(step.total, 1)))
