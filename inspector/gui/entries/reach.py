"""How strong an entry is, and which tasks it reached."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QProgressBar, QWidget

from inspector.gui.entries.receipt import section
from inspector.gui.jobs.entries import Reach
from inspector.gui.kit import Button, Column, Dialog, Host, Item, Label, Link, Tone, boxed, hbox, tooltip, vbox
from inspector.model.usage import Period, Suggestion
from inspector.text.paths import project_name
from inspector.text.wording import count, day, dotted, one_line

_USES = {
    "sent": ("Sent", "Tasks whose prompt held it."),
    "opened": ("Opened", "Tasks in which the agent read it from a file."),
    "cited": ("Cited", "Tasks in which the agent said that it used it. That is its own report, not proof."),
    "outside": ("Sent outside its project", "Tasks in other folders whose prompt held it."),
}
_SUGGESTIONS = {
    Suggestion.MOVE: "Well established. If it is right, consider moving it to AGENTS.md.",
    Suggestion.DEMOTE: "Faded. Consider demoting it.",
}


def reach_view(host: Host, reach: Reach) -> QWidget:
    """The figures at a glance. Their reasons and the tasks behind them are one click away."""
    bar = QProgressBar()
    bar.setTextVisible(False)
    bar.setMinimumWidth(20)
    bar.setValue(round(100 * reach.strength.score))
    bar.setAccessibleName("Strength")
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
        items.append(Label(_SUGGESTIONS[reach.strength.suggestion], "muted"))
    if not reach.exposure.counted.complete:
        items.append(Label(str(reach.exposure.counted), "small"))
    return boxed(vbox(*section("Use in tasks", items, gap=8)))


def _figure(number: int, name: str, meaning: str) -> QWidget:
    figure = boxed(vbox(Label(f"{number:,}", "heading", wrap=False), Label(name.lower(), "small", wrap=False), gap=0))
    figure.setToolTip(tooltip(meaning))
    return figure


def _explain(host: Host, reach: Reach) -> None:
    dialog = Dialog(host.window, "Strength and use")

    def link(words: str, thread_id: str, turn: int | None) -> Link:
        button = Link(words, dialog.reject)
        button.clicked.connect(lambda: host.go_to_turn(thread_id, turn))
        return button

    items = section(f"Strength {reach.strength.score:.2f}", map(Label, reach.strength.reasons), gap=4)
    for kind, (name, meaning) in _USES.items():
        links = [
            link(dotted(day(use.time), project_name(use.project or ""), one_line(use.title)), use.thread_id, use.turn)
            for use in getattr(reach.exposure, kind)
        ]
        items += section(f"{name}: {reach.counts[kind]:,}", [Label(meaning, "small"), *links] if links else [])
    objections = [
        link(dotted(day(each.time), f"“{one_line(each.text)}”"), each.thread_id, each.turn)
        for each in reach.exposure.push_backs
    ]
    items += section(f"You pushed back: {reach.counts['push_backs']:,}", objections)
    if fix := reach.exposure.fix:
        items += section(f"Your fix of {day(fix.time)}", _periods(Before=fix.before, After=fix.after))
    column = Column(*items, Label(str(reach.exposure.counted), "small"), margin=0)
    dialog.add(column, grow=column)
    dialog.resize(620, 560)
    dialog.open()


def _periods(**periods: Period) -> Iterator[Label]:
    for name, each in periods.items():
        uses = f"opened in {each.opened:,}, cited in {each.cited:,}"
        sent = f"sent to {each.sent:,} of {count(each.threads, 'task')}"
        yield Label(f"{name}: {sent}, {uses}; {count(each.push_backs, 'push-back')}.")
