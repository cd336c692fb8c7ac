"""One entry's lineage, drawn as a graph beside its wordings."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from inspector.gui.jobs.history import tone_of
from inspector.gui.kit import Badge, Card, HighlightedText, Item, Label, Tone, colors, count, day, dotted, hbox, vbox
from inspector.gui.pages.history.lanes import lanes_of, rows_of
from inspector.model.history import Lineage, Link, Relation, Wording

_LANE, _RADIUS, _BEND, _WIDEST_GUTTER = 30, 10, 34, 150
_NAMES = {Relation.TOOK_OVER: "took over", Relation.CONTRIBUTED: "contributed"}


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
        layout = vbox(*self._cards.values(), *more)
        layout.setContentsMargins(round((lanes - 1) * self._lane_width) + _LANE + 2, 0, 0, 0)
        self.setLayout(layout)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for link in self._links:
                _draw_link(painter, self._path(link), link.relation)
            for wording in self._rows:
                self._draw_node(painter, wording)

    def _card(self, wording: Wording) -> Card:
        until = f"dropped {day(wording.until)}" if wording.dropped else "" if wording.until else "in the store today"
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
