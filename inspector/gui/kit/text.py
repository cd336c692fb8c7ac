"""Memory text, quotes and diffs. Text is inserted with formats and never parsed, so it can load nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from math import ceil

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QPlainTextEdit, QSizePolicy, QTextEdit

from inspector.gui.kit.labels import Button, Label
from inspector.gui.kit.layout import Card, Item, hbox, vbox
from inspector.gui.kit.theme import colors, mono_font, scaled
from inspector.gui.rows import Tone
from inspector.model import Quote, Span, Speaker
from inspector.present.wording import quote_caption
from inspector.text.wording import clip, count, excerpt, one_line

LONGEST_TEXT = 6000
LINE_HEIGHT = 118  # per cent
_MOST_LINES = 600
_LONGEST_LINE = 1500
_CONTEXT_LETTERS = 60
_GAP = "  ⋯"
_TONES = {"+": Tone.GOOD, "-": Tone.DANGER}


def utf16_length(text: str) -> int:
    """Qt's measure of a string."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def spaced_block() -> QTextBlockFormat:
    block = QTextBlockFormat()
    block.setLineHeight(LINE_HEIGHT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    return block


def mark_format(tone: Tone = Tone.WARNING) -> QTextCharFormat:
    """A highlight that does not rest on colour alone: doubt is underlined, and a match is bold."""
    look = QTextCharFormat()
    if tone is Tone.WARNING:
        look.setBackground(QColor(colors().mark))
        look.setUnderlineColor(QColor(colors().warning))
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
    elif tone is Tone.DANGER:
        look.setBackground(QColor(colors().danger_wash))
        look.setFontStrikeOut(True)
    else:
        look.setFontWeight(QFont.Weight.DemiBold)
        look.setForeground(QColor(colors().text if tone is Tone.NEUTRAL else colors().ink(tone)))
    return look


class HighlightedText(QTextEdit):
    """Selectable text, as tall as it needs to be, that wraps anywhere. `spans` index the Python string."""

    def __init__(
        self,
        text: str = "",
        spans: Iterable[Span] = (),
        tone: Tone = Tone.WARNING,
        *,
        scale: float = 1.0,
        mono: bool = False,
    ) -> None:
        super().__init__()
        self._tone, self._scale, self._mono = tone, scale, mono
        self._text, self._spans = "", tuple[Span, ...]()
        self._heights: dict[int, int] = {}
        self.setProperty("role", "bare")
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(0)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.show_text(text, spans)

    def show_text(self, text: str, spans: Iterable[Span] = ()) -> None:
        self._text, self._spans = clip(text, LONGEST_TEXT).replace("\r", " "), tuple(spans)
        self._render()

    def selected_span(self) -> Span | None:
        """What the user has selected."""
        cursor = self.textCursor()
        if not cursor.hasSelection():
            return None
        units = self._text.encode("utf-16-le", "surrogatepass")
        start, end = (
            len(units[: 2 * position].decode("utf-16-le", "surrogatepass"))
            for position in (cursor.selectionStart(), cursor.selectionEnd())
        )
        return start, end

    def select_span(self, span: Span | None) -> None:
        cursor = self.textCursor()
        start, end = (utf16_length(self._text[:edge]) for edge in span or (0, 0))
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        self.setTextCursor(cursor)

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            document = self.document().clone()
            document.setTextWidth(width)
            self._heights[width] = ceil(document.size().height()) + 2
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(240, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._text:
            self._render()

    def _render(self) -> None:
        plain = QTextCharFormat()
        plain.setFont(scaled(mono_font() if self._mono else self.font(), self._scale))
        marked = QTextCharFormat(plain)
        marked.merge(mark_format(self._tone))
        self.document().clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        cursor.setBlockFormat(spaced_block())
        edges = sorted({0, len(self._text), *(edge for span in self._spans for edge in span)})
        for start, end in pairwise(edges):
            inside = any(first <= start < last for first, last in self._spans)
            cursor.insertText(self._text[start:end], marked if inside else plain)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self._heights.clear()
        self.updateGeometry()


def text_card(title: str, text: str, spans: Iterable[Span] = (), tone: Tone = Tone.NEUTRAL) -> Card:
    return Card(Label(title, "section"), HighlightedText(text, spans), tone=tone)


def tick_row(box: QCheckBox, text: str, spans: Sequence[Span] = (), *below: Item) -> QHBoxLayout:
    """A box beside the words that it is about. It starts ticked."""
    box.setChecked(True)
    box.setAccessibleName(one_line(text))
    words = vbox(HighlightedText(*excerpt(text, next(iter(spans), None))), *below, gap=2)
    row = hbox(box, words, gap=4, grow=words)
    row.setAlignment(box, Qt.AlignmentFlag.AlignTop)
    return row


class QuoteCard(Card):
    """Who said it, when and where, then the words. Only what the user typed gets the accent colour."""

    def __init__(self, quote: Quote, open_turn: Callable[[str, int | None], object] | None = None) -> None:
        tone = Tone.ACCENT if quote.speaker is Speaker.USER else Tone.NEUTRAL
        super().__init__(tone=tone, gap=4)
        label = Label(quote_caption(quote), "section")
        head = hbox(label, grow=label)
        thread = quote.thread_id
        if open_turn and thread and quote.turn is not None:
            link = Button("Open", lambda: open_turn(thread, quote.turn), "link")
            link.setAccessibleName(f"Open the conversation at turn {quote.turn}")
            head.addWidget(link, 0, Qt.AlignmentFlag.AlignTop)
        self.body.addLayout(head)
        self.body.addWidget(HighlightedText(*excerpt(quote.text, quote.span), tone))
        if quote.speaker is Speaker.REPORTED:
            self.body.addWidget(Label("From a summary; not checked against the conversation.", "small"))


class DiffView(QTextEdit):
    """Each file under its name. Lines keep their `+` and `-`, so colour is not the only signal."""

    def __init__(self) -> None:
        super().__init__()
        self._files: list[tuple[str, str]] = []
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setAccessibleName("Changes")
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)

    def show_diffs(self, files: list[tuple[str, str]]) -> None:
        """`files` holds a name and a unified diff for each file."""
        self._files = files
        self.document().clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        lines = [line for name, diff in files for line in [(name, True), *((each, False) for each in _body(diff))]]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [(f"… and {count(len(lines) - _MOST_LINES, 'more line')}", True)]
        for number, (line, is_name) in enumerate(lines):
            block, look = self._name_formats(first=not number) if is_name else self._line_formats(line)
            if number:
                cursor.insertBlock(block)
            else:
                cursor.setBlockFormat(block)
            cursor.insertText(clip(line, _LONGEST_LINE), look)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._files:
            self.show_diffs(self._files)

    def _name_formats(self, *, first: bool) -> tuple[QTextBlockFormat, QTextCharFormat]:
        block, look = QTextBlockFormat(), QTextCharFormat()
        block.setTopMargin(0 if first else 14)
        block.setBottomMargin(4)
        look.setFontWeight(QFont.Weight.DemiBold)
        return block, look

    def _line_formats(self, line: str) -> tuple[QTextBlockFormat, QTextCharFormat]:
        block, look = QTextBlockFormat(), QTextCharFormat()
        tone = _TONES.get(line[:1], Tone.NEUTRAL)
        if tone is not Tone.NEUTRAL:
            block.setBackground(QColor(colors().wash(tone)))
        indent = QFontMetricsF(mono_font()).horizontalAdvance("+ ")
        block.setLeftMargin(indent)
        block.setTextIndent(-indent)
        look.setFont(mono_font())
        look.setForeground(QColor(colors().ink(tone)))
        return block, look


def _body(diff: str) -> list[str]:
    """The changed lines, each with the start of its neighbours. Memory lines are long, and more would bury them."""
    lines = diff.replace("\r", "").rstrip("\n").split("\n")
    first = next((number for number, line in enumerate(lines) if line.startswith("@@")), -1)
    lines, shown = lines[first + 1 :], []
    for number, line in enumerate(lines):
        if line[:1] in _TONES:
            shown.append(f"{line[0]} {line[1:]}")
        elif line.startswith(" ") and any(near[:1] in _TONES for near in lines[max(number - 1, 0) : number + 2]):
            shown.append(clip(f" {line}", _CONTEXT_LETTERS))
        elif shown and shown[-1] != _GAP:
            shown.append(_GAP)
    return shown[:-1] if shown[-1:] == [_GAP] else shown


class TextViewer(QPlainTextEdit):
    """A long text, shown exactly."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._text, self._mark = "", QTextCursor()
        self.setAccessibleName(name)
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setTextInteractionFlags(self.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard)
        self.setFont(mono_font())

    def show_text(self, text: str, mark: Span | None = None) -> None:
        """The same text again keeps the reader's place."""
        if text != self._text:
            self._text = text
            self.setPlainText(text)
        self._mark = QTextCursor(self.document())
        if mark:
            start, end = (utf16_length(text[:edge].replace("\r\n", "\n")) for edge in mark)
            self._mark.setPosition(start)
            self._mark.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        self._paint_mark()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._paint_mark()

    def _paint_mark(self) -> None:
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = self._mark, mark_format()
        self.setExtraSelections([selection] if self._mark.hasSelection() else [])
