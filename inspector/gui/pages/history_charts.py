"""The parts of History: the timeline of versions, and the story of one memory."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QToolTip, QWidget

from inspector.gui.kit.labels import Badge, Label, tooltip
from inspector.gui.kit.layout import Card, Item, hbox
from inspector.gui.kit.text import HighlightedText
from inspector.gui.kit.theme import colors, scaled
from inspector.gui.pages.history_jobs import tone_of
from inspector.gui.rows import Tone
from inspector.model.history import Lineage, Link, Relation, Version, Wording
from inspector.text.wording import count, day, dotted

# From the axis outward. What was dropped hangs below it, so position tells them apart as well as colour.
LEGEND = {
    Tone.GOOD: "added",
    Tone.ACCENT: "rewritten",
    Tone.WARNING: "applies more widely, or came back",
    Tone.DANGER: "dropped",
}
_MARGIN, _WIDEST_BAR, _WIDEST_SLOT = 12, 22, 90
_SHORTEST_SCALE = 4  # entries; a lone change must not look like an upheaval
_MOST_WORDINGS = 40


def version_name(version: Version) -> str:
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
        self.setAccessibleDescription(f"Version {version_name(version)}: {version.headline}. Compared with {self.old}.")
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
            QToolTip.showText(event.globalPos(), tooltip(f"Version {version_name(version)}\n{version.headline}"), self)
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
        painter.setFont(scaled(self.font(), 0.85))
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


def rows_of(lineage: Lineage) -> list[Wording]:
    """Oldest first, but never above a wording that led to it. Of a long lineage, those nearest to its subject."""
    wordings = sorted(lineage.wordings, key=lambda each: abs(each.key - lineage.subject.key))[:_MOST_WORDINGS]
    waiting = sorted(wordings, key=lambda each: each.key)
    rows = []
    while waiting:
        keys = {each.key for each in waiting}
        blocked = {link.new for link in lineage.links if link.old in keys}
        rows.append(next((each for each in waiting if each.key not in blocked), waiting[0]))
        waiting.remove(rows[-1])
    return rows


def story_cards(lineage: Lineage) -> Iterator[Item]:
    """A numbered card for each wording, which says how it links to the others."""
    rows = rows_of(lineage)
    numbers = {each.key: str(number) for number, each in enumerate(rows, 1)}
    links = [link for link in lineage.links if link.old in numbers and link.new in numbers]
    for wording in rows:
        until = f"dropped {day(wording.until)}" if wording.dropped else "" if wording.until else "in memory today"
        number, dates = Label(f"{numbers[wording.key]}.", "strong", wrap=False), dotted(day(wording.since), until)
        yield Card(
            hbox(
                number,
                Badge(wording.change.capitalize(), tone_of(wording.change)),
                Label(dates, "small", wrap=False),
                None,
            ),
            HighlightedText(wording.text, wording.spans, Tone.GOOD),
            *(Label(sentence, "small") for sentence in _links_in_words(wording.key, links, numbers)),
            tone=Tone.ACCENT if wording.key == lineage.subject.key else Tone.NEUTRAL,
            gap=4,
        )
    if left_out := len(lineage.wordings) - len(rows):
        yield Label(f"{count(left_out, 'further wording')} not shown.", "small")


def _links_in_words(key: int, links: Sequence[Link], numbers: Mapping[int, str]) -> Iterator[str]:
    for link in links:
        if link.new == key and link.relation is Relation.TOOK_OVER:
            yield f"Took over from {numbers[link.old]}{', by your decision' if link.by_user else ''}."
    if gave := [numbers[link.new] for link in links if link.old == key and link.relation is Relation.CONTRIBUTED]:
        yield f"Contributed to {' and '.join(gave)}."
