"""Draws one row of a RowList."""

from __future__ import annotations

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inspector.gui.kit.icons import paint_icon
from inspector.gui.kit.row_model import Index, RowModel
from inspector.gui.kit.text import mark_format, utf16_length
from inspector.gui.kit.theme import colors
from inspector.gui.rows import Row, Tone
from inspector.model import Span

INDENT = 12
MARK = 16
_LONGEST_TITLE = 300
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class RowPainter(QStyledItemDelegate):
    def __init__(self, view: QAbstractItemView, model: RowModel) -> None:
        super().__init__(view)
        self._view, self._model = view, model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, depth = self._model.lines[index.row()]
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_ground(painter, option, index, option.rect)
        area = option.rect.adjusted(10 + depth * INDENT, 0, -10, 0)
        small = QFont(option.font)
        small.setPointSizeF(small.pointSizeF() * 0.9)
        height, lower = option.fontMetrics.height(), QFontMetrics(small).height() + 2 if row.subtitle else 0
        line = QRect(area.x(), area.y() + (area.height() - height - lower) // 2, area.width(), height)
        for name, color in self._marks(row):
            paint_icon(painter, name, QRect(line.x(), line.y() + (height - MARK) // 2, MARK, MARK), color)
            line.setLeft(line.x() + MARK + 7)
        painter.setFont(small)
        painter.setPen(QColor(colors().muted))
        metrics = painter.fontMetrics()
        if row.subtitle:
            below = QRect(line.x(), line.bottom() + 2, line.width(), lower)
            painter.drawText(below, _LEFT, elided(metrics, row.subtitle, below.width()))
        if row.badge:
            badge = elided(metrics, row.badge, line.width() // 2)
            painter.drawText(line, _RIGHT, badge)
            line.setRight(line.right() - metrics.horizontalAdvance(badge) - 10)
        self._paint_title(painter, QFont(option.font), row, line, heading=bool(row.children) and not depth)
        painter.restore()

    def paint_ground(self, painter: QPainter, option: QStyleOptionViewItem, index: Index, area: QRect) -> None:
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        focused = self._view.hasFocus() and self._view.currentIndex() == index
        if selected or focused or option.state & QStyle.StateFlag.State_MouseOver:
            outline = QColor(colors().accent)
            outline.setAlphaF(0.55 if focused else 0)
            painter.setPen(outline)
            painter.setBrush(QColor(colors().accent_wash if selected else colors().hover))
            painter.drawRoundedRect(QRectF(area).adjusted(2.5, 1.5, -2.5, -1.5), 7, 7)

    def _marks(self, row: Row) -> list[tuple[str, str]]:
        marks = [("folded" if self._model.is_folded(row) else "unfolded", colors().muted)] if row.children else []
        if row.icon or row.tone:
            marks.append((row.icon or f"tone-{row.tone}", colors().ink(row.tone or Tone.NEUTRAL)))
        return marks

    def _paint_title(self, painter: QPainter, font: QFont, row: Row, line: QRect, *, heading: bool) -> None:
        if heading:
            font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(QColor(colors().text))
        title = elided(painter.fontMetrics(), row.title, line.width() - 4 * len(row.spans))
        if not row.spans:
            painter.drawText(line, _LEFT, title)
            return
        layout = QTextLayout(title, font)
        layout.setFormats([format_range(title, span, mark_format(Tone.ACCENT)) for span in row.spans])
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        painter.setClipRect(line.adjusted(0, -4, 6, 4), Qt.ClipOperation.IntersectClip)
        layout.draw(painter, QPointF(line.x(), line.y() + (line.height() - layout.boundingRect().height()) / 2))


def elided(metrics: QFontMetrics, text: str, width: int) -> str:
    return metrics.elidedText(text[:_LONGEST_TITLE].replace("\n", " "), Qt.TextElideMode.ElideRight, width)


def format_range(text: str, span: Span, look: QTextCharFormat) -> QTextLayout.FormatRange:
    part = QTextLayout.FormatRange()
    part.start, part.length = utf16_length(text[: span[0]]), utf16_length(text[span[0] : span[1]])
    part.format = look
    return part
