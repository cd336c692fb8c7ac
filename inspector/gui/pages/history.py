"""History: the versions of the store, what changed between them, and each entry's lineage."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox

from inspector.gui.entries.detail import reach_view
from inspector.gui.entries.jobs import entry_reach
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import flow
from inspector.gui.kit.labels import Badge, Label
from inspector.gui.kit.layout import Card, Column, Item, Panel, Panes, StateView, boxed, hbox, vbox
from inspector.gui.kit.lists import RowList
from inspector.gui.kit.page import Browser, Command, Page, PageSpec, Tabs
from inspector.gui.kit.text import HighlightedText
from inspector.gui.pages.history_charts import LEGEND, Chart, story_cards, version_name
from inspector.gui.pages.history_jobs import Story, compare_versions, entry_rows, entry_story, tone_of
from inspector.gui.rows import Tone
from inspector.gui.session_jobs import INDEX
from inspector.gui.worker import Mode, facade, report_progress
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE
from inspector.model.history import Change, Diff, Difference, Passage, Version
from inspector.text.wording import count, day, dotted

_MEANINGS = {
    Change.ADDED: "New: no earlier memory led to it.",
    Change.REWORDED: "The same memory in other words.",
    Change.WIDENED: "It applies more widely than it did.",
    Change.NARROWED: "It applies more narrowly than it did.",
    Change.MERGED: "Several memories became one.",
    Change.SPLIT: "One memory became several.",
    Change.DROPPED: "It left, and nothing took its place.",
    Change.RETURNED: "It had been dropped, and came back.",
}
_MOST_PASSAGES = 12


class VersionsPage(Page):
    """The timeline, and the word diff between two of its versions."""

    _diff: Diff

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._compared: tuple[datetime, datetime] | None = None
        self._follows_newest = True
        self._changes = Browser("history-changes", ("Changes", "Word by word"), self._describe, (2, 3))
        self.chart, self.rows = Chart(), self._changes.rows
        self.old, self.new = _chooser("Older version"), _chooser("Newer version")
        self._totals, self._notices = Label(role="small", wrap=False), Label(role="small")
        ends = Label("From", wrap=False), self.old, Label("to", wrap=False), self.new
        body = vbox(self.chart, hbox(*ends, None, self._totals, margins=(12, 0, 12, 6)), self._notices, gap=6)
        self._notices.setContentsMargins(12, 0, 12, 6)
        legend = [Badge(name, tone) for tone, name in LEGEND.items()]
        self.setLayout(vbox(Panel("Timeline", boxed(body), *legend), self._changes, grow=self._changes))
        self.setFocusProxy(self.chart)
        self.chart.picked.connect(self._compare)
        self.rows.opened.connect(self.open_lineage)
        for chooser in (self.old, self.new):
            chooser.activated.connect(lambda: self.chart.pick(self.old.currentIndex() + 1, self.new.currentIndex() + 1))

    @property
    def entry_id(self) -> str | None:
        """The entry of the chosen change."""
        return (change.new or change.old)[0].entry if (change := self.rows.value()) else None

    def show_versions(self, versions: Sequence[Version]) -> None:
        """The user's choice is kept by time, because back-fill renumbers the versions."""
        chosen = [self.chart.versions[number - 1].time for number in (self.chart.old, self.chart.new) if number]
        self.chart.versions = versions
        for chooser in (self.old, self.new):
            chooser.clear()
            chooser.addItems([version_name(version) for version in versions])
        if not versions:
            self.chart.old = self.chart.new = 0
        elif chosen and not self._follows_newest:
            self.chart.pick(*(sum(version.time <= time for version in versions) for time in chosen))
        else:
            newest = _latest_change(versions)
            self.chart.pick(newest - 1, newest)

    def open_lineage(self) -> None:
        if self.entry_id:
            self.host.go_to_page("history", self.entry_id)

    @flow
    async def _compare(self, old: int, new: int) -> None:
        newest, changes = _latest_change(self.chart.versions), self._changes
        self._follows_newest = (old, new) == (max(newest - 1, 1), newest)
        self.old.setCurrentIndex(old - 1)
        self.new.setCurrentIndex(new - 1)
        self.commands_changed.emit()
        diff, rows = await self.host.run(compare_versions, old, new, failed=changes.show_error, key="history-diff")
        if self._compared != (diff.old.time, diff.new.time):
            self.rows.set_rows([])  # another comparison starts at its top
        self._diff, self._compared = diff, (diff.old.time, diff.new.time)
        self._totals.setText(dotted(count(len(diff.differences), "change"), f"{diff.unchanged:,} unchanged"))
        self._notices.setText(" ".join(diff.notices))
        self._notices.setVisible(bool(diff.notices))
        changes.show_rows(rows)
        if not rows and len(self.chart.versions) == 1:
            changes.show_empty("One version so far", "The next is saved when memory changes.", icon="history")
        elif not rows:
            changes.show_empty("No memory differs", "Choose two other versions on the timeline.", icon="history")

    def _describe(self, change: Difference) -> Iterator[Item]:
        meaning, marked = Label(_MEANINGS[change.change], "muted"), bool(change.old and change.new)
        yield hbox(Badge(change.change.capitalize(), tone_of(change.change)), meaning, grow=meaning)
        yield from _side(f"Before · {day(self._diff.old.time)}", change.old, Tone.DANGER, marked)
        yield from _side(f"After · {day(self._diff.new.time)}", change.new, Tone.GOOD, marked)
        yield Label(dotted(change.file, change.section), "small")


