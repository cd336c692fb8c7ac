"""A report or a receipt, for a terminal or a plain text file."""

from __future__ import annotations

from collections.abc import Collection, Sequence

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
    symbols,
    table,
    text,
    titled,
)
from inspector.model import Entry, Marks, Origin, Receipt
from inspector.model.verdict import Verdict
from inspector.model.wording import SAID_BY
from inspector.present import wording
from inspector.present.cards import Card, Excerpt, objections, one_for_each_rule
from inspector.present.outline import Outline, Section, outline
from inspector.present.report import Report
from inspector.text.wording import dotted

_HARM_STYLES = {3: "bold red", 2: "bold yellow", 1: "yellow"}
_ORIGIN_STYLES = {Origin.USER: "green", Origin.NOTE: "green", Origin.UNAVAILABLE: "dim"}
_SIDE_BY_SIDE_FROM = 100


def render_text(report: Outline) -> str:
    return plain([*_outline_lines(report, None), "", report.footer])


def audit_lines(report: Report, parts: Collection[str] | None) -> Lines:
    """The first page and `parts`, with what to do next."""
    yield from _outline_lines(outline(report, ["notes"] if parts is None else parts), screen_width())
    if report.audit.waiting:
        yield from ("", text("`judge --all` has your own Codex review them. It asks before it sends.", "bold"))
    if report.audit.claims:
        steps = "`why ID` shows the evidence. `demote` removes, `reword` and `restrict` correct, and `keep` accepts."
        yield from hint(steps + (" `audit --all` shows every one." if parts is None else ""))


def receipt_lines(
    entry: Entry,
    receipt: Receipt,
    below: Sequence[Entry],
    marks: Marks,
    judged: wording.Judgement,
    verdict: Verdict | None,
) -> Lines:
    """A memory, its verdict and where it came from. `below` holds the entries of its chain."""
    states = ("sent to every task" * entry.is_sent, "flagged" * marks.flagged)
    yield line((entry.id, "cyan"), "  ", (symbols(dotted(wording.file_line(entry), entry.kind, *states)), "dim"))
    yield from entry.lead_ins
    yield text(entry.text, "bold", [clause.span for clause in receipt.clauses if clause.unsupported], "underline")
    yield from (line(("Your note: ", "dim"), note) for note in marks.notes)
    yield from ("", text(f"{judged.words}.", _HARM_STYLES.get(judged.harm or 0, "bold")))
    own = [each for each in one_for_each_rule(judged.findings, entry.id) if not (verdict and each.verdict == verdict)]
    yield from (indent(objection.message) for objection in objections(own))
    if verdict:
        yield indent(facts([("Why", verdict.reason), *wording.advice_lines(verdict)]))
    yield from ("", wording.origin_sentence(receipt, judged.findings))
    clauses = [
        (text(SAID_BY[each.origin], _ORIGIN_STYLES.get(each.origin, "yellow")), each.text) for each in receipt.clauses
    ]
    if len(clauses) > 1:
        yield from titled("Who said it first", [table(("", ""), clauses)])
    quotes = []
    for quote in receipt.quotes:
        caption = wording.commas(wording.quote_caption(quote), f"turn {quote.turn}" if quote.turn else "")
        quotes.append(_excerpt(Excerpt(quote.text, (quote.span,) if quote.span else (), caption)))
    yield from titled("Where it came from", quotes)
    yield from titled("Quoted by Codex, but found in no conversation", receipt.missing_quotes)
    layers = [
        Group(
            line((each.id, "cyan"), "  ", (wording.file_line(each), "dim")), indent(wording.instruction(each.text, 300))
        )
        for each in below
    ]
    yield from titled("The notes that Codex made it from", layers)
    sources = [
        (text(each.thread_id or each.rollout_summary or "", "cyan"), wording.source_caption(each))
        for each in receipt.sources
    ]
    if sources:
        yield from titled("Conversations", [table(("", ""), sources)])


def _outline_lines(report: Outline, width: int | None) -> Lines:
    """`width` is the screen's, or None for a pipe or a file."""
    yield line((report.title, "bold"), "  ", (symbols(report.subtitle), "dim"))
    yield text(symbols(" · ").join(report.tallies), "bold")
    yield from filter(None, [report.verdict])
    for section in report.lead:
        yield from ("", line((section.title, "bold"), "  ", (section.intro, "dim")), *_items(section))
    if report.notices:
        yield from hint("\n".join(report.notices))
    for section in report.sections:
        yield text("")
        size = f" ({section.size:,})" if section.size else ""
        yield line((section.title + size, "bold"), "  ", (section.intro, "dim"))
        yield from _items(section)
        for card in section.cards:
            yield from ("", _card(card, width))
        if section.rows:
            yield indent(table(section.headers, section.rows, wrap=range(len(section.headers))))
        if section.verbatim:
            yield indent(section.verbatim, 4)


def _items(section: Section) -> Lines:
    for number, item in enumerate(section.items, 1):
        label = (f"{item.label}: ", _HARM_STYLES.get(item.harm, "bold"))
        yield indent(line(f"{number}. ", label, item.text))
        yield indent(line((item.id, "cyan"), "  ", (symbols(item.remark), "dim")), 5)
        if item.wording:
            yield indent(line(("New wording: ", "dim"), item.wording), 5)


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
