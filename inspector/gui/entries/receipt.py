"""Where an entry came from: the words behind it, and the way down to them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from inspector.gui.jobs.entries import Detail
from inspector.gui.kit import Card, HighlightedText, Host, Icon, Item, Label, Link, QuoteCard, Tone, hbox, vbox
from inspector.model import Entry, Evidence, Origin, Quote, Receipt
from inspector.text.wording import ORIGINS, clip, count, day, dotted, one_line, place

_MOST_QUOTES = 4
_TONES = {Origin.USER: Tone.ACCENT, Origin.NOTE: Tone.ACCENT, Origin.UNAVAILABLE: Tone.NEUTRAL}


def receipt_items(host: Host, detail: Detail) -> list[Item]:
    receipt = detail.receipt
    if receipt is None:
        return []
    quotes = receipt.quotes[:_MOST_QUOTES]
    evidence = dict.fromkeys(
        each for finding in detail.findings for each in finding.evidence if each.entry != receipt.entry
    )
    further = [each for each in evidence if not any(_repeats(each, quote) for quote in quotes)][:_MOST_QUOTES]
    items: list[Item] = [_origin(receipt), *(QuoteCard(quote, host.go_to_turn) for quote in quotes)]
    if len(receipt.quotes) > len(quotes):
        items.append(Label(f"And {count(len(receipt.quotes) - len(quotes), 'more quote')}.", "small"))
    twins = [twin for twin in detail.twins if twin not in detail.below and twin not in detail.above]
    has_theme = any(finding.verdict and finding.verdict.theme for finding in detail.findings)
    alike = [Link(f"=  {one_line(twin.text, 80)}", partial(host.go_to_entry, twin.id), twin.text) for twin in twins]
    return [
        *items,
        *section("What rests on this", _links(host, detail.above, "↑")),
        *section("The way down", [*_links(host, detail.below, "↓"), *_turn_links(host, receipt)]),
        *(section("The same theme", alike) if has_theme else section("Also stored in", _links(host, twins, "="))),
        *section("More evidence", [_evidence(host, each) for each in further], gap=8),
    ]


def section(title: str, items: Iterable[Item], gap: int = 1) -> list[Item]:
    """A heading over its items, or nothing if there are none."""
    if not (shown := list(items)):
        return []
    box = vbox(Label(title, "section"), vbox(*shown, gap=gap), gap=6)
    box.setContentsMargins(0, 8, 0, 0)
    return [box]


def _origin(receipt: Receipt) -> Item:
    sentence, tone = ORIGINS[receipt.origin], _TONES.get(receipt.origin, Tone.WARNING)
    dates = " to ".join(dict.fromkeys(filter(None, map(day, (receipt.first_seen, receipt.last_seen)))))
    about = dotted(
        count(receipt.threads, "conversation") if receipt.threads else "",
        count(len(receipt.projects), "project") if len(receipt.projects) > 1 else "",
        dates,
        "the link to them is a guess" if receipt.weak and receipt.sources else "",
    )
    words = vbox(Label(sentence, "strong"), *([Label(about, "small")] if about else []), gap=2)
    icon = Icon("conversations" if tone is Tone.ACCENT else "", tone, 16)
    return hbox(vbox(icon, None), words, grow=words, gap=6)


def _repeats(evidence: Evidence, quote: Quote) -> bool:
    same_turn = evidence.turn is not None and (evidence.thread_id, evidence.turn) == (quote.thread_id, quote.turn)
    return same_turn or evidence.text == quote.text


def _evidence(host: Host, evidence: Evidence) -> Item:
    label = Label(dotted(evidence.label, day(evidence.time)), "small" if evidence.text else "body")
    head = hbox(label, grow=label)
    if evidence.entry:
        head.addWidget(Link("Open", partial(host.go_to_entry, evidence.entry)))
    elif evidence.thread_id and evidence.turn is not None:
        head.addWidget(Link("Open", partial(host.go_to_turn, evidence.thread_id, evidence.turn)))
    return Card(head, *([HighlightedText(clip(evidence.text, 400))] if evidence.text else []), gap=4)


def _links(host: Host, entries: Iterable[Entry], sign: str) -> Iterator[Link]:
    first_in_place: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        first_in_place.setdefault((entry.file, place(entry)), entry)
    for (_, name), entry in first_in_place.items():
        yield Link(f"{sign}  {name}", partial(host.go_to_entry, entry.id), entry.text)


def _turn_links(host: Host, receipt: Receipt) -> Iterator[Link]:
    if thread := first_turn(receipt):
        words = "The conversation" if thread[1] is None else f"Turn {thread[1]} of the conversation"
        yield Link(f"↓  {words}", partial(host.go_to_turn, *thread))


def first_turn(receipt: Receipt) -> tuple[str, int | None] | None:
    """The best place in a conversation to open."""
    turns = ((quote.thread_id, quote.turn) for quote in receipt.quotes if quote.thread_id and quote.turn is not None)
    threads = ((source.thread_id, None) for source in receipt.sources if source.thread_id and source.has_conversation)
    return next(turns, None) or next(threads, None)
