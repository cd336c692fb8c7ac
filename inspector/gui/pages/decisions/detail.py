"""One decision in full."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import astuple
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from inspector.gui.kit import (
    Badge,
    Card,
    ElidedLabel,
    HighlightedText,
    Host,
    Item,
    Label,
    Link,
    QuoteCard,
    Tone,
    day,
    dotted,
    hbox,
)
from inspector.model import Action, Origin
from inspector.model.decision import Retired, done
from inspector.model.plan import Standing, State
from inspector.model.usage import Counted, FixEffect
from inspector.text.wording import ORIGINS, place

TONES = {
    State.CAME_BACK: Tone.DANGER,
    State.PENDING: Tone.ACCENT,
    State.HOLDING: Tone.GOOD,
    State.UNDONE: Tone.NEUTRAL,
}
_FACTS = {"project": "Project", "target": "Moved to", "by_text": "What took over", "note": "Your note"}
_COUNTS = ("Tasks", "Sent", "Opened", "Cited", "Pushed back")
_MOST_CLAIMS = 30


def describe(host: Host, standing: Standing, effect: tuple[FixEffect, Counted] | None) -> Iterator[Item]:
    decision, claims = standing.decision, Retired.of(standing.decision)
    about = ElidedLabel(dotted(done(decision).capitalize(), day(decision.time), decision.id, decision.file), "muted")
    yield hbox(Badge(standing.label.capitalize(), TONES[standing.state]), about, grow=about)
    if len(claims) != 1 or decision.action is Action.FORGET:
        for text in decision.text.split("\n")[:_MOST_CLAIMS] if len(claims) > 1 else [decision.text]:
            yield HighlightedText(text, scale=1.1)
    else:
        start, whole = claims[0].entry_text.find(claims[0].text), claims[0].entry_text
        yield HighlightedText(
            whole, [] if whole == claims[0].text else [(start, start + len(claims[0].text))], scale=1.1
        )
    if standing.is_fix or decision.undone:
        yield Label(standing.reason)
    for entry in standing.returned:
        link = Link(f"Open in {place(entry)}", partial(host.go_to_entry, entry.id))
        yield Card(Label("What came back", "section"), HighlightedText(entry.text), link, tone=Tone.DANGER)
    facts = {"new_text": "Your wording", **_FACTS} if decision.action is Action.REWORD else _FACTS
    for name, title in facts.items():
        if value := decision.detail.get(name):
            yield Card(Label(title, "section"), HighlightedText(value))
    if thread := decision.detail.get("thread"):
        yield Link("Open the conversation", partial(host.go_to_turn, thread))
    if effect and (effect[0].before.threads or effect[0].after.threads):
        yield from _before_and_after(*effect)
    if twins := [twin for claim in claims for twin in claim.twins][:_MOST_CLAIMS]:
        yield Label("Twins that were fixed with it", "section")
        yield from map(HighlightedText, twins)
    if len(claims) == 1 and claims[0].receipt:
        yield Label("Where it came from", "section")
        yield Label(ORIGINS[Origin(claims[0].receipt["origin"])])
        yield from (QuoteCard(quote, host.go_to_turn) for quote in claims[0].quotes)


def _before_and_after(effect: FixEffect, counted: Counted) -> Iterator[Item]:
    grid = QGridLayout()
    grid.setHorizontalSpacing(20)
    rows = (("", *_COUNTS), ("Before", *astuple(effect.before)), ("After", *astuple(effect.after)))
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            label = (
                Label(f"{cell:,}", "strong", wrap=False) if isinstance(cell, int) else Label(cell, "muted", wrap=False)
            )
            grid.addWidget(label, row, column, Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft)
    grid.setColumnStretch(len(rows[0]), 1)
    yield Label("Tasks that the old text reached", "section")
    yield Card(grid, Label(f"{counted} A citation is the model's own report.", "small"))
