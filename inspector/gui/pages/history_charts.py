"""The drawings of History: the timeline of versions, and the graph of one entry's lineage."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
)
from PySide6.QtWidgets import QToolTip, QWidget

from inspector.gui.kit.labels import Badge, Label, tooltip
from inspector.gui.kit.layout import Card, Item, hbox, vbox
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
_LANE, _RADIUS, _BEND, _WIDEST_GUTTER = 30, 10, 34, 150
_NAMES = {Relation.TOOK_OVER: "took over", Relation.CONTRIBUTED: "contributed"}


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


def lanes_of(rows: Sequence[Wording], links: Sequence[Link]) -> dict[int, int]:
    """A wording shares the lane of the one it took over from. A lane stays taken as far as any of its links reach."""
    position = {each.key: row for row, each in enumerate(rows)}
    heirs = {link.old: link.new for link in links if link.relation is Relation.TOOK_OVER}
    lanes: dict[int, int] = {}
    taken: list[list[range]] = []
    for start in rows:
        chain: list[int] = []
        key: int | None = start.key
        while key is not None and key not in lanes and key not in chain:
            chain.append(key)
            key = heirs.get(key)
        if chain:
            ends = [end for link in links if link.old in chain or link.new in chain for end in (link.old, link.new)]
            reach = [position[each] for each in (*chain, *ends)]
            span = range(min(reach), max(reach) + 1)
            free = (lane for lane, spans in enumerate(taken) if not any(set(span) & set(other) for other in spans))
            lane = next(free, len(taken))
            if lane == len(taken):
                taken.append([])
            taken[lane].append(span)
            lanes.update(dict.fromkeys(chain, lane))
    return lanes


class LineageGraph(QWidget):
    """Each card also says its links in words, so that nothing rests on the drawing alone."""

    def __init__(self, lineage: Lineage) -> None:
        super().__init__()
        self.setAccessibleName("Lineage graph")
        self._rows = rows_of(lineage)
        self._numbers = {each.key: number for number, each in enumerate(self._rows, 1)}
        self._links = [link for link in lineage.links if link.old in self._numbers and link.new in self._numbers]
        self._lanes = lanes_of(self._rows, self._links)
        self._subject = lineage.subject.key
        self._cards = {each.key: self._card(each) for each in self._rows}
        lanes = max(self._lanes.values()) + 1
        self._lane_width = min(_LANE, _WIDEST_GUTTER / lanes)
        left_out = len(lineage.wordings) - len(self._rows)
        more = [Label(f"{count(left_out, 'further wording')} not drawn.", "small")] if left_out else []
        self.setLayout(
            vbox(*self._cards.values(), *more, margins=(round((lanes - 1) * self._lane_width) + _LANE + 2, 0, 0, 0))
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for link in self._links:
                _draw_link(painter, self._path(link), link.relation)
            for wording in self._rows:
                self._draw_node(painter, wording)

    def _card(self, wording: Wording) -> Card:
        until = f"dropped {day(wording.until)}" if wording.dropped else "" if wording.until else "in memory today"
        dates = Label(dotted(day(wording.since), until), "small")
        items: list[Item] = [
            hbox(Badge(wording.change.capitalize(), tone_of(wording.change)), dates, grow=dates),
            HighlightedText(wording.text, wording.spans, Tone.GOOD),
        ]
        if sentences := self._in_words(wording):
            items.append(Label(sentences, "small"))
        card = Card(*items, tone=Tone.ACCENT if wording.key == self._subject else Tone.NEUTRAL, gap=4)
        card.setAccessibleName(f"Wording {self._numbers[wording.key]}")
        return card

    def _in_words(self, wording: Wording) -> str:
        def listed(keys: Sequence[int]) -> str:
            return " and ".join(str(self._numbers[key]) for key in keys)

        took_over = [link for link in self._links if link.new == wording.key and link.relation is Relation.TOOK_OVER]
        gave = [link.new for link in self._links if link.old == wording.key and link.relation is Relation.CONTRIBUTED]
        by_user = ", by your decision" if any(link.by_user for link in took_over) else ""
        sentences = [f"Took over from {listed([link.old for link in took_over])}{by_user}."] if took_over else []
        return " ".join([*sentences, *([f"Contributed to {listed(gave)}."] if gave else [])])

    def _centre(self, key: int) -> QPointF:
        return QPointF(_RADIUS + 2 + self._lanes[key] * self._lane_width, self._cards[key].y() + 2 * _RADIUS)

    def _path(self, link: Link) -> QPainterPath:
        """Down the older one's lane if that is free, and else down the newer one's."""
        start, end = self._centre(link.old), self._centre(link.new)
        path = QPainterPath(start)
        if start.x() != end.x():
            lane_goes_on = any(
                self._lanes[key] == self._lanes[link.old] and start.y() < self._centre(key).y() <= end.y()
                for key in self._cards
            )
            side = _RADIUS if end.x() > start.x() else -_RADIUS
            if not lane_goes_on:
                path.lineTo(start.x(), end.y() - _BEND / 2)
                path.quadTo(QPointF(start.x(), end.y()), QPointF((start.x() + end.x() - side) / 2, end.y()))
                path.lineTo(end.x() - side, end.y())
                return path
            middle = start.y() + _BEND / 2
            path.cubicTo(QPointF(start.x(), middle), QPointF(end.x(), middle), QPointF(end.x(), start.y() + _BEND))
        path.lineTo(end.x(), end.y() - _RADIUS)
        return path

    def _draw_node(self, painter: QPainter, wording: Wording) -> None:
        centre, stands = self._centre(wording.key), wording.until is None
        ink = QColor(colors().danger if wording.dropped else colors().accent)
        painter.setPen(QPen(ink, 1.5))
        painter.setBrush(ink if stands else QColor(colors().surface))
        painter.drawEllipse(centre, _RADIUS, _RADIUS)
        painter.setPen(QColor(colors().on_accent) if stands else ink)
        box = QRectF(centre.x() - _RADIUS, centre.y() - _RADIUS, 2 * _RADIUS, 2 * _RADIUS)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(self._numbers[wording.key]))


class GraphKey(QWidget):
    """What the two kinds of line mean."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("A solid line means took over from, and a dashed one contributed to")

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(sum(metrics.horizontalAdvance(name) + 44 for name in _NAMES.values()), metrics.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        x, middle = 10.0, self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for relation, name in _NAMES.items():
                line = QPainterPath(QPointF(x, middle))
                line.lineTo(x + 26, middle)
                _draw_link(painter, line, relation)
                painter.setPen(QColor(colors().muted))
                painter.drawText(QRectF(x + 32, 0, self.width(), self.height()), Qt.AlignmentFlag.AlignVCenter, name)
                x += self.fontMetrics().horizontalAdvance(name) + 44


def _draw_link(painter: QPainter, path: QPainterPath, relation: Relation) -> None:
    took_over = relation is Relation.TOOK_OVER
    ink = QColor(colors().accent if took_over else colors().muted)
    painter.strokePath(path, QPen(ink, 2) if took_over else QPen(ink, 1.5, Qt.PenStyle.DashLine))
    painter.save()
    painter.translate(path.pointAtPercent(1))
    painter.rotate(-path.angleAtPercent(1))
    painter.setPen(QPen(ink, 1.2))
    painter.setBrush(ink if took_over else QColor(colors().surface))
    painter.drawPolygon(QPolygonF([QPointF(-1, 0), QPointF(-8, -3.5), QPointF(-8, 3.5)]))
    painter.restore()
