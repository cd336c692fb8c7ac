"""An entry, with what is wrong with it and what the user has noted."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from inspector.gui.entries.fixes import demote
from inspector.gui.jobs import fixes, marks
from inspector.gui.jobs.entries import Detail
from inspector.gui.jobs.review import CAME_BACK, HARM_TONES, theme_of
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
    Selection,
    Tone,
    day,
    dotted,
    hbox,
    vbox,
)
from inspector.model import Action, Basis, Confidence, Decision, Finding, Span
from inspector.model.verdict import Advice, Verdict
from inspector.present.tallies import ADVICE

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
    if harms := [finding.harm for finding in detail.findings if finding.is_judged]:
        shown.append(Badge(_HARMS[max(harms)], HARM_TONES[max(harms)]))
    elif detail.findings:
        shown.append(Badge("Unreviewed"))
    shown.append(Badge("Sent to every task" if detail.entries[0].is_sent else "Read only on demand"))
    if Action.FLAG in actions:
        shown.append(Badge("Flagged", Tone.ACCENT))
    if Action.KEEP in actions:
        shown.append(Badge("Kept", Tone.GOOD))
    return vbox(Flow(*shown), *(Label(lead_in, "muted") for lead_in in detail.entries[0].lead_ins))


def remarks(host: Host, detail: Detail, apply_again: Callable[[], object]) -> list[Item]:
    """The findings, worst first, then the review's advice and the notes. A verdict's sentence stands once."""
    cards: list[Item] = []
    by_message: dict[str, tuple[Finding, list[str]]] = {}
    for finding, title in zip(detail.findings, detail.titles, strict=True):
        by_message.setdefault(finding.message, (finding, []))[1].append(title)
    for finding, titles in by_message.values():
        cards.append(_finding(finding, dotted(*titles)))
        if finding.rule == CAME_BACK:
            cards.append(Button("Apply the fix again (A)", apply_again, "primary"))
    verdicts = (finding.verdict for finding in detail.findings if finding.entry == detail.entries[0].id)
    if verdict := next(filter(None, verdicts), None):
        cards.append(_advice(host, detail, verdict))
    return [*cards, *(_note(host, mark) for mark in detail.marks if mark.action is Action.NOTE)]


def _finding(finding: Finding, title: str) -> Item:
    heading = Label(title, "strong")
    tone = HARM_TONES[finding.harm] if finding.is_judged else Tone.NEUTRAL
    head = hbox(Icon(tone=tone, size=16), heading, grow=heading, gap=6)
    if finding.basis is Basis.GUESS or finding.confidence is Confidence.LOW:
        head.addWidget(Badge("A guess"))
    lines = vbox(head, Label(finding.message), gap=4)
    if finding.consequence:
        lines.addWidget(Label(finding.consequence, "muted"))
    lines.setContentsMargins(0, 6, 0, 2)
    return lines


def _advice(host: Host, detail: Detail, verdict: Verdict) -> Item:
    """Each button leads to the usual preview."""
    items: list[Item] = [Label("The review advises", "section"), Label(ADVICE[verdict.action], "strong")]
    buttons = []
    if verdict.wording:
        items.append(HighlightedText(verdict.wording))
        use = partial(host.preview, fixes.plan_reword, detail.entries[0], verdict.wording, None)
        buttons.append(Button("Use this wording…", use))
    if verdict.theme and detail.twins and verdict.action is not Advice.KEEP:
        items.append(Label(f"Other lines share its theme: {verdict.theme}", "muted"))
        buttons.append(Button("Demote them all…", partial(_demote_theme, host, detail.entries[0].id)))
    return Card(*items, *([Flow(*buttons)] if buttons else []), gap=6)


def _demote_theme(host: Host, entry_id: str) -> None:
    host.run(theme_of, entry_id, done=lambda lines: demote(host, Selection(lines)), key="command")


def _note(host: Host, mark: Decision) -> Item:
    caption = Label(dotted("Your note", day(mark.time)), "section")
    remove = Button("Remove", lambda: host.write(marks.withdraw, mark.id, done=host.tell, reload=False), "link")
    return Card(hbox(caption, remove, grow=caption), HighlightedText(str(mark.detail.get("note", ""))), gap=2)
