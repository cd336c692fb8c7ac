"""An entry in detail: what is wrong with it, where it came from, and which tasks it reached."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from inspector.gui.entries.jobs import HARM_TONES, EntryDetail, Reach, withdraw
from inspector.gui.kit.dialogs import show_column
from inspector.gui.kit.host import Host
from inspector.gui.kit.labels import Badge, Button, Label, Link, progress_bar, tooltip
from inspector.gui.kit.layout import Card, Flow, Item, boxed, hbox, section, vbox
from inspector.gui.kit.text import HighlightedText, QuoteCard, text_card
from inspector.gui.kit.theme import Icon
from inspector.gui.replay import start_replay
from inspector.gui.rows import Tone
from inspector.gui.worker import Mode
from inspector.model import Action, Basis, Confidence, Decision, Entry, Evidence, Finding, Origin, Receipt
from inspector.model.usage import Period
from inspector.present.cards import best_quotes, further, objections
from inspector.present.wording import FLAGGED, SUGGESTIONS, instruction, origin_words, receipt_extent
from inspector.text.paths import project_name
from inspector.text.wording import clip, count, day, dotted, one_line, place

_MOST_QUOTES = 4
_TONES = {Origin.USER: Tone.ACCENT, Origin.NOTE: Tone.ACCENT, Origin.UNAVAILABLE: Tone.NEUTRAL}
_USES = {
    "sent": ("Sent", "Tasks whose prompt held it."),
    "opened": ("Opened", "Tasks in which the agent read it from a file."),
    "cited": ("Cited", "Tasks in which the agent said that it used it. That is its own report, not proof."),
    "outside": ("Sent outside its project", "Tasks in other folders whose prompt held it."),
}


def badges(detail: EntryDetail) -> Item:
    entry, verdict = detail.entries[0], detail.judgement
    reach = "Sent to every task" if entry.is_sent else "Read only on demand"
    if detail.is_withheld:
        reach = f"Only in {project_name(entry.projects[0])}"
    shown = [Badge(verdict.words, HARM_TONES[verdict.harm or 0]), Badge(reach)]
    if verdict.words != FLAGGED and any(mark.action is Action.FLAG for mark in detail.marks):
        shown.append(Badge(FLAGGED, Tone.ACCENT))
    return vbox(Flow(*shown), *(Label(lead_in, "muted") for lead_in in entry.lead_ins))


def remarks(host: Host, detail: EntryDetail) -> list[Item]:
    """The findings, worst first, then the review's wording and the notes. A verdict's sentence stands once."""
    cards = [
        _finding(alike.findings[0], dotted(*(detail.titles.get(each.rule, "") for each in alike.findings)))
        for alike in objections(detail.findings)
    ]
    if detail.verdict and detail.verdict.wording:
        cards.append(text_card("A better wording, from the review", detail.verdict.wording))
    if cards and detail.entries[0].is_sent:
        lines = [entry.id for entry in detail.theme or detail.entries if entry.is_sent]
        cards.append(Link("Try without it…", partial(start_replay, host, lines), "Run a task with and without it."))
    return [*cards, *(_note(host, mark) for mark in detail.marks if mark.action is Action.NOTE)]


def _finding(finding: Finding, title: str) -> Item:
    heading = Label(title or "The review objects", "strong")
    tone = HARM_TONES[finding.harm] if finding.is_judged else Tone.NEUTRAL
    head = hbox(Icon(tone=tone, size=16), heading, grow=heading, gap=6)
    if finding.basis is Basis.GUESS or finding.confidence is Confidence.LOW:
        head.addWidget(Badge("A guess"))
    lines = vbox(head, Label(finding.message), gap=4, margins=(0, 6, 0, 2))
    if finding.consequence:
        lines.addWidget(Label(finding.consequence, "muted"))
    return lines


def _note(host: Host, mark: Decision) -> Item:
    caption = Label(dotted("Your note", day(mark.time)), "section")
    remove = Button("Delete the note", lambda: host.run(withdraw, mark.id, mode=Mode.RECORD, done=host.tell), "link")
    return Card(hbox(caption, remove, grow=caption), HighlightedText(mark.detail.get("note", "")), gap=2)


def receipt_items(host: Host, detail: EntryDetail) -> list[Item]:
    receipt = detail.receipt
    if receipt is None:
        return []
    quotes = best_quotes(receipt, _MOST_QUOTES)
    evidence = further(detail.findings, quotes, receipt.entry)[:_MOST_QUOTES]
    items: list[Item] = [
        _origin(receipt, detail.judgement.findings),
        *(QuoteCard(quote, host.go_to_turn) for quote in quotes),
    ]
    if len(receipt.quotes) > len(quotes):
        items.append(Label(f"And {count(len(receipt.quotes) - len(quotes), 'more quote')}.", "small"))
    twins = [twin for twin in detail.twins if twin not in detail.below and twin not in detail.above]
    has_theme = any(finding.verdict and finding.verdict.theme for finding in detail.findings)
    alike = [Link(f"=  {instruction(twin.text, 80)}", partial(host.go_to_entry, twin.id), twin.text) for twin in twins]
    return [
        *items,
        *section("What rests on this", _links(host, detail.above, "↑")),
        *section("Drawn from", [*_links(host, detail.below, "↓"), *_turn_links(host, receipt)]),
        *(section("The same theme", alike) if has_theme else section("Also stored in", _links(host, twins, "="))),
        *section("More evidence", [_evidence(host, each) for each in evidence], gap=8),
    ]


def _origin(receipt: Receipt, findings: Iterable[Finding]) -> Item:
    tone, about = _TONES.get(receipt.origin, Tone.WARNING), receipt_extent(receipt)
    words = vbox(Label(origin_words(receipt, findings), "strong"), *([Label(about, "small")] if about else []), gap=2)
    icon = Icon("conversations" if tone is Tone.ACCENT else "", tone, 16)
    return hbox(vbox(icon, None), words, grow=words, gap=6)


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


def reach_view(host: Host, reach: Reach) -> QWidget:
    """The figures at a glance. Their reasons and the tasks behind them are one click away."""
    bar = progress_bar("Strength")
    bar.setValue(round(100 * reach.strength.score))
    score = Label(f"Strength {reach.strength.score:.2f}", wrap=False)
    items: list[Item] = [
        hbox(*(_figure(reach.counts[kind], *_USES[kind]) for kind in ("sent", "opened", "cited")), None, gap=26),
        hbox(score, bar, Button("Details", partial(_explain, host, reach), "link"), grow=bar),
    ]
    if outside := reach.counts["outside"]:
        items.append(Label(f"Sent to {count(outside, 'task')} outside its project.", tone=Tone.WARNING))
    if reach.exposure.push_backs:
        newest = reach.exposure.push_backs[0]
        words = f"You pushed back {count(reach.counts['push_backs'], 'time')}: “{one_line(newest.text, 80)}”"
        items.append(Link(words, partial(host.go_to_turn, newest.thread_id, newest.turn), newest.text))
    if reach.strength.suggestion:
        items.append(Label(SUGGESTIONS[reach.strength.suggestion], "muted"))
    if not reach.exposure.counted.complete:
        items.append(Label(str(reach.exposure.counted), "small"))
    return boxed(vbox(*section("Use in tasks", items, gap=8)))


def _figure(number: int, name: str, meaning: str) -> QWidget:
    figure = boxed(vbox(Label(f"{number:,}", "heading", wrap=False), Label(name.lower(), "small", wrap=False), gap=0))
    figure.setToolTip(tooltip(meaning))
    return figure


def _explain(host: Host, reach: Reach) -> None:
    def link(words: str, thread_id: str, turn: int | None) -> Link:
        return Link(words, lambda: leave(thread_id, turn))

    def leave(thread_id: str, turn: int | None) -> None:
        dialog.reject()
        host.go_to_turn(thread_id, turn)

    items = section(f"Strength {reach.strength.score:.2f}", map(Label, reach.strength.reasons), gap=4)
    for kind, (name, meaning) in _USES.items():
        links = [
            link(dotted(day(use.time), project_name(use.project or ""), one_line(use.title)), use.thread_id, use.turn)
            for use in getattr(reach.exposure, kind)
        ]
        items += section(f"{name}: {reach.counts[kind]:,}", [Label(meaning, "small"), *links] if links else [])
    push_backs = [
        link(dotted(day(each.time), f"“{one_line(each.text)}”"), each.thread_id, each.turn)
        for each in reach.exposure.push_backs
    ]
    items += section(f"You pushed back: {reach.counts['push_backs']:,}", push_backs)
    if fix := reach.exposure.fix:
        items += section(f"Your fix of {day(fix.time)}", _periods(Before=fix.before, After=fix.after))
    dialog = show_column(
        host.window, "Strength and use", (620, 560), *items, Label(str(reach.exposure.counted), "small")
    )


def _periods(**periods: Period) -> Iterator[Label]:
    for name, each in periods.items():
        uses = f"opened in {each.opened:,}, cited in {each.cited:,}"
        sent = f"sent to {each.sent:,} of {count(each.threads, 'task')}"
        yield Label(f"{name}: {sent}, {uses}; {count(each.push_backs, 'push-back')}.")
