"""The timeline: one bar for each version, and the two versions being compared."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from inspector.gui.jobs.history import tone_of
from inspector.gui.kit import Tone, colors, day, dotted, tooltip
from inspector.model.history import Version

# From the axis outward. What was dropped hangs below it, so position tells them apart as well as colour.
LEGEND = {Tone.GOOD: "added", Tone.ACCENT: "rewritten", Tone.WARNING: "widened or back", Tone.DANGER: "dropped"}
_MARGIN, _WIDEST_BAR, _WIDEST_SLOT = 12, 22, 90
_SHORTEST_SCALE = 4  # entries; a lone change must not look like an upheaval


def describe(version: Version) -> str:
    return dotted(str(version.number), day(version.time), version.source.label + ", cut" * version.partial)


class Chart(QWidget):
    """Versions are evenly spaced, since several may fall within a minute. `old` and `new` are their numbers.

    A click or an arrow key picks one change. Dragging, or holding Shift, moves the older end alone.
    """

    picked = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.versions: Sequence[Version] = ()
        self.old = self.new = 0
        self._anchor = 0
        self.setFixedHeight(self.fontMetrics().height() * 6)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Timeline of versions")

    def pick(self, old: int, new: int) -> None:
        self.old, self.new = sorted(min(max(number, 1), len(self.versions)) for number in (old, new))
        version = self.versions[self.new - 1]
        self.setAccessibleDescription(f"Version {describe(version)}: {version.headline}. Compared with {self.old}.")
        self.update()
        self.picked.emit(self.old, self.new)

    def can_step(self, by: int) -> bool:
        return 2 <= self.new + by <= len(self.versions)

    def step(self, by: int) -> None:
        if self.can_step(by):
            self.pick(self.new + by - 1, self.new + by)

    def slot(self, number: int) -> QRectF:
        width = min((self.width() - 2 * _MARGIN) / max(len(self.versions), 1), _WIDEST_SLOT)
        return QRectF(_MARGIN + (number - 1) * width, 2, width, self.height() - self.fontMetrics().height() - 8)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        far = len(self.versions)
        moves: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Home: -far, Qt.Key.Key_End: far}
        if event.key() not in moves or far < 2:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pick(min(self.old + moves[event.key()], self.new - 1), self.new)
        else:
            self._pick_change(self.new + moves[event.key()])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.versions:
            return
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._anchor = self.new
            self.mouseMoveEvent(event)
        else:
            self._anchor = self._number_at(event.position().x())
            self._pick_change(self._anchor)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        number = self._number_at(event.position().x())
        if self.versions and number != self._anchor and {number, self._anchor} != {self.old, self.new}:
            self.pick(number, self._anchor)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.versions:
            version = self.versions[self._number_at(event.pos().x()) - 1]
            QToolTip.showText(event.globalPos(), tooltip(f"Version {describe(version)}\n{version.headline}"), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.versions:
            return
        stacks = [_stack(version) for version in self.versions]
        # The first version adds everything at once, which would flatten the rest.
        up = max(_SHORTEST_SCALE, *(sum(each.values()) - each[Tone.DANGER] for each in stacks[1:] or stacks))
        down = max(1, *(each[Tone.DANGER] for each in stacks))
        area = self.slot(1).adjusted(0, 6, 0, -4)
        unit = area.height() / (up + down)
        axis = area.top() + up * unit
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_choice(painter)
            painter.setPen(QColor(colors().outline))
            painter.drawLine(QPointF(_MARGIN, axis), QPointF(self.width() - _MARGIN, axis))
            for version, stack in zip(self.versions, stacks, strict=True):
                self._paint_bar(painter, version, stack, axis, unit)
            self._paint_dates(painter)

    def _paint_choice(self, painter: QPainter) -> None:
        chosen = self.slot(min(self.old + 1, self.new)).united(self.slot(self.new))
        painter.setPen(QPen(QColor(colors().accent), 1.5) if self.hasFocus() else QPen(QColor(colors().outline)))
        painter.setBrush(QColor(colors().accent_wash))
        painter.drawRoundedRect(chosen, 5, 5)

    def _paint_bar(self, painter: QPainter, version: Version, stack: dict[Tone, int], axis: float, unit: float) -> None:
        slot = self.slot(version.number)
        width = max(min(slot.width() * 0.6, _WIDEST_BAR), 1)
        left, top = slot.center().x() - width / 2, axis
        for tone, number in stack.items():
            height = number * unit if tone is Tone.DANGER else min(number * unit, top - slot.top() - 6)
            top -= 0 if tone is Tone.DANGER else height
            color = QColor(colors().ink(tone))
            color.setAlphaF(0.45 if version.partial else 0.85)
            painter.fillRect(QRectF(left, axis + 1 if tone is Tone.DANGER else top, width, max(height - 1, 0)), color)
        if not any(stack.values()):
            painter.fillRect(QRectF(left, axis - 1, width, 2), QColor(colors().faint))

    def _paint_dates(self, painter: QPainter) -> None:
        """As many as fit, from the newest back."""
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * 0.85)
        painter.setFont(font)
        painter.setPen(QColor(colors().muted))
        free, shown = float(self.width()), ""
        for version in reversed(self.versions):
            label, slot = day(version.time), self.slot(version.number)
            width = painter.fontMetrics().horizontalAdvance(label)
            left = min(max(slot.center().x() - width / 2, 2), self.width() - width - 2)
            if left + width <= free and label != shown:
                painter.drawText(QPointF(left, slot.bottom() + painter.fontMetrics().ascent() + 3), label)
                free, shown = left - 14, label

    def _pick_change(self, number: int) -> None:
        new = min(max(number, 2), len(self.versions))
        self.pick(new - 1, new)

    def _number_at(self, x: float) -> int:
        return min(max(int((x - _MARGIN) / self.slot(1).width()) + 1, 1), len(self.versions))


def _stack(version: Version) -> dict[Tone, int]:
    stack = dict.fromkeys(LEGEND, 0)
    for change, number in version.changes.items():
        stack[tone_of(change)] += number
    return stack
