"""Every thread, with why it was or was not remembered."""

from __future__ import annotations

from PySide6.QtWidgets import QLineEdit, QWidget

from inspector.gui.jobs import health as jobs
from inspector.gui.kit import (
    Badge,
    Column,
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
    count,
    day,
    dotted,
    hbox,
    vbox,
)
from inspector.gui.kit.picker import Picker
from inspector.gui.pages.health.checks import what_to_do
from inspector.model.health import Fate, Outcome
from inspector.text.paths import project_name

_TONES = {
    Outcome.REMEMBERED: Tone.GOOD,
    Outcome.WAITING: Tone.ACCENT,
    Outcome.FAILED: Tone.DANGER,
    Outcome.MISSED: Tone.WARNING,
}


class ThreadsView(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host = host
        self.rows, self._detail = RowList("Threads"), Column()
        self._detail.setAccessibleName("What became of the thread")
        self._outcome = Picker("Outcome", _choices({}))
        self._outcome.setMinimumContentsLength(18)
        self._words = QLineEdit(placeholderText="Filter by title, project or id", clearButtonEnabled=True)
        self._words.setAccessibleName("Filter threads")
        self._listing = Panel("Threads", self.rows)
        panes = Panes("health-threads", (self._listing, 4), (Panel("What became of it", self._detail), 5))
        self._state = StateView(panes)
        self.setLayout(vbox(hbox(self._outcome, self._words, grow=self._words), self._state, grow=self._state))
        self.setFocusProxy(self.rows)
        self.rows.chosen.connect(self._show_fate)
        self._outcome.activated.connect(self.refresh)
        self._words.textEdited.connect(self.refresh)

    @property
    def fate(self) -> Fate | None:
        row = self.rows.current()
        return row.data if row else None

    def filter(self, outcome: str = "", words: str = "") -> None:
        self._outcome.set_value(outcome)
        self._words.setText(words)
        self.refresh()

    def refresh(self) -> None:
        wanted = self._outcome.value(), self._words.text()
        self.host.run(jobs.threads, *wanted, done=self._show, failed=self._state.show_error, key="health-threads")

    def _show(self, threads: jobs.Threads) -> None:
        self._outcome.set_choices(_choices(threads.counts))
        newest = f"The newest {len(threads.shown):,} of " if threads.matching > len(threads.shown) else ""
        self._listing.title.setText(newest + count(threads.matching, "thread"))
        self.rows.set_rows([_row(fate) for fate in threads.shown])
        if threads.shown:
            self._state.show_content()
        elif threads.counts:
            self._state.show_empty("No thread matches", offer=("Show all", self.filter), icon="search")
        else:
            self._state.show_empty("No threads", "They appear here once you use Codex.", icon="conversations")

    def _show_fate(self, row: Row | None) -> None:
        if row is None:
            self._detail.fill()
            return
        fate: Fate = row.data
        items: list[Item] = [
            HighlightedText(row.title, scale=1.15),
            hbox(Badge(row.badge, row.tone or Tone.NEUTRAL), None),
            HighlightedText(fate.message),
        ]
        if fate.advice:
            items.append(what_to_do(fate.advice))
        for name, value in (("Thread", fate.thread.id), ("Rollout summary", fate.rollout_summary)):
            if value:
                items.append(vbox(Label(name, "section"), HighlightedText(value, mono=True), gap=2))
        self._detail.fill(*items)


def _choices(counts: dict[Outcome, int]) -> dict[str, str]:
    return {"": "Every outcome"} | {each.value: f"{each.label} ({counts.get(each, 0):,})" for each in Outcome}


def _row(fate: Fate) -> Row:
    thread = fate.thread
    about = dotted(day(thread.updated), project_name(thread.cwd) if thread.cwd else "")
    tone = _TONES.get(fate.outcome, Tone.NEUTRAL)
    return Row(thread.id, thread.title or thread.id, about, fate.outcome.label, tone, data=fate)
