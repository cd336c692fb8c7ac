"""A report as people read it. The text, Markdown, HTML and PDF renderers only draw these pieces."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from inspector.model import Span
from inspector.text.wording import day


@dataclass(frozen=True)
class Passage:
    """Somebody's words, with some of them highlighted."""

    text: str
    highlights: tuple[Span, ...] = ()
    caption: str = ""

    def pieces(self) -> list[tuple[str, bool]]:
        """The text in order, each piece with whether it is highlighted."""
        pieces, position = [], 0
        for start, end in sorted(self.highlights):
            if end > position:
                start = max(start, position)
                pieces += [(self.text[position:start], False), (self.text[start:end], True)]
                position = end
        return [piece for piece in (*pieces, (self.text[position:], False)) if piece[0]]


@dataclass(frozen=True)
class Objection:
    """One finding, under a `label` such as "overgeneralized (a guess)"."""

    label: str
    message: str


@dataclass(frozen=True)
class Card:
    """One claim beside its receipt. `facts` are labelled lines: notes, twins, strength and the like."""

    id: str
    memory: Passage
    harm: int | None
    badge: str
    rules: str
    objections: tuple[Objection, ...]
    consequence: str  # of the most harmful finding
    origin: str
    witnesses: tuple[Passage, ...]
    facts: tuple[tuple[str, str], ...]
    marked: bool = False


@dataclass(frozen=True)
class Section:
    """The last column of `rows` is the long one. A `folded` section starts closed wherever that is possible."""

    title: str
    intro: str = ""
    cards: tuple[Card, ...] = ()
    headers: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    verbatim: str = ""
    folded: bool = False

    @property
    def size(self) -> int:
        return len(self.cards) or len(self.rows)


@dataclass(frozen=True)
class Outline:
    title: str
    subtitle: str
    tallies: tuple[str, ...]
    notices: tuple[str, ...]
    sections: tuple[Section, ...]
    footer: str


def date(moment: str | None) -> str:
    return day(datetime.fromisoformat(moment)) if moment else ""
