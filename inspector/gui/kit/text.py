"""Memory text, quotes and diffs. Text is inserted with formats and never parsed, so it can load nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from math import ceil

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QPlainTextEdit, QSizePolicy, QTextEdit

from inspector.extension.changed_words import Edit, exact_lines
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
_SIGNS = {"+": "+ ", "-": "− "}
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
        _write_marked(cursor, self._text, self._spans, plain, marked)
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
    words = vbox(HighlightedText(clip(text, 400), spans), *below, gap=2)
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
        self._sections: list[tuple[str, list[Edit]]] = []
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setAccessibleName("Changes")
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)

    def show_diffs(self, files: list[tuple[str, str]]) -> None:
        """`files` holds a name and a unified diff for each file."""
        self.show_edits([(name, exact_lines(diff)) for name, diff in files])

    def show_edits(self, sections: list[tuple[str, list[Edit]]]) -> None:
        self._sections = sections
        self.document().clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        lines = [line for name, edits in sections for line in (Edit("", name), *edits) if line.sign or line.text]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [Edit("", f"… and {count(len(lines) - _MOST_LINES, 'more line')}")]
        for number, line in enumerate(lines):
            if number:
                cursor.insertBlock()
            _write_edit(cursor, line)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._sections:
            self.show_edits(self._sections)


def _write_edit(cursor: QTextCursor, edit: Edit) -> None:
    """One without a sign is a heading."""
    block, plain, tone = spaced_block(), QTextCharFormat(), _TONES.get(edit.sign, Tone.NEUTRAL)
    block.setTopMargin(4 if edit.sign or cursor.atStart() else 14)
    if not edit.sign:
        plain.setFontWeight(QFont.Weight.DemiBold)
    elif tone is Tone.NEUTRAL:
        plain.setForeground(QColor(colors().ink(tone)))
    elif not edit.spans:
        block.setBackground(QColor(colors().wash(tone)))
    marked = mark_format(tone)
    marked.setBackground(QColor(colors().wash(tone)))
    cursor.setBlockFormat(block)
    cursor.insertText(_SIGNS.get(edit.sign, ""), plain)
    _write_marked(cursor, clip(edit.text, LONGEST_TEXT), edit.spans, plain, marked)


def _write_marked(
    cursor: QTextCursor, text: str, spans: Sequence[Span], plain: QTextCharFormat, marked: QTextCharFormat
) -> None:
    for start, end in pairwise(sorted({0, len(text), *(edge for span in spans for edge in span)})):
        cursor.insertText(text[start:end], marked if any(first <= start < last for first, last in spans) else plain)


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
