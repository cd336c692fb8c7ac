"""The shortcut sheet, in the window and as docs/shortcuts.md. Both are made from the tables of commands."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from inspector.gui.kit import Column, Command, Dialog, Label, PageSpec
from inspector.gui.kit.commands import key_text

Line = tuple[str, str, str]  # the key, the action, and what it does

_IN_LISTS: list[Line] = [
    ("Down", "Next row", "With Shift, select several."),
    ("Right", "Unfold", "Left folds the group again."),
    ("Return", "Open", "Go to the entry or turn, or unfold it."),
    ("Tab", "Next pane", "Reaches every link and button."),
    ("Ctrl+C", "Copy", "Copy the text of the selected rows."),
]


def sections(window: Iterable[Command], specs: Iterable[PageSpec]) -> dict[str, list[Line]]:
    """Pages that have the same commands share a section."""
    pages: dict[tuple[Line, ...], list[str]] = {}
    for spec in specs:
        if lines := _lines(spec.commands):
            pages.setdefault(tuple(lines), []).append(spec.title)
    own = {" and ".join(titles): list(lines) for lines, titles in pages.items()}
    return {**own, "In a list": _IN_LISTS, "Everywhere": _lines(window)}


def show_shortcuts(parent: QWidget, sheet: Mapping[str, Sequence[Line]]) -> None:
    grid = QGridLayout()
    grid.setColumnStretch(2, 1)
    grid.setHorizontalSpacing(16)
    for title, lines in sheet.items():
        heading = Label(title, "section")
        heading.setContentsMargins(0, 12 if grid.count() else 0, 0, 2)
        grid.addWidget(heading, grid.rowCount(), 0, 1, 3)
        for key, action, tip in lines:
            row = grid.rowCount()
            grid.addWidget(Label(key_text(key), "key"), row, 0, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
            grid.addWidget(Label(action, wrap=False), row, 1, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(Label(tip, "muted"), row, 2, Qt.AlignmentFlag.AlignTop)
    dialog, column = Dialog(parent, "Keyboard shortcuts"), Column(grid, margin=0)
    dialog.add(column, grow=column)
    dialog.resize(720, min(680, parent.height() - 60))
    column.setFocus()
    dialog.open()


def as_markdown(sheet: Mapping[str, Sequence[Line]]) -> str:
    opening = "F1 shows this sheet in the window, with the keys of your plugins. On macOS, Ctrl is the Command key."
    parts = [f"# Keyboard shortcuts\n\n{opening}\n"]
    for title, lines in sheet.items():
        rows = "".join(f"| `{key}` | {action} | {tip} |\n" for key, action, tip in lines)
        parts.append(f"## {title}\n\n| Key | Action | What it does |\n|---|---|---|\n{rows}")
    return "\n".join(parts)


def _lines(commands: Iterable[Command]) -> list[Line]:
    return [(command.key, command.text.removesuffix("…"), command.tip) for command in commands if command.key]
