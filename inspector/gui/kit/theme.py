"""The light and dark looks, and the icons. Widgets that paint themselves ask `colors()` each time."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QGuiApplication, QPainter, QPaintEvent, QPalette
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from inspector.bundled import resource
from inspector.gui.rows import Tone

THEME_KEY = "window.theme"
THEMES = {"system": "Same as the system", "light": "Light", "dark": "Dark"}


@dataclass(frozen=True)
class Colors:
    """Every text colour has a contrast of at least 4.5 on every ground. `faint` is for what is disabled, and for
    the edge of a tick box, which needs 3."""

    window: str
    sidebar: str
    surface: str
    inset: str
    border: str
    outline: str
    text: str
    muted: str
    faint: str
    hover: str
    mark: str
    on_accent: str
    accent: str
    accent_wash: str
    good: str
    good_wash: str
    warning: str
    warning_wash: str
    danger: str
    danger_wash: str

    def ink(self, tone: Tone) -> str:
        return self.muted if tone is Tone.NEUTRAL else str(getattr(self, tone))

    def wash(self, tone: Tone) -> str:
        return self.inset if tone is Tone.NEUTRAL else str(getattr(self, f"{tone}_wash"))


# fmt: off
LIGHT = Colors(
    window="#f7f8fa", sidebar="#eff1f5", surface="#ffffff", inset="#f3f4f7", border="#e2e5eb", outline="#cdd2dc",
    text="#1b2130", muted="#5d6679", faint="#838b9c", hover="#e9ecf2", mark="#ffe9a8", on_accent="#ffffff",
    accent="#3556d4", accent_wash="#e8edfe", good="#17753f", good_wash="#e4f6ea",
    warning="#925a00", warning_wash="#fff3d9", danger="#bd2c35", danger_wash="#fdeaea",
)
DARK = Colors(
    window="#16181d", sidebar="#111317", surface="#1d2027", inset="#252932", border="#2c313b", outline="#3e4552",
    text="#e7e9ef", muted="#9ca5b6", faint="#717b8e", hover="#272c36", mark="#5e4a12", on_accent="#10131c",
    accent="#8fa8ff", accent_wash="#263052", good="#6bd196", good_wash="#1a3226",
    warning="#ecb85a", warning_wash="#372d17", danger="#ff8f8f", danger_wash="#3e2226",
)
# fmt: on


def colors() -> Colors:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def scaled(font: QFont, scale: float = 1.0, *, bold: bool = False) -> QFont:
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def mono_font() -> QFont:
    font = scaled(QGuiApplication.font(), 0.92)
    system = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    font.setFamilies(["Menlo", "Cascadia Mono", "Consolas", "DejaVu Sans Mono", system])
    font.setStyleHint(QFont.StyleHint.Monospace)
    return font


def apply_theme(app: QApplication, theme: str) -> None:
    """`theme` is one of THEMES."""
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if theme == "dark" or (theme != "light" and system_is_dark) else LIGHT
    if not app.property("themed"):
        app.setProperty("themed", True)
        app.setStyle("Fusion")
        app.setFont(_font(app.font()))
    elif colors() is chosen:
        return
    dressed = [window for window in app.topLevelWidgets() if window.styleSheet()]
    for window in dressed:
        window.setStyleSheet("")  # a styled widget holds on to its old palette
    app.setPalette(_palette(chosen))
    for window in dressed:
        dress(window)


def dress(window: QWidget) -> None:
    """Give a window and its dialogs the present look. With the sheet on the application instead, Qt would style a
    page again each time that a part of it is put into a container, which makes pages several times slower to build."""
    size = QGuiApplication.font().pointSizeF()
    sizes = {"small": size * 0.9, "large": size * 1.25, "huge": size * 1.5}
    sheet = Template(resource("theme.qss").read_text(encoding="utf-8")).substitute(
        asdict(colors()),
        icons=resource("icons").as_posix(),
        shade="dark" if colors() is DARK else "light",
        **{name: f"{points:.1f}pt" for name, points in sizes.items()},
    )
    window.setStyleSheet(sheet)


def _font(system: QFont) -> QFont:
    """The desktop's own font, unless there is no desktop to choose one and Qt fell back on a very wide face."""
    font = QFont(system)
    if QFontInfo(system).family() == "DejaVu Sans":
        font.setFamilies(["Inter", "Noto Sans", "DejaVu Sans"])
        font.setPointSizeF(max(font.pointSizeF(), 10))
    return font


def _palette(chosen: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.surface), QColor(chosen.window))
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for roles, color in (
        (inks, chosen.text),
        ((role.Base, role.ToolTipBase), chosen.surface),
        ((role.AlternateBase,), chosen.inset),
        ((role.PlaceholderText,), chosen.muted),
        ((role.Highlight, role.Link, role.Accent), chosen.accent),
        ((role.HighlightedText,), chosen.on_accent),
        ((role.Mid,), chosen.border),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    return palette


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
