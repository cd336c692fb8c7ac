"""Measures and draws one passage of a Reader."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPainter,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from inspector.gui.kit.icons import paint_icon
from inspector.gui.kit.row_list import RowList
from inspector.gui.kit.row_model import Index
from inspector.gui.kit.row_painter import MARK, RowPainter, elided, format_range
from inspector.gui.kit.text import LINE_HEIGHT
from inspector.gui.kit.theme import colors, mono_font
from inspector.gui.rows import Passage, Row, Style, Tone

_SIDE = 12
_PAD = 7
_NEST = 16
_ABOVE_HEADING = 14


class PassagePainter(RowPainter):
    def __init__(self, view: RowList) -> None:
        super().__init__(view, view.row_model)
        self.width = 0  # for which rows are measured: it trails the view's while a pane is dragged
        self._layouts: dict[str, tuple[Row, int, QTextLayout]] = {}

    def keep_only(self, rows: Sequence[Row]) -> None:
        self._layouts = {row.key: self._layouts[row.key] for row in rows if row.key in self._layouts}

    def height(self, row: Row, depth: int) -> int:
        passage: Passage = row.data
        line = self._view.fontMetrics().height()
        if passage.brief:
            return line + 2 * _PAD
        text = ceil(self._layout(row, depth).boundingRect().height())
        return self._headings_height(passage) + text + 2 * _PAD + (line + 14 if row.subtitle else 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, depth = self._model.lines[index.row()]
        passage: Passage = row.data
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(option.rect, Qt.ClipOperation.IntersectClip)
        self._paint_headings(painter, option.rect, passage)
        area = option.rect.adjusted(0, self._headings_height(passage), 0, 0)
        if row.subtitle and not passage.brief:
            self._paint_bubble(painter, option, area.adjusted(0, 2, 0, -2), passage)
            area.adjust(0, 5, 0, 0)
        else:
            self.paint_ground(painter, option, index, area)
        line = QRect(_SIDE + depth * _NEST, area.y() + _PAD, 0, option.fontMetrics.height())
        line.setRight(area.right() - _SIDE)
        if row.subtitle:
            self._paint_caption(painter, row, QRect(line))
            line.translate(0, line.height() + 4)
        if not passage.brief:
            self._paint_text(painter, row, depth, line)
        painter.restore()

    def _paint_bubble(self, painter: QPainter, option: QStyleOptionViewItem, area: QRect, passage: Passage) -> None:
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.setPen(QColor(colors().accent if selected else "transparent"))
        painter.setBrush(QColor(colors().wash(passage.ground) if passage.ground else "transparent"))
        painter.drawRoundedRect(QRectF(area).adjusted(2.5, 0.5, -2.5, -0.5), 8, 8)

    def _paint_caption(self, painter: QPainter, row: Row, line: QRect) -> None:
        passage: Passage = row.data
        if row.children or row.icon:
            name = row.icon or ("folded" if self._model.is_folded(row) else "unfolded")
            paint_icon(
                painter, name, QRect(line.x() - 3, line.center().y() - MARK // 2 + 1, MARK, MARK), colors().muted
            )
            line.setLeft(line.x() + MARK + 1)
        font = self._font(0.9)
        painter.setFont(font)
        painter.setPen(QColor(colors().muted))
        painter.drawText(line, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, row.badge)
        line.setRight(line.right() - painter.fontMetrics().horizontalAdvance(row.badge) - 8)
        painter.setFont(self._font(0.9, bold=not passage.brief))
        painter.setPen(QColor(colors().ink(row.tone or Tone.NEUTRAL)))
        caption = f"{row.subtitle}    {row.title}" if passage.brief else row.subtitle
        painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, elided(painter.fontMetrics(), caption, line.width()))

    def _paint_text(self, painter: QPainter, row: Row, depth: int, line: QRect) -> None:
        left = self._left(row, depth)
        if not row.subtitle and (row.tone or row.icon):
            mark = QRect(left - MARK - 5, line.center().y() - MARK // 2 + 1, MARK, MARK)
            paint_icon(painter, row.icon or f"tone-{row.tone}", mark, colors().ink(row.tone or Tone.NEUTRAL))
        elif row.data.bullet:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors().faint))
            painter.drawEllipse(QPointF(left - 13, line.center().y() + 1.5), 2, 2)
        painter.setPen(QColor(colors().muted if row.data.struck else colors().text))
        layout = self._layout(row, depth)
        layout.draw(painter, QPointF(left, line.y()), [], QRectF(self._view.viewport().rect()))

    def _paint_headings(self, painter: QPainter, area: QRect, passage: Passage) -> None:
        line = QRect(_SIDE, area.y() - 4, area.width() - 2 * _SIDE, self._view.fontMetrics().height() + _ABOVE_HEADING)
        for level, heading in passage.headings:
            painter.setFont(self._font((1.25, 1.08, 0.92)[min(level, 2)], bold=True))
            painter.setPen(QColor(colors().text if level < 2 else colors().muted))
            painter.drawText(line, Qt.AlignmentFlag.AlignBottom, elided(painter.fontMetrics(), heading, line.width()))
            line.translate(0, line.height())

    def _headings_height(self, passage: Passage) -> int:
        return len(passage.headings) * (self._view.fontMetrics().height() + _ABOVE_HEADING)

    def _left(self, row: Row, depth: int) -> int:
        gutter = 0 if row.subtitle else MARK + 5
        return _SIDE + gutter + (depth + min(max(row.data.bullet - 1, 0), 5)) * _NEST

    def _font(self, scale: float = 1.0, *, bold: bool = False) -> QFont:
        font = QFont(self._view.font())
        font.setPointSizeF(font.pointSizeF() * scale)
        font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        return font

    def _layout(self, row: Row, depth: int) -> QTextLayout:
        known = self._layouts.get(row.key)
        if known and known[:2] == (row, self.width):
            return known[2]
        font, option = self._font(), QTextOption()
        font.setStrikeOut(row.data.struck)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout = QTextLayout(row.title.replace("\n", "\N{LINE SEPARATOR}").replace("\r", " "), font)
        layout.setTextOption(option)
        layout.setFormats([format_range(row.title, span, _look(style)) for span, style in row.data.styles])
        room, step = (
            max(self.width - self._left(row, depth) - _SIDE, 60),
            self._view.fontMetrics().height() * LINE_HEIGHT,
        )
        layout.beginLayout()
        number = 0
        while (line := layout.createLine()).isValid():
            line.setLineWidth(room)
            line.setPosition(QPointF(0, number * (step // 100)))
            number += 1
        layout.endLayout()
        self._layouts[row.key] = row, self.width, layout
        return layout


def _look(style: Style) -> QTextCharFormat:
    look = QTextCharFormat()
    if style is Style.CODE:
        look.setFont(mono_font(), QTextCharFormat.FontPropertiesInheritanceBehavior.FontPropertiesSpecifiedOnly)
    elif style is Style.STRONG:
        look.setFontWeight(QFont.Weight.DemiBold)
    else:
        look.setFontItalic(True)
    return look
