"""Draws the rows of a RowList, and measures and draws the passages of a Reader."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inspector.gui.kit.labels import elided, is_right_to_left, shortened
from inspector.gui.kit.text import LINE_HEIGHT, mark_format, utf16_length
from inspector.gui.kit.theme import colors, mono_font, paint_icon, scaled
from inspector.gui.rows import Row, Style, Styling, Tone
from inspector.model import Span

if TYPE_CHECKING:
    from inspector.gui.kit.lists import RowList

Index = QModelIndex | QPersistentModelIndex
INDENT = 12
MARK = 16
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip  # marks overhang
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SIDE = 12
_PAD = 7
_NEST = 16
_ABOVE_HEADING = 14


class RowPainter(QStyledItemDelegate):
    def __init__(self, view: RowList) -> None:
        super().__init__(view)
        self._view, self._model = view, view.row_model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, depth = self._model.lines[index.row()]
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_ground(painter, option, index, option.rect)
        area = option.rect.adjusted(10 + depth * INDENT, 0, -10, 0)
        small = self._font(0.9)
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
        self._paint_title(painter, self._font(bold=bool(row.children) and not depth), row, line)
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

    def _font(self, scale: float = 1.0, *, bold: bool = False) -> QFont:
        return scaled(self._view.font(), scale, bold=bold)

    def _marks(self, row: Row) -> list[tuple[str, str]]:
        marks = [("folded" if self._model.is_folded(row) else "unfolded", colors().muted)] if row.children else []
        if row.icon or row.tone:
            marks.append((row.icon or f"tone-{row.tone}", colors().ink(row.tone or Tone.NEUTRAL)))
        return marks

    def _paint_title(self, painter: QPainter, font: QFont, row: Row, line: QRect) -> None:
        painter.setFont(font)
        painter.setPen(QColor(colors().text))
        if not row.spans:
            painter.drawText(line, _LEFT, elided(painter.fontMetrics(), row.title, line.width()))
            return
        title = shortened(painter.fontMetrics(), row.title, line.width() - 4 * len(row.spans))
        layout = QTextLayout(title, font)
        layout.setFormats([format_range(title, span, mark_format(Tone.ACCENT)) for span in row.spans])
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        painter.setClipRect(line.adjusted(0, -4, 6, 4), Qt.ClipOperation.IntersectClip)
        layout.draw(painter, QPointF(line.x(), line.y() + (line.height() - layout.boundingRect().height()) / 2))


def format_range(text: str, span: Span, look: QTextCharFormat) -> QTextLayout.FormatRange:
    part = QTextLayout.FormatRange()
    part.start, part.length = utf16_length(text[: span[0]]), utf16_length(text[span[0] : span[1]])
    part.format = look
    return part


class PassagePainter(RowPainter):
    def __init__(self, view: RowList) -> None:
        super().__init__(view)
        self.width = 0  # for which rows are measured: it trails the view's while a pane is dragged
        self._layouts: dict[str, tuple[Row[Styling], int, QTextLayout]] = {}

    def keep_only(self, rows: Sequence[Row[Styling]]) -> None:
        self._layouts = {row.key: self._layouts[row.key] for row in rows if row.key in self._layouts}

    def height(self, row: Row[Styling], depth: int) -> int:
        passage = row.data
        line = self._view.fontMetrics().height()
        if passage.brief:
            return line + 2 * _PAD
        text = ceil(self._layout(row, depth).boundingRect().height())
        return self._headings_height(passage) + text + 2 * _PAD + (line + 14 if row.subtitle else 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, depth = self._model.lines[index.row()]
        passage = row.data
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

    def _paint_bubble(self, painter: QPainter, option: QStyleOptionViewItem, area: QRect, passage: Styling) -> None:
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.setPen(QColor(colors().accent if selected else "transparent"))
        painter.setBrush(QColor(colors().wash(passage.ground) if passage.ground else "transparent"))
        painter.drawRoundedRect(QRectF(area).adjusted(2.5, 0.5, -2.5, -0.5), 8, 8)

    def _paint_caption(self, painter: QPainter, row: Row[Styling], line: QRect) -> None:
        passage = row.data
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

    def _paint_text(self, painter: QPainter, row: Row[Styling], depth: int, line: QRect) -> None:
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

    def _paint_headings(self, painter: QPainter, area: QRect, passage: Styling) -> None:
        line = QRect(_SIDE, area.y() - 4, area.width() - 2 * _SIDE, self._view.fontMetrics().height() + _ABOVE_HEADING)
        for level, heading in passage.headings:
            painter.setFont(self._font((1.25, 1.08, 0.92)[min(level, 2)], bold=True))
            painter.setPen(QColor(colors().text if level < 2 else colors().muted))
            painter.drawText(line, Qt.AlignmentFlag.AlignBottom, elided(painter.fontMetrics(), heading, line.width()))
            line.translate(0, line.height())

    def _headings_height(self, passage: Styling) -> int:
        return len(passage.headings) * (self._view.fontMetrics().height() + _ABOVE_HEADING)

    def _left(self, row: Row[Styling], depth: int) -> int:
        gutter = 0 if row.subtitle else MARK + 5
        return _SIDE + gutter + (depth + min(max(row.data.bullet - 1, 0), 5)) * _NEST

    def _layout(self, row: Row[Styling], depth: int) -> QTextLayout:
        known = self._layouts.get(row.key)
        if known and known[:2] == (row, self.width):
            return known[2]
        font, option = self._font(), QTextOption()
        font.setStrikeOut(row.data.struck)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        if is_right_to_left(row.title):
            option.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignAbsolute)
        layout = QTextLayout(row.title.replace("\n", "\N{LINE SEPARATOR}").replace("\r", " "), font)
        layout.setTextOption(option)
        layout.setFormats([format_range(row.title, span, _look(style)) for span, style in row.data.styles])
        step = self._view.fontMetrics().height() * LINE_HEIGHT // 100
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(max(self.width - self._left(row, depth) - _SIDE, 60))
            line.setPosition(QPointF(0, line.lineNumber() * step))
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
