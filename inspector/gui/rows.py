"""What a list shows. It imports no Qt, so a job can build rows in the worker."""

from __future__ import annotations

from enum import StrEnum
from typing import Any, NamedTuple

from inspector.model import Span


class Tone(StrEnum):
    """What a colour means. Each tone also has a shape of its own, because colour is never the only signal."""

    NEUTRAL = "neutral"
    ACCENT = "accent"
    GOOD = "good"
    WARNING = "warning"
    DANGER = "danger"


class Row(NamedTuple):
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
    children: tuple[Row, ...] = ()
    folded: bool = False
    data: Any = None


class Style(StrEnum):
    CODE = "code"
    STRONG = "strong"
    EMPHASIS = "emphasis"


class Passage(NamedTuple):
    """The `data` of a row that a `Reader` shows in full. `styles` index the row's title."""

    headings: tuple[tuple[int, str], ...] = ()  # the level and text of each heading just above it
    bullet: int = 0  # how deeply it is nested in a list
    styles: tuple[tuple[Span, Style], ...] = ()
    ground: Tone | None = None
    brief: bool = False  # only the caption and the start of the text, on one line
    struck: bool = False
