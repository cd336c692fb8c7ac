"""A unified diff, for people."""

from __future__ import annotations

from PySide6.QtCore import QEvent
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QTextEdit

from inspector.gui.kit.theme import colors, mono_font
from inspector.gui.rows import Tone
from inspector.text.wording import clip, count

_MOST_LINES = 600
_LONGEST_LINE = 1500
_CONTEXT_LETTERS = 60
_GAP = "  ⋯"
_TONES = {"+": Tone.GOOD, "-": Tone.DANGER}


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
