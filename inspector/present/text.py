"""A report or a receipt, for a terminal or a plain text file."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table

from inspector.extension.terminal import (
    Lines,
    facts,
    hint,
    indent,
    line,
    plain,
    screen_width,
    shorten,
    symbols,
    table,
    text,
    titled,
)
from inspector.model import Entry, Marks, Origin, Receipt
from inspector.model.verdict import Verdict
from inspector.model.wording import SAID_BY
from inspector.present import wording
from inspector.present.cards import Card, Excerpt
from inspector.present.outline import Outline, Section, outline
from inspector.present.report import Report
from inspector.text.wording import dotted

_HARM_STYLES = {3: "bold red", 2: "bold yellow", 1: "yellow"}
_ORIGIN_STYLES = {Origin.USER: "green", Origin.NOTE: "green", Origin.UNAVAILABLE: "dim"}
_MOST_CARDS, _MOST_ROWS = 10, 5
_SIDE_BY_SIDE_FROM = 100


def render_text(report: Outline) -> str:
    return plain([*_outline_lines(report, None, unfold=True), "", report.footer])


def audit_lines(report: Report, *, unfold: bool) -> Lines:
    """The report as `audit` prints it, with what to do next."""
    yield from _outline_lines(outline(report), screen_width(), unfold=unfold)
    if report.audit.waiting:
        yield from ("", text("`judge --all` has your own Codex review them. It asks before it sends.", "bold"))
    if report.audit.claims:
        next_step = "Next: `why ID` shows a whole receipt, `demote ID` retires a memory, and `keep ID` accepts it."
        yield from hint(next_step + ("" if unfold else " --all unfolds."))


def receipt_lines(
    entry: Entry, receipt: Receipt, below: Sequence[Entry], marks: Marks, verdict: Verdict | None
) -> Lines:
    """All of a receipt. `below` holds the entries of its chain."""
    states = ("sent to every task" * entry.is_sent, "flagged" * marks.flagged, "kept" * marks.kept)
    yield line((entry.id, "cyan"), "  ", (symbols(dotted(wording.file_line(entry), entry.kind, *states)), "dim"))
    yield from entry.lead_ins
    yield text(entry.text, "bold", [clause.span for clause in receipt.clauses if clause.unsupported], "underline")
    yield from (line(("Your note: ", "dim"), note) for note in marks.notes)
    yield from ("", wording.origin_sentence(receipt))
    clauses = [
        (text(SAID_BY[each.origin], _ORIGIN_STYLES.get(each.origin, "yellow")), each.text) for each in receipt.clauses
    ]
    if len(clauses) > 1:
        yield from titled("Who said it first", [table(("", ""), clauses)])
    if verdict:
        yield from titled("The review", [facts(wording.verdict_lines(verdict))])
    quotes = []
    for quote in receipt.quotes:
        caption = wording.commas(wording.quote_caption(quote), f"turn {quote.turn}" if quote.turn else "")
        quotes.append(_excerpt(Excerpt(quote.text, (quote.span,) if quote.span else (), caption)))
    yield from titled("Where it came from", quotes)
    yield from titled("Quoted by Codex, but in no turn", receipt.missing_quotes)
    layers = [
        Group(line((each.id, "cyan"), "  ", (wording.file_line(each), "dim")), indent(shorten(each.text, 300)))
        for each in below
    ]
    yield from titled("The layers below it", layers)
    sources = [
        (text(each.thread_id or each.rollout_summary or "", "cyan"), wording.source_caption(each))
        for each in receipt.sources
    ]
    if sources:
        yield from titled("Threads", [table(("", ""), sources)])


def _outline_lines(report: Outline, width: int | None, *, unfold: bool) -> Lines:
    """`width` is the screen's, or None for a pipe or a file."""
    yield line((report.title, "bold"), "  ", (symbols(report.subtitle), "dim"))
    yield text(symbols(" · ").join(report.tallies), "bold")
    yield from (text(notice, "dim") for notice in report.notices)
    for section in report.sections:
        yield text("")
        size = f" ({section.size:,})" if section.size else ""
        yield line((section.title + size, "bold"), "  ", (section.intro, "dim"))
        yield from _cards(section, width, unfold)
        if section.rows:
            yield indent(table(section.headers, section.rows, wrap=range(len(section.headers))))
        if section.verbatim:
            yield indent(section.verbatim, 4)


def _cards(section: Section, width: int | None, unfold: bool) -> Lines:
    """Cards that are not shown whole get one row each, and past a few rows only a count."""
    whole = len(section.cards) if unfold else 0 if section.folded else _MOST_CARDS
    for card in section.cards[:whole]:
        yield text("")
        yield _card(card, width)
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


def _card(card: Card, width: int | None) -> RenderableType:
    style = _HARM_STYLES.get(card.harm or 0, "dim")
    dot = symbols("●" if (card.harm or 0) >= 2 else "○")
    badge = symbols(f"{card.badge}  ") if card.badge else ""
    head = line((f"{dot} ", style), (card.id, "cyan"), "  ", (badge, style), (card.memory.caption, "dim"))
    left: list[RenderableType] = [text(card.memory.text, "bold", card.memory.highlights, "underline")]
    left += [line((f"{objection.label}: ", style), objection.message) for objection in card.objections]
    left += [text(card.consequence)] if card.consequence else []
    left += [line((f"{label}: ", "dim"), symbols(value)) for label, value in card.facts]
    right = [*map(_excerpt, card.witnesses), *([text(card.origin, "dim")] if card.origin else [])]
    if not width or width < _SIDE_BY_SIDE_FROM or not right:
        return Group(head, indent(Group(*left)), indent(Group(*right), 4))
    grid = Table.grid(padding=(0, 3), expand=True)
    grid.add_column(ratio=11, overflow="fold")
    grid.add_column(ratio=9, overflow="fold")
    grid.add_row(Group(*left), Group(*right))
    return Group(head, indent(grid))


def _excerpt(excerpt: Excerpt) -> RenderableType:
    if not excerpt.text:
        return text(excerpt.caption, "dim")
    words = text(excerpt.text, "italic", excerpt.highlights, "bold")
    return Group(text(f"{excerpt.caption}:", "dim"), indent(words))
