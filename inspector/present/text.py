"""The report for a terminal or a plain text file."""

from __future__ import annotations

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table

from inspector.extension.terminal import indent, line, plain, shorten, symbols, table, text
from inspector.present.cards import Card, Excerpt
from inspector.present.outline import Outline, Section

_HARM_STYLES = {3: "bold red", 2: "bold yellow", 1: "yellow"}
_MOST_CARDS, _MOST_ROWS = 10, 5
_SIDE_BY_SIDE_FROM = 100


def render_text(outline: Outline) -> str:
    return plain([*terminal_items(outline, None, unfold=True), "", outline.footer])


def terminal_items(outline: Outline, width: int | None, *, unfold: bool) -> Iterator[RenderableType]:
    """`width` is the screen's, or None for a pipe or a file."""
    yield line((outline.title, "bold"), "  ", (symbols(outline.subtitle), "dim"))
    yield text(symbols(" · ").join(outline.tallies), "bold")
    yield from (text(notice, "dim") for notice in outline.notices)
    for section in outline.sections:
        yield text("")
        size = f" ({section.size:,})" if section.size else ""
        yield line((section.title + size, "bold"), "  ", (section.intro, "dim"))
        yield from _cards(section, width, unfold)
        if section.rows:
            yield indent(table(section.headers, section.rows, wrap=range(len(section.headers))))
        if section.verbatim:
            yield indent(section.verbatim, 4)


def _cards(section: Section, width: int | None, unfold: bool) -> Iterator[RenderableType]:
    """Cards that are not shown whole get one row each, and past a few rows only a count."""
    whole = len(section.cards) if unfold else 0 if section.folded else _MOST_CARDS
    for card in section.cards[:whole]:
        yield text("")
        yield card_item(card, width)
    rest = section.cards[whole:]
    listed = [card for number, card in enumerate(rest) if number < _MOST_ROWS or card.marked or card.harm]
    if listed and whole:
        yield text("")
    for card in listed:
        remark = symbols(f"  {card.rules}") if card.rules else ""
        memory = shorten(card.memory.text, max(width - len(card.id) - len(remark) - 5, 40) if width else 160)
        yield line("  ", (card.id, "cyan"), "  ", memory, (remark, "dim"))
        yield from (indent(line((f"{label}: ", "dim"), note), 4) for label, note in card.facts if label == "Your note")
    if len(rest) > len(listed):
        yield text(f"  and {len(rest) - len(listed):,} more", "dim")


def card_item(card: Card, width: int | None) -> RenderableType:
    style = _HARM_STYLES.get(card.harm or 0, "dim")
    dot = symbols("●" if (card.harm or 0) >= 2 else "○")
    badge = symbols(f"{card.badge}  ") if card.badge else ""
    head = line((f"{dot} ", style), (card.id, "cyan"), "  ", (badge, style), (card.memory.caption, "dim"))
    left: list[RenderableType] = [text(card.memory.text, "bold", card.memory.highlights, "underline")]
    left += [line((f"{objection.label}: ", style), objection.message) for objection in card.objections]
    left += [text(card.consequence)] if card.consequence else []
    left += [line((f"{label}: ", "dim"), symbols(value)) for label, value in card.facts]
    right = [*map(excerpt_item, card.witnesses), *([text(card.origin, "dim")] if card.origin else [])]
    if not width or width < _SIDE_BY_SIDE_FROM or not right:
        return Group(head, indent(Group(*left)), indent(Group(*right), 4))
    grid = Table.grid(padding=(0, 3), expand=True)
    grid.add_column(ratio=11, overflow="fold")
    grid.add_column(ratio=9, overflow="fold")
    grid.add_row(Group(*left), Group(*right))
    return Group(head, indent(grid))


def excerpt_item(excerpt: Excerpt) -> RenderableType:
    if not excerpt.text:
        return text(excerpt.caption, "dim")
    words = text(excerpt.text, "italic", excerpt.highlights, "bold")
    return Group(text(f"{excerpt.caption}:", "dim"), indent(words))
