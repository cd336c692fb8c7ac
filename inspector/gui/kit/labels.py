"""Labels, buttons and pickers that show any text as text. Left alone, Qt guesses that it is HTML."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from html import escape
from typing import Literal
from unicodedata import bidirectional

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QLabel,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionButton,
    QWidget,
)

from inspector.gui.rows import Tone
from inspector.text.wording import clip

Role = Literal["body", "title", "heading", "strong", "section", "muted", "small", "badge", "key"]
_LONGEST_LABEL = 2000
_LONGEST_LINE = 300
_UNBROKEN = re.compile(r"[!-,.0-~]{24}(?=[!-,.0-~]{4})")  # Qt wraps at a space, a slash or a hyphen, or not at all
_BREAK = "\N{ZERO WIDTH SPACE}"


def is_right_to_left(text: str) -> bool:
    """Its first letter decides."""
    return next((kind for kind in map(bidirectional, text) if kind in ("L", "R", "AL")), "L") != "L"


def shortened(metrics: QFontMetrics, text: str, width: int) -> str:
    return metrics.elidedText(text[:_LONGEST_LINE].replace("\n", " "), Qt.TextElideMode.ElideRight, width)


def elided(metrics: QFontMetrics, text: str, width: int) -> str:
    """One line for `drawText`, which would put the parts of a mixed Arabic line in the order of an English one."""
    line = shortened(metrics, text, width)
    return f"\N{RIGHT-TO-LEFT ISOLATE}{line}\N{POP DIRECTIONAL ISOLATE}" if is_right_to_left(line) else line


def tooltip(text: str) -> str:
    """Any text, made safe for `setToolTip`."""
    return f'<p style="white-space: pre-wrap">{escape(clip(text, 600))}</p>' if text else ""


def restyle(widget: QWidget, name: str, value: str) -> None:
    """Set a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().polish(widget)


class Label(QLabel):
    """Plain text that wraps, within a long name too. For text to select or highlight, use `HighlightedText`."""

    def __init__(self, text: str = "", role: Role = "body", tone: Tone = Tone.NEUTRAL, *, wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.set_tone(tone)
        if wrap and role not in ("badge", "key"):
            self.setWordWrap(True)
            self.setMinimumWidth(1)
        self.setText(text)

    def setText(self, text: str) -> None:
        text = clip(text, _LONGEST_LABEL)
        can_be_copied = self.textInteractionFlags() & Qt.TextInteractionFlag.TextSelectableByMouse
        super().setText(_UNBROKEN.sub(rf"\g<0>{_BREAK}", text) if self.wordWrap() and not can_be_copied else text)

    def text(self) -> str:
        return super().text().replace(_BREAK, "")

    def set_tone(self, tone: Tone) -> None:
        restyle(self, "tone", str(tone))


class Badge(Label):
    """A word or two on a tinted ground."""

    def __init__(self, text: str = "", tone: Tone = Tone.NEUTRAL) -> None:
        super().__init__(text, "badge", tone)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)


class ElidedLabel(Label):
    """One line that ends in an ellipsis when it does not fit. The tooltip has the rest."""

    def __init__(self, text: str = "", role: Role = "body", tone: Tone = Tone.NEUTRAL) -> None:
        super().__init__(text, role, tone, wrap=False)

    def setText(self, text: str) -> None:
        super().setText(text.replace("\n", " "))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = elided(self.fontMetrics(), self.text(), area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class Button(QPushButton):
    """`primary` is for the one thing that a view is for, `link` for going somewhere, `quiet` for the rest of a row."""

    def __init__(
        self,
        text: str,
        clicked: Callable[[], object] | None = None,
        role: Literal["normal", "primary", "link", "quiet"] = "normal",
    ) -> None:
        super().__init__()
        self.setText(text)
        self.setProperty("role", role)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        if role == "link":
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.setMinimumWidth(24)
        if clicked:
            self.clicked.connect(lambda: clicked())

    def setText(self, text: str) -> None:
        super().setText(text.replace("&", "&&"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():  # a key held down in one dialog must not also confirm the next
            self.click()


class Link(Button):
    """A link on a line of its own, shortened to fit."""

    def __init__(self, text: str, clicked: Callable[[], object], tip: str = "") -> None:
        super().__init__(text, clicked, "link")
        self._words = text
        self.setToolTip(tooltip(tip))

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        option.text = elided(self.fontMetrics(), self._words, self.width() - 6).replace("&", "&&")
        with QPainter(self) as painter:
            self.style().drawControl(QStyle.ControlElement.CE_PushButton, option, painter, self)


def progress_bar(name: str, width: int = 0) -> QProgressBar:
    bar = QProgressBar(textVisible=False)
    bar.setAccessibleName(name)
    bar.setMinimumWidth(20)
    if width:
        bar.setFixedWidth(width)
    return bar


def line_edit(name: str, text: str = "", placeholder: str = "") -> QLineEdit:
    field = QLineEdit(text, placeholderText=placeholder)
    field.setAccessibleName(name)
    return field


class Picker(QComboBox):
    """`choices` maps each value to its text. Connect to `activated`, which only the user causes."""

    def __init__(self, name: str, choices: Mapping[str, str], value: str = "", letters: int = 11) -> None:
        super().__init__()
        self._choices: Mapping[str, str] = {}
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setMaxVisibleItems(16)
        self.set_choices(choices)
        self.set_value(value)

    def value(self) -> str:
        return str(self.currentData() or "")

    def set_value(self, value: str) -> None:
        self.setCurrentIndex(max(self.findData(value), 0))

    def set_choices(self, choices: Mapping[str, str]) -> None:
        if choices != self._choices:
            value, self._choices = self.value(), choices
            self.clear()
            for each, text in choices.items():
                self.addItem(text, each)
            self.set_value(value)
