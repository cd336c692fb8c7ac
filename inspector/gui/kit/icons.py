"""The line icons of resources/icons/, drawn in any colour and sharp at any scale."""

from __future__ import annotations

from functools import cache

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from inspector.bundled import resource
from inspector.gui.kit.theme import colors
from inspector.gui.rows import Tone


def paint_icon(painter: QPainter, name: str, area: QRect, color: str) -> None:
    _renderer(name, color).render(painter, QRectF(area))


@cache
def _renderer(name: str, color: str) -> QSvgRenderer:
    path = resource("icons", f"{name}.svg")
    drawing = (path if path.is_file() else resource("icons", "plugin.svg")).read_bytes()
    return QSvgRenderer(drawing.replace(b"currentColor", color.encode()))


class Icon(QWidget):
    """A named icon in a tone's colour. Without a name it is the tone's own mark."""

    def __init__(self, name: str = "", tone: Tone = Tone.NEUTRAL, size: int = 18) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.show_icon(name, tone)

    def show_icon(self, name: str = "", tone: Tone = Tone.NEUTRAL) -> None:
        self._name, self._tone = name or f"tone-{tone}", tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_icon(painter, self._name, self.rect(), colors().ink(self._tone))
