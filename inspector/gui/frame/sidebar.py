"""The list of pages, and the home that is open."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QLabel

from inspector.bundled import resource
from inspector.gui.frame.catalogue import PLUGIN_ORDER
from inspector.gui.kit import Label, PageSpec, colors, hbox, tooltip, vbox
from inspector.gui.kit.icons import paint_icon

_NAME = "Memory Inspector"
_NARROWEST, _WIDEST = 180, 240
_AROUND_TITLE = 66  # the icon and the margins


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
        look, font, area = colors(), QFont(self.font()), self.rect().adjusted(36, 0, -10, 0)
        font.setWeight(QFont.Weight.DemiBold if self.isChecked() else QFont.Weight.Normal)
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
            painter.setFont(font)
            painter.setPen(QColor(look.text))
            room = area.width() - painter.fontMetrics().horizontalAdvance(self._badge)
            title = painter.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, room)
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, title)


class Sidebar(QFrame):
    picked = Signal(str)

    def __init__(self, specs: Sequence[PageSpec]) -> None:
        super().__init__()
        self.setAccessibleName("Pages")
        bold = QFont(self.font())
        bold.setWeight(QFont.Weight.DemiBold)
        longest = max(map(QFontMetrics(bold).horizontalAdvance, (_NAME, *(spec.title for spec in specs))))
        self.setFixedWidth(min(_WIDEST, max(_NARROWEST, longest + _AROUND_TITLE)))
        self.buttons = {spec.name: SideButton(spec.name, spec.title) for spec in specs}
        self.home = SideButton("home", "Opening…")
        self.home.setAccessibleName("Switch home")
        logo = QLabel()
        logo.setPixmap(QIcon(str(resource("icons", "app.svg"))).pixmap(QSize(24, 24), 2.0))
        brand = hbox(logo, Label(_NAME, "strong", wrap=False), None)
        brand.setContentsMargins(7, 4, 0, 14)
        layout = vbox(brand, gap=2)
        first_plugin = next((spec for spec in specs if spec.order >= PLUGIN_ORDER), None)
        for spec in specs:
            if spec is first_plugin:
                heading = Label("Plugins", "section")
                heading.setContentsMargins(10, 16, 0, 4)
                layout.addWidget(heading)
            button = self.buttons[spec.name]
            button.setCheckable(True)
            button.clicked.connect(lambda _=False, name=spec.name: self.picked.emit(name))
            layout.addWidget(button)
        layout.addStretch(1)
        layout.addWidget(self.home)
        layout.setContentsMargins(8, 14, 9, 10)
        self.setLayout(layout)

    def show_home(self, name: str, store: str, about: str) -> None:
        self.home.setText(name)
        self.home.set_badge(f"store {store}" if store else "")
        self.home.setToolTip(tooltip(about))

    def mark(self, name: str) -> None:
        for each, button in self.buttons.items():
            button.setChecked(each == name)
