"""The report as a PDF. Qt sets it, and needs no display to do so."""

from __future__ import annotations

import sys
from functools import cache

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QSizeF, Qt
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QApplication

from inspector.report.outline import Outline
from inspector.report.pages import render_page

_DOTS_PER_INCH = 96  # so that a pixel of the template is a pixel of a screen
_FOOTER = 28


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
    width, height = writer.width(), writer.height() - _FOOTER
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setUseDesignMetrics(True)
    document.setPageSize(QSizeF(width, height))
    document.setHtml(render_page(outline, "print.html"))
    painter = QPainter(writer)
    font = painter.font()
    font.setPointSize(7)
    painter.setFont(font)
    pages = document.pageCount()
    for page in range(pages):
        if page:
            writer.newPage()
        painter.save()
        painter.translate(0, -page * height)
        document.drawContents(
            painter, (area := painter.window().adjusted(0, 0, 0, -_FOOTER)).translated(0, page * height)
        )
        painter.restore()
        corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        painter.drawText(area.adjusted(0, 0, 0, _FOOTER), corner, f"{page + 1} of {pages}")
    painter.end()
    return bytes(buffer.data().data())


@cache
def _application() -> object:
    """Fonts need an application object. Only on Linux does the offscreen platform see the system's fonts."""
    arguments = ["codex-inspector", *(["-platform", "offscreen"] if sys.platform == "linux" else [])]
    return QApplication.instance() or QApplication(arguments)