class LineagePage(Page):
    """The entries, each with its lineage and use. `today` is the id in the store of the one on show, if it has one."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.today: str | None = None
        self._wanted: str | None = None  # an entry to show that the list may not hold
        self._shown: Story | None = None
        self.rows, self._detail = RowList[str]("Memories"), Column()
        self._detail.setAccessibleName("Its story")
        self._state = StateView(self._detail)
        lineage = Panel("How it came about", self._state)
        self.setLayout(vbox(Panes("history-entries", (Panel("Memories", self.rows), 2), (lineage, 3))))
        self.setFocusProxy(self.rows)
        self.rows.chosen.connect(lambda: self.reveal(None))
        self.rows.opened.connect(lambda: self.today and host.go_to_entry(self.today))

    @flow
    async def refresh(self) -> None:
        rows = await self.host.run(entry_rows, failed=self._state.show_error, key="history-entries")
        with QSignalBlocker(self.rows):
            self.rows.set_rows(rows)
        self.reveal(self._wanted)

    @flow
    async def reveal(self, target: str | None) -> None:
        """Without a `target`, show the entry of the current row."""
        self._wanted, entry_id = target, target or self.rows.value()
        if not entry_id:
            self.today = None
            self._state.show_empty("", "Choose a memory to see where it came from.", icon="history")
            return
        story = await self.host.run(entry_story, entry_id, failed=self._state.show_error, key="history-story")
        keys = [story.today or "", *(f"{each.entry}:{each.key}" for each in reversed(story.lineage.wordings))]
        with QSignalBlocker(self.rows):
            if target and not any(map(self.rows.select, keys)):
                self.rows.clearSelection()
        self.today = story.today
        self._state.show_content()
        self.commands_changed.emit()
        if story != self._shown:
            self._shown = story
            self._detail.fill(*_lineage(story))
        if story.today and (reach := await self.host.run(entry_reach, story.today, key="history-story")):
            self._detail.fill(*_lineage(story), reach_view(self.host, reach), keep_scroll=True)


class HistoryPage(Tabs):
    def __init__(self, host: Host) -> None:
        versions, entries = VersionsPage(host), LineagePage(host)
        super().__init__(host, "History by date or by memory", {"By date": versions, "By memory": entries})
        self.versions, self.entries = versions, entries
        self.state.show_loading()
        self.backfill()

    @flow
    async def refresh(self) -> None:
        versions = await self.host.run(facade.history.versions, failed=self.state.show_error, key="history")
        self.versions.show_versions(versions)
        if not versions:
            self.state.show_empty("No history yet", "It starts when Codex first writes a summary.", icon="history")
        elif self.state.currentWidget() is not self.tabs:
            self.state.show_content()
            self.setFocus()

    def reveal(self, target: str) -> None:
        """Show the lineage of the entry with this id, which may be a past one."""
        self.entries.reveal(target)
        self.tabs.setCurrentWidget(self.entries)

    @flow
    async def backfill(self) -> None:
        if not self.host.is_running(INDEX):  # that ends in a back-fill, too
            if problems := await self.host.run(facade.usage.update, report_progress, mode=Mode.APART, key="backfill"):
                self.host.tell(f"{problems[0].file}: {problems[0].message}", Tone.WARNING)
            self.host.reload()

    def step(self, by: int) -> None:
        self.versions.chart.step(by)

    def can_step(self, by: int) -> bool:
        return self.tabs.currentWidget() is self.versions and self.versions.chart.can_step(by)

    def open_lineage(self) -> None:
        self.versions.open_lineage()

    def has_change(self) -> bool:
        return self.tabs.currentWidget() is self.versions and self.has_entry()

    def has_entry(self) -> bool:
        return self._entry_id() is not None

    @flow
    async def open_in_memory(self) -> None:
        if today := (await self.host.run(entry_story, self._entry_id(), key="history-open")).today:
            self.host.go_to_entry(today)
        else:
            self.host.tell("Codex no longer has that memory.", Tone.NEUTRAL)

    def _entry_id(self) -> str | None:
        return self.versions.entry_id if self.tabs.currentWidget() is self.versions else self.entries.today


def _lineage(story: Story) -> Iterator[Item]:
    yield from story_cards(story.lineage)
    if story.lineage.subject.version is None:
        yield Label(f"Versions are kept of {SUMMARY_FILE} and {HANDBOOK_FILE} only.", "small")


def _latest_change(versions: Sequence[Version]) -> int:
    return next((version.number for version in reversed(versions[1:]) if version.changes), len(versions))


def _chooser(name: str) -> QComboBox:
    chooser = QComboBox()
    chooser.setAccessibleName(name)
    chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    chooser.setMinimumWidth(140)
    return chooser


def _side(title: str, passages: Sequence[Passage], tone: Tone, marked: bool) -> list[Item]:
    texts: list[Item] = [
        HighlightedText(each.text, each.spans if marked else (), tone, scale=1.05) for each in passages[:_MOST_PASSAGES]
    ]
    if len(passages) > _MOST_PASSAGES:
        texts.append(Label(f"and {len(passages) - _MOST_PASSAGES:,} more", "small"))
    return [Card(Label(title, "section"), *texts)] if texts else []


_COMMANDS = (
    Command("Older", "[", lambda page: page.step(-1), "Show the change before.", lambda page: page.can_step(-1)),
    Command("Newer", "]", lambda page: page.step(1), "Show the change after.", lambda page: page.can_step(1)),
    Command(
        "Its story",
        "L",
        HistoryPage.open_lineage,
        "See how this memory came about.",
        HistoryPage.has_change,
        rank=lambda page: 1 if page.tabs.currentWidget() is page.versions else None,
    ),
    Command(
        "Open in Memory",
        "O",
        HistoryPage.open_in_memory,
        "Go to it as it is today.",
        HistoryPage.has_entry,
        rank=lambda page: 1 if page.tabs.currentWidget() is page.entries else None,
    ),
    Command("Switch between dates and memories", "V", Tabs.next_tab, button=False),
    Command("Look for older versions", "B", HistoryPage.backfill, "Search conversations and git again.", button=False),
)
HISTORY = PageSpec("history", "History", HistoryPage, "How each memory came to say what it says.", 40, _COMMANDS)
