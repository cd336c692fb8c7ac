"""The report as a PDF. Qt sets it, and needs no display to do so."""

from __future__ import annotations

import sys
from functools import cache

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QApplication

from inspector.present.formats import render_page
from inspector.present.outline import Outline

_DOTS_PER_INCH = 96  # so that a pixel of the template is a pixel of a screen
_FOOTER = 28
_BREAK = "<!-- a page may end here -->"


def render_pdf(outline: Outline) -> bytes:
    _application()
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(outline.title)
    writer.setCreator("Codex Memory Inspector")
    writer.setResolution(_DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(16, 16, 16, 12), QPageLayout.Unit.Millimeter)
    style, first, *blocks = render_page(outline, "print.html").split(_BREAK)
    pages = _Pages(writer)
    pages.add_whole_page(style + first)
    for block in blocks:
        pages.add(style + block)
    pages.finish()
    return bytes(buffer.data().data())


class _Pages:
    """Qt's rich text cannot keep a card on one page, so each block is set alone and then placed."""

    def __init__(self, writer: QPdfWriter) -> None:
        self._writer, self._painter = writer, QPainter(writer)
        self._width, self._height = writer.width(), writer.height() - _FOOTER
        self._number, self._top = 1, 0.0

    def add_whole_page(self, html: str) -> None:
        """What is too long for the page is set smaller."""
        document, scale = self._set(html), 1.0
        while document.size().height() * scale > self._height:
            scale *= 0.97
            document.setTextWidth(self._width / scale)
        self._painter.save()
        self._painter.scale(scale, scale)
        document.drawContents(self._painter)
        self._painter.restore()
        self._top = self._height

    def add(self, html: str) -> None:
        document = self._set(html)
        if self._top and self._top + document.size().height() > self._height:
            self._turn()
        if document.size().height() <= self._height:
            self._draw(document, 0)
            self._top += document.size().height()
            return
        document.setPageSize(QSizeF(self._width, self._height))
        for page in range(document.pageCount()):
            if page:
                self._turn()
            self._draw(document, page * self._height)
        end = document.documentLayout().blockBoundingRect(document.lastBlock()).bottom()
        self._top = end - (document.pageCount() - 1) * self._height

    def finish(self) -> None:
        self._write_number()
        self._painter.end()

    def _set(self, html: str) -> QTextDocument:
        document = QTextDocument()
        document.documentLayout().setPaintDevice(self._writer)
        document.setUseDesignMetrics(True)
        document.setDocumentMargin(0)
        document.setHtml(html)
        document.setTextWidth(self._width)
        return document

    def _draw(self, document: QTextDocument, start: float) -> None:
        self._painter.save()
        self._painter.translate(0, self._top - start)
        document.drawContents(self._painter, QRectF(0, start, self._width, self._height))
        self._painter.restore()

    def _turn(self) -> None:
        self._write_number()
        self._writer.newPage()
        self._number, self._top = self._number + 1, 0.0

    def _write_number(self) -> None:
        font = self._painter.font()
        font.setPointSize(7)
        self._painter.setFont(font)
        corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        self._painter.drawText(QRectF(0, self._height, self._width, _FOOTER), corner, f"Page {self._number}")


@cache
def _application() -> object:
    """Fonts need an application object. Only on Linux does the offscreen platform see the system's fonts."""
    arguments = ["codex-inspector", *(["-platform", "offscreen"] if sys.platform == "linux" else [])]
    return QApplication.instance() or QApplication(arguments)
