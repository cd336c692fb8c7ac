"""The timeline, and the word diff between two of its versions."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from inspector.gui.jobs import history as jobs
from inspector.gui.kit import (
    Badge,
    Card,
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
    boxed,
    count,
    day,
    dotted,
    hbox,
    vbox,
)
from inspector.gui.pages.history.chart import LEGEND, Chart, describe
from inspector.model.history import Change, Diff, Difference, Passage, Version

_MEANINGS = {
    Change.ADDED: "No earlier entry led to this one.",
    Change.REWORDED: "The same entry in other words.",
    Change.WIDENED: "It applies more widely than it did.",
    Change.NARROWED: "It applies more narrowly than it did.",
    Change.MERGED: "Several entries became one.",
    Change.SPLIT: "One entry became several.",
    Change.DROPPED: "It left, and no entry took its place.",
    Change.RETURNED: "It had been dropped, and came back.",
}
_MOST_PASSAGES = 12


class VersionsView(QWidget):
    changed = Signal()
    lineage_wanted = Signal(str)

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self._diff: Diff | None = None
        self._follows_newest = True
        self.chart, self.rows, self.detail = Chart(), RowList("Changes"), Column()
        self.old, self.new = _chooser("Older version"), _chooser("Newer version")
        self._totals, self._notices = Label(role="small", wrap=False), Label(role="small")
        self.detail.setAccessibleName("Word diff")
        panes = Panes("history-changes", (Panel("Changes", self.rows), 2), (Panel("Word by word", self.detail), 3))
        self.state = StateView(panes)
        choice = hbox(Label("From", wrap=False), self.old, Label("to", wrap=False), self.new, None, self._totals)
        body = vbox(self.chart, choice, self._notices, gap=6)
        choice.setContentsMargins(12, 0, 12, 6)
        self._notices.setContentsMargins(12, 0, 12, 6)
        legend = [Badge(name, tone) for tone, name in LEGEND.items()]
        self.setLayout(vbox(Panel("Timeline", boxed(body), *legend), self.state, grow=self.state))
        self.setFocusProxy(self.chart)
        self.chart.picked.connect(self._compare)
        self.rows.chosen.connect(self._show_change)
        self.rows.opened.connect(self.open_lineage)
        for chooser in (self.old, self.new):
            chooser.activated.connect(lambda: self.chart.pick(self.old.currentIndex() + 1, self.new.currentIndex() + 1))

    @property
    def entry_id(self) -> str | None:
        """The entry of the chosen change."""
        row = self.rows.current()
        return str((row.data.new or row.data.old)[0].entry) if row and row.data else None

    def show_versions(self, versions: Sequence[Version]) -> None:
        """The user's choice is kept by time, because back-fill renumbers the versions."""
        chosen = [self.chart.versions[number - 1].time for number in (self.chart.old, self.chart.new) if number]
        self.chart.versions = versions
        for chooser in (self.old, self.new):
            chooser.clear()
            chooser.addItems([describe(version) for version in versions])
        if not versions:
            self.chart.old = self.chart.new = 0
        elif chosen and not self._follows_newest:
            self.chart.pick(*(sum(version.time <= time for version in versions) for time in chosen))
        else:
            newest = _latest_change(versions)
            self.chart.pick(newest - 1, newest)

    def open_lineage(self) -> None:
        if self.entry_id:
            self.lineage_wanted.emit(self.entry_id)

    def _compare(self, old: int, new: int) -> None:
        newest = _latest_change(self.chart.versions)
        self._follows_newest = (old, new) == (max(newest - 1, 1), newest)
        self.old.setCurrentIndex(old - 1)
        self.new.setCurrentIndex(new - 1)
        self._host.run(jobs.compare, old, new, done=self._show, failed=self.state.show_error, key="history-diff")
        self.changed.emit()

    def _show(self, comparison: jobs.Comparison) -> None:
        before, diff = self._diff, comparison.diff
        self._diff = diff
        if before and (before.old.time, before.new.time) != (diff.old.time, diff.new.time):
            self.rows.set_rows([])  # another comparison starts at its top
        self._totals.setText(dotted(count(len(diff.differences), "change"), f"{diff.unchanged:,} unchanged"))
        self._notices.setText(" ".join(diff.notices))
        self._notices.setVisible(bool(diff.notices))
        self.rows.set_rows(comparison.rows)
        if comparison.rows:
            self.state.show_content()
        elif len(self.chart.versions) == 1:
            self.state.show_empty("One version so far", "The next is saved when the store changes.", icon="history")
        else:
            self.state.show_empty("No entry differs", "Choose two other versions on the timeline.", icon="history")

    def _show_change(self, row: Row | None) -> None:
        self.detail.fill(*(_change_view(row.data, self._diff) if row and row.data and self._diff else ()))
        self.changed.emit()


def _latest_change(versions: Sequence[Version]) -> int:
    return next((version.number for version in reversed(versions[1:]) if version.changes), len(versions))


def _chooser(name: str) -> QComboBox:
    chooser = QComboBox()
    chooser.setAccessibleName(name)
    chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    chooser.setMinimumWidth(140)
    return chooser


def _change_view(difference: Difference, diff: Diff) -> list[Item]:
    meaning = Label(_MEANINGS[difference.change], "muted")
    marked = bool(difference.old and difference.new)
    return [
        hbox(Badge(difference.change.capitalize(), jobs.tone_of(difference.change)), meaning, grow=meaning),
        *_side(f"Before · {day(diff.old.time)}", difference.old, Tone.DANGER, marked),
        *_side(f"After · {day(diff.new.time)}", difference.new, Tone.GOOD, marked),
        Label(dotted(difference.file, difference.section), "small"),
    ]


def _side(title: str, passages: Sequence[Passage], tone: Tone, marked: bool) -> list[Item]:
    texts: list[Item] = [
        HighlightedText(each.text, each.spans if marked else (), tone, scale=1.05) for each in passages[:_MOST_PASSAGES]
    ]
    if len(passages) > _MOST_PASSAGES:
        texts.append(Label(f"and {len(passages) - _MOST_PASSAGES:,} more", "small"))
    return [Card(Label(title, "section"), *texts)] if texts else []
