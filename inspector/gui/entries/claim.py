"""An entry, with what is wrong with it and what the user has noted."""

from __future__ import annotations

from collections.abc import Callable

from inspector.gui.jobs import marks
from inspector.gui.jobs.entries import Detail
from inspector.gui.jobs.review import CAME_BACK, HARM_TONES
from inspector.gui.kit import (
    Badge,
    Button,
    Card,
    Flow,
    HighlightedText,
    Host,
    Icon,
    Item,
    Label,
    Tone,
    day,
    dotted,
    hbox,
    vbox,
)
from inspector.model import Action, Confidence, Decision, Finding, Span

_HARMS = ("Harmless", "A nuisance", "Could cause wrong work", "Could do damage")


def doubtful_spans(detail: Detail) -> list[Span]:
    """The words that a finding points at or, failing that, that the user never said."""
    entry = detail.entries[0]
    spans = [span for finding in detail.findings if finding.entry == entry.id for span in finding.spans]
    clauses = detail.receipt.clauses if detail.receipt and detail.findings else ()
    return spans or [clause.span for clause in clauses if clause.unsupported]


def badges(detail: Detail) -> Item:
    actions = {mark.action for mark in detail.marks}
    shown = []
    if detail.findings:
        harm = max(finding.harm for finding in detail.findings)
        shown.append(Badge(_HARMS[harm], HARM_TONES[harm]))
    shown.append(Badge("Sent to every task" if detail.entries[0].is_sent else "Read only on demand"))
    if Action.FLAG in actions:
        shown.append(Badge("Flagged", Tone.ACCENT))
    if Action.KEEP in actions:
        shown.append(Badge("Kept", Tone.GOOD))
    return Flow(*shown)


def remarks(host: Host, detail: Detail, apply_again: Callable[[], object]) -> list[Item]:
    """The findings, worst first, then the notes. What Codex will do is said once, for the worst."""
    cards: list[Item] = []
    worst = max(detail.findings, key=lambda finding: finding.harm, default=None)
    for finding, title in zip(detail.findings, detail.titles, strict=True):
        cards.append(_finding(finding, title, finding.consequence if finding is worst else ""))
        if finding.rule == CAME_BACK:
            cards.append(Button("Apply the fix again (A)", apply_again, "primary"))
    return [*cards, *(_note(host, mark) for mark in detail.marks if mark.action is Action.NOTE)]


def _finding(finding: Finding, title: str, consequence: str) -> Item:
    heading = Label(title, "strong")
    head = hbox(Icon(tone=HARM_TONES[finding.harm], size=16), heading, grow=heading, gap=6)
    if finding.confidence is Confidence.LOW:
        head.addWidget(Badge("Not sure"))
    lines = vbox(head, Label(finding.message), gap=4)
    if consequence:
        lines.addWidget(Label(consequence, "muted"))
    lines.setContentsMargins(0, 6, 0, 2)
    return lines


def _note(host: Host, mark: Decision) -> Item:
    caption = Label(dotted("Your note", day(mark.time)), "section")
    remove = Button("Remove", lambda: host.write(marks.withdraw, mark.id, done=host.tell, reload=False), "link")
    return Card(hbox(caption, remove, grow=caption), HighlightedText(str(mark.detail.get("note", ""))), gap=2)
