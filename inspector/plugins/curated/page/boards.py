"""What the page's tabs have in common, and the Lessons, Registry and Weekly tabs."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from inspector.gui.kit import (
    Button,
    Card,
    ChoiceDialog,
    Column,
    Flow,
    HighlightedText,
    Host,
    Item,
    Label,
    Panel,
    Panes,
    Row,
    RowList,
    StateView,
    Tone,
    ask_folder,
    boxed,
    colors,
    count,
    dotted,
    flow,
    hbox,
    one_line,
    show_message,
    vbox,
)
from inspector.plugins.curated.lessons import Reviewed
from inspector.plugins.curated.overview import RootView, Tally
from inspector.plugins.curated.requests import Order, plan_order, plan_status, plan_targets
from inspector.plugins.curated.rounds import plan_round, plan_run
from inspector.plugins.curated.setup import plan_init


class Board(QWidget):
    """A list, and the chosen row in detail. A subclass lays its panels out with `arrange`."""

    changed = Signal()

    def __init__(self, host: Host, name: str) -> None:
        super().__init__()
        self.host, self.rows, self.detail = host, RowList(name), Column()
        self.setFocusProxy(self.rows)
        self.rows.chosen.connect(self.show_row)
        self.rows.chosen.connect(self.changed)

    def arrange(self, name: str, *panels: tuple[Panel, int]) -> None:
        self.state = StateView(Panes(f"curated-{name}", *panels))
        self.setLayout(vbox(self.state))

    def show_roots(self, views: list[RootView]) -> None:
        raise NotImplementedError

    def show_row(self, row: Row | None) -> None:
        raise NotImplementedError


def captioned(label: str, text: str, *, mono: bool = False) -> list[Item]:
    """A small label over some text, or nothing if there is no text."""
    body = HighlightedText(text, mono=mono)
    body.setAccessibleName(label)
    return [boxed(vbox(Label(label, "section"), body, gap=2))] if text else []


class LessonsBoard(Board):
    def __init__(self, host: Host) -> None:
        super().__init__(host, "Lessons")
        self.arrange("lessons", (Panel("Lessons", self.rows), 2), (Panel("The lesson", self.detail), 3))

    @property
    def chosen(self) -> tuple[RootView, Reviewed] | None:
        row = self.rows.current()
        return row.data if row else None

    def show_roots(self, views: list[RootView]) -> None:
        groups = [(view, _lesson_rows(view)) for view in views if view.lessons]
        self.rows.set_rows([Row(view.place, view.name, badge=str(len(rows)), children=rows) for view, rows in groups])
        if groups:
            self.state.show_content()
        else:
            self.state.show_empty("No lessons yet", "Promote a candidate from the inbox.", icon="curated")

    def show_row(self, row: Row | None) -> None:
        if self.chosen is None:
            self.detail.fill(Label("Select a lesson to see how it got here.", "muted"))
            return
        found = self.chosen[1]
        record = found.lesson.record
        advice = Label("Codex trusts this file. P accepts the lesson, and D moves it to the archive.")
        alarm = (
            [Card(Label(found.warning, "section", Tone.WARNING), advice, tone=Tone.WARNING)] if found.warning else []
        )
        told = [
            (key.capitalize(), found.secrets.mask(record.get(key)))
            for key in ("evidence", "source", "promoted")
            if record
        ]
        self.detail.fill(
            HighlightedText(found.text, scale=1.15),
            *alarm,
            *(item for label, text in told for item in captioned(label, text)),
            *captioned("File", f"{found.lesson.path}, line {found.lesson.line}"),
        )

    def act(self, action: str) -> None:
        if self.chosen:
            view, found = self.chosen
            self.host.preview(plan_order, Order(action, view.place, found.lesson.entry_id), applied=self.rows.advance)


def _lesson_rows(view: RootView) -> tuple[Row, ...]:
    distinct = {each.lesson.entry_id: each for each in view.lessons}
    return tuple(
        Row(
            key,
            one_line(each.text),
            dotted(each.warning.rstrip("."), each.lesson.path.name),
            tone=Tone.WARNING if each.warning else Tone.GOOD,
            data=(view, each),
        )
        for key, each in sorted(distinct.items(), key=lambda item: not item[1].warning)
    )


def add_project(host: Host) -> None:
    ask_folder(host.window, "Choose a project's folder", lambda folder: host.preview(plan_init, str(folder)))


class RegistryBoard(Board):
    def __init__(self, host: Host) -> None:
        super().__init__(host, "Roots")
        self._names: list[str] = []
        roots = Panel("Roots", self.rows, Button("Add a project…", partial(add_project, host), "link"))
        self.arrange("registry", (roots, 2), (Panel("The root", self.detail), 3))

    @property
    def chosen(self) -> RootView | None:
        row = self.rows.current()
        return row.data if row else None

    @property
    def is_active(self) -> bool:
        return self.chosen is not None and self.chosen.listing.status == "active"

    def show_roots(self, views: list[RootView]) -> None:
        self._names = [view.name for view in views]
        self.rows.set_rows(list(map(_root_row, views)))
        self.state.show_content()

    def show_row(self, row: Row | None) -> None:
        if self.chosen is None:
            self.detail.fill()
            return
        listing = self.chosen.listing
        title = Label(f"This project is {listing.state}", "section", Tone.WARNING) if listing.remark else None
        run = Button("Run now…", self.run)
        run.setEnabled(self.is_active)
        switch = Button("Pause…" if self.is_active else "Resume…", self.switch)
        self.detail.fill(
            Label(listing.project, "heading"),
            *([Card(title, HighlightedText(listing.remark), tone=Tone.WARNING)] if title else []),
            Flow(switch, Button("Dry run", self.try_out), run, Button("Forwarding…", self.choose_target)),
            *captioned("Curator", dotted(listing.status, listing.cadence, listing.curator)),
            *captioned("Last run", listing.last_run),
            *captioned("May forward to", ", ".join(listing.targets) or "No other root"),
            *captioned("Root", listing.root),
            *captioned("Inbox", listing.inbox),
        )

    def switch(self) -> None:
        if self.chosen:
            self.host.preview(plan_status, self.chosen.place, not self.is_active)

    def run(self) -> None:
        if self.chosen:
            self.host.preview(plan_run, self.chosen.place)

    @flow
    async def try_out(self) -> None:
        if self.chosen:
            made = await self.host.run(plan_round, self.chosen.place, True, failed=self.host.show_error)
            told = "\n\n".join(f"{step.action.capitalize()} “{step.title}”. {step.why}" for step in made.steps)
            show_message(self, "What the curator would do", told or "Nothing: no new candidate waits.")

    @flow
    async def choose_target(self) -> None:
        if (view := self.chosen) is None:
            return
        allowed = view.listing.targets
        names = dict.fromkeys(name for name in (*allowed, *self._names) if name != view.name)
        rows = [Row(name, name, badge="allowed" if name in allowed else "") for name in names]
        advice = f"Choose a root to allow {view.name} to forward to it, or to stop that."
        name = await ChoiceDialog(self, "Forwarding", advice, rows).ask()
        self.host.preview(plan_targets, view.place, [name], name not in allowed)


def _root_row(view: RootView) -> Row:
    listing = view.listing
    subtitle = dotted(listing.status, f"{listing.waiting:,} waiting")
    badge, tone = (listing.state, Tone.WARNING) if listing.remark else ("", None)
    return Row(view.place, view.name, subtitle, badge, tone, "" if tone else "folder", data=view)


class WeeklyBoard(Board):
    def __init__(self, host: Host) -> None:
        super().__init__(host, "Inboxes")
        panels = (Panel("Inboxes", self.rows), 2), (Panel("Lessons with evidence, and junk", self.detail), 3)
        self.arrange("weekly", *panels)

    def show_roots(self, views: list[RootView]) -> None:
        self.rows.set_rows([Row(each.place, each.name, _summary(each.weekly.waiting), data=each) for each in views])
        self.state.show_content()

    def show_row(self, row: Row | None) -> None:
        weekly = row.data.weekly if row else None
        if weekly is None or weekly.problem:
            self.detail.fill(Label(weekly.problem if weekly else ""))
            return
        weeks = {f"Week of {monday.day} {monday:%B}": tally for monday, tally in weekly.weeks.items()}
        most = max(tally.total for tally in weeks.values())
        self.detail.fill(
            _period("In the inbox today", weekly.waiting, weekly.waiting.total),
            Label("Proposed each week, with what was promoted or archived since", "section"),
            *(_period(name, tally, most) for name, tally in weeks.items()),
        )


def _summary(tally: Tally) -> str:
    return f"{count(tally.lessons, 'lesson')}, {tally.junk.total():,} junk" if tally.total else "No candidates"


def _period(name: str, tally: Tally, most: int) -> Item:
    head = hbox(
        Label(name, "strong" if tally.total else "muted", wrap=False), None, Label(_summary(tally), "muted", wrap=False)
    )
    bar = [_Bar(f"{name}: {_summary(tally)}", tally, most)] if tally.total else []
    return boxed(vbox(head, *bar, *([Label(f"Junk: {tally.kinds}", "small")] if tally.junk else []), gap=4))


class _Bar(QWidget):
    """Lessons are solid and junk is hatched, so colour is not the only signal. `most` fills the width."""

    def __init__(self, name: str, tally: Tally, most: int) -> None:
        super().__init__()
        self._shares = tally.lessons / most, tally.junk.total() / most
        self.setAccessibleName(name)
        self.setFixedHeight(12)

    def paintEvent(self, event: QPaintEvent) -> None:
        good, junk = (share * (self.width() - 1) for share in self._shares)
        parts = (
            (0.0, good, Tone.GOOD, Qt.BrushStyle.SolidPattern),
            (good, junk, Tone.WARNING, Qt.BrushStyle.BDiagPattern),
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for left, width, tone, pattern in parts:
                if width:
                    painter.setPen(QColor(colors().ink(tone)))
                    painter.setBrush(QBrush(QColor(colors().ink(tone)), pattern))
                    painter.drawRoundedRect(QRectF(left + 0.5, 0.5, max(width - 3, 1), self.height() - 1), 3, 3)
