"""Terminal output for every command, ours or a plugin's.

Whatever passes through here stays text: it is never read as markup, and control characters are made visible.
`rich` is imported on first use, so a `--json` run does not pay for it.
"""

from __future__ import annotations

import io
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, TypeAlias, cast

from inspector.model import Progress, Span

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.text import Text

    Cell = RenderableType

# What a command has to show. From a generator, nothing is drawn unless it is printed.
Lines: TypeAlias = "Iterable[RenderableType]"

_MOST_WRAPPED_ROWS = 100  # rich takes half a millisecond to lay out a row
# Controls, lone surrogates, and the marks that reorder what a terminal shows.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ASCII = str.maketrans({"●": "*", "○": "o", "▸": ">", "·": "-", "→": "->", "…": "...", "✓": "+", "✗": "x", "⚑": "!"})
_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}
_QUIET_SECONDS = 0.5
_UNBROKEN = 1_000_000


def clean(value: str) -> str:
    """Text that cannot act on a terminal. Its length is unchanged, so spans still fit."""
    return _UNSAFE.sub(lambda match: " " if match[0] == "\r" else "\ufffd", value)


def symbols(value: str) -> str:
    """Our own dots and arrows, or ASCII in their place on a console that cannot show them."""
    return value if (sys.stdout.encoding or "").lower().startswith("utf") else value.translate(_ASCII)


def text(value: str, style: str = "", spans: Iterable[Span] = (), highlight: str = "bold underline") -> Text:
    """A piece of text in a `rich` style, with `spans` highlighted."""
    from rich.text import Text

    piece = Text(clean(value), style, overflow="fold")
    for start, end in spans:
        piece.stylize(highlight, start, end)
    return piece


def line(*parts: str | Text | tuple[str, str]) -> Text:
    """One line from plain strings, `text` pieces and (string, style) pairs."""
    joined = text("")
    for part in parts:
        joined.append_text(text(part) if isinstance(part, str) else text(*part) if isinstance(part, tuple) else part)
    return joined


def shorten(value: str, length: int = 160) -> str:
    """The start of a text, on one line."""
    flat = " ".join(value[: length * 4].split())
    return flat if len(flat) <= length and len(value) <= length * 4 else flat[: length - 1].rstrip() + symbols("…")


def table(headers: Sequence[str], rows: Iterable[Sequence[Cell]], wrap: Sequence[int] = (-1,)) -> RenderableType:
    """A table without borders, in which only the columns in `wrap` are broken. Empty headers are left out."""
    from rich.table import Table
    from rich.text import Text

    cells = [[text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    if len(cells) > _MOST_WRAPPED_ROWS and all(isinstance(cell, Text) for row in cells for cell in row):
        heading = [[text(header, "dim") for header in headers]] if any(headers) else []
        return _aligned([*heading, *cast("list[list[Text]]", cells)])
    grid = Table(box=None, show_header=any(headers), header_style="dim", pad_edge=False)
    wrapping = {column % len(headers) for column in wrap}
    for column, header in enumerate(headers):
        grid.add_column(text(header), no_wrap=column not in wrapping, overflow="fold")
    for row in cells:
        grid.add_row(*row)
    return grid


def _aligned(rows: Sequence[Sequence[Text]]) -> Text:
    """One unbroken line for each row."""
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    lines = text("")
    for *first, last in rows:
        for cell, width in zip(first, widths, strict=False):
            lines.append_text(cell).append(" " * (width - cell.cell_len + 2))
        lines.append_text(last).append("\n")
    lines.rstrip()
    return lines


def indent(item: str | RenderableType, columns: int = 2) -> RenderableType:
    from rich.padding import Padding

    return Padding(text(item) if isinstance(item, str) else item, (0, 0, 0, columns), expand=False)


def facts(rows: Iterable[tuple[str, str]]) -> RenderableType:
    """Labels, with their words beside them."""
    return table(("", ""), [(text(label, "dim"), words) for label, words in rows])


def titled(title: str, items: Lines) -> list[RenderableType]:
    """A heading over its indented items, or nothing if there are none."""
    indented = [indent(item) for item in items]
    return ["", text(title, "bold"), *indented] if indented else []


def hint(words: str) -> list[RenderableType]:
    """A closing remark."""
    return ["", text(words, "dim")]


def diff(unified: str) -> Text:
    """A unified diff in colour."""
    rows = [
        text(row, next((style for sign, style in _DIFF_STYLES.items() if row.startswith(sign)), ""))
        for row in unified.rstrip("\n").split("\n")
    ]
    return text("\n").join(rows)


def show(*items: str | RenderableType, err: bool = False) -> None:
    """Print each item on its own line; no item prints an empty one. In a pipe only tables wrap, so grep works."""
    console = _console(sys.stderr if err else sys.stdout)
    console.file.write(_rendered(console, items or ("",)))
    console.file.flush()


def plain(items: Iterable[str | RenderableType]) -> str:
    """What `show` would print into a pipe."""
    return _rendered(_console(io.StringIO(), force_terminal=False), items)


def screen_width() -> int | None:
    """None in a pipe or a file."""
    return _console(sys.stdout).width if sys.stdout.isatty() else None


def heading(title: str) -> None:
    show("", text(title, "bold"))


@contextmanager
def progress() -> Iterator[Progress]:
    """A `Progress` callback that draws on stderr, once the work has lasted long enough to need it."""
    started = drawn = time.monotonic()
    at_terminal, width = sys.stderr.isatty(), 0

    def report(doing: str, done: int, total: int) -> None:
        nonlocal drawn, width
        now = time.monotonic()
        if now - started < _QUIET_SECONDS or now - drawn < (0.1 if at_terminal else 5):
            return
        drawn, status = now, shorten(clean(doing), 50) + (f": {done:,} of {total:,}" if total else "")
        sys.stderr.write(f"\r{status:<{width}}" if at_terminal else f"{status}\n")
        sys.stderr.flush()
        width = max(width, len(status))

    try:
        yield report
    finally:
        if at_terminal and width:
            sys.stderr.write(f"\r{'':<{width}}\r")


def _console(stream: IO[str], force_terminal: bool | None = None) -> Console:
    from rich.console import Console

    console = Console(file=stream, force_terminal=force_terminal, markup=False, emoji=False, highlight=False)
    console.width = min(console.width, 160) if console.is_terminal else 120
    return console


def _rendered(console: Console, items: Iterable[str | RenderableType]) -> str:
    from rich.table import Table
    from rich.text import Text

    usual, printed = console.width, []
    for item in items:
        piece = text(item) if isinstance(item, str) else item
        if isinstance(piece, Text) and not console.is_terminal:
            printed.append(f"{piece.plain}\n")
            continue
        is_table = isinstance(getattr(piece, "renderable", piece), Table)
        console.width = usual if console.is_terminal or is_table else _UNBROKEN
        with console.capture() as captured:
            console.print(piece)
        printed += [f"{row.rstrip(' ')}\n" for row in captured.get().removesuffix("\n").split("\n")]
    return "".join(printed)
