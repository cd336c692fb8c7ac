"""What a list shows. It imports no Qt, so a job can build rows in the worker."""

from __future__ import annotations

from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, cast

from inspector.model import Span

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from typing_extensions import TypeVar

    Data = TypeVar("Data", default=Any)
else:
    from typing import TypeVar

    Data = TypeVar("Data")


class Tone(StrEnum):
    """What a colour means. Each tone also has a shape of its own, because colour is never the only signal."""

    NEUTRAL = "neutral"
    ACCENT = "accent"
    GOOD = "good"
    WARNING = "warning"
    DANGER = "danger"


class Row(NamedTuple, Generic[Data]):
    """One line of a `RowList`. `key` is unique in the list, and keeps the user's place when the rows change.

    A row with `children` can be folded. `tone` puts that tone's mark before the title, and `icon` a named icon.
    `badge` stands at the right edge, and `spans` highlight parts of the title. `data` is the page's own.
    """

    key: str
    title: str
    subtitle: str = ""
    badge: str = ""
    tone: Tone | None = None
    icon: str = ""
    spans: tuple[Span, ...] = ()
    children: tuple[Row[Data], ...] = ()
    folded: bool = False
    data: Data = cast(Any, None)


class Style(StrEnum):
    CODE = "code"
    STRONG = "strong"
    EMPHASIS = "emphasis"


class Styling(NamedTuple):
    """The `data` of a row that a `Reader` shows in full. `styles` index the row's title."""

    headings: tuple[tuple[int, str], ...] = ()  # the level and text of each heading just above it
    bullet: int = 0  # how deeply it is nested in a list
    styles: tuple[tuple[Span, Style], ...] = ()
    ground: Tone | None = None
    brief: bool = False  # only the caption and the start of the text, on one line
    struck: bool = False


_MOST_STYLES = 200
_PAIRS = {"strong": Style.STRONG, "em": Style.EMPHASIS}


def styled(text: str) -> tuple[str, tuple[tuple[Span, Style], ...]]:
    """Markdown's code and emphasis as plain text with styled spans. Links, images and HTML stay as they were typed."""
    if "`" not in text and "*" not in text:
        return text, ()
    plain, styles, opened, line = "", [], [], 0
    for block in _parser().parse(text):
        if block.nesting or not block.map:
            continue
        plain += "\n" * (block.map[0] - line + 1) if plain else ""
        line = block.map[1]
        for token in block.children or [block]:
            start = len(plain)
            if token.markup.startswith("_"):
                plain += token.markup  # far more often part of a name, such as __init__, than emphasis
            elif token.nesting > 0:
                opened.append(start)
            elif token.nesting < 0:
                styles.append(((opened.pop(), start), _PAIRS[token.tag]))
            else:
                plain += f"{token.info}\n{token.content}".strip("\n") if token.type == "fence" else token.content
                if token.type in ("code_inline", "fence"):
                    styles.append(((start, len(plain)), Style.CODE))
    return plain, tuple(styles[:_MOST_STYLES])


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt  # the first page needs none, and the import would delay it

    return MarkdownIt("zero").enable(["fence", "backticks", "emphasis"])
