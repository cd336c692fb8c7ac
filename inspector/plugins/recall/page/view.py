"""The page: a query box and a threshold, three lists, and the chosen passage."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QSlider, QTabBar

from inspector.gui.kit import (
    Button,
    Column,
    Host,
    Job,
    Label,
    Mode,
    Page,
    Panel,
    Panes,
    Row,
    RowList,
    StateView,
    boxed,
    count,
    facade,
    flow,
    hbox,
    report_progress,
    vbox,
)
from inspector.plugins.recall.memory import Recall
from inspector.plugins.recall.page import jobs
from inspector.plugins.recall.page.items import answer_rows, detail_items, ledger_rows, passage_row, topic_rows
from inspector.plugins.recall.passages import Passage, Topic
from inspector.plugins.recall.search.answer import Answer, Query, Result

T = TypeVar("T")

PASSAGES, TOPICS, THREADS = range(3)
_TYPING_MS, _IDLE_MS = 200, 300_000


class RecallPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.overview: jobs.Overview | None = None
        self.shown: jobs.Detail | None = None
        self._wanted = ""  # a passage to select once it is listed
        self._is_new_query = False

        self.query = QLineEdit(placeholderText="Ask in your own words", clearButtonEnabled=True)
        self.query.setAccessibleName("Query")
        self.threshold = QSlider(Qt.Orientation.Horizontal)
        self.threshold.setRange(0, 100)
        self.threshold.setAccessibleName("Threshold")
        self.threshold.setFixedWidth(140)
        self._threshold_label = Label(role="muted", wrap=False)
        self._save = Button("Save", self._save_threshold)
        self._save.setAccessibleName("Save the threshold")
        self._save.setToolTip("Use this threshold in Codex and on the command line too.")
        self.tabs = QTabBar(expanding=False)
        self.tabs.setAccessibleName("Views")
        for title in ("Passages", "Topics", "Threads"):
            self.tabs.addTab(title)
        self.rows, self.detail = RowList("Passages"), Column()
        self.detail.setAccessibleName("The passage")
        self.listing = StateView(self.rows)
        self._list_panel = Panel("Passages", self.listing)
        panes = Panes("recall", (self._list_panel, 1), (Panel("The passage", self.detail), 1))
        tools = hbox(self.query, self._threshold_label, self.threshold, self._save, grow=self.query, gap=10)
        self.state = StateView(boxed(vbox(tools, self.tabs, panes, gap=4, grow=panes)))
        self.setLayout(vbox(self.state))
        self.setFocusProxy(self.rows)

        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._idle = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self._typing.timeout.connect(self._list)
        self._idle.timeout.connect(lambda: self.host.run(jobs.release))
        self.query.textChanged.connect(self._query_changed)
        self.query.returnPressed.connect(self._ask_now)
        self.threshold.valueChanged.connect(self._threshold_changed)
        self.tabs.currentChanged.connect(self._switch)
        self.rows.chosen.connect(self._choose)

    @property
    def passage(self) -> Passage | None:
        return self.shown.passage if self.shown else None

    def run(self, function: Callable[..., T], *arguments: object, **options: Any) -> Job[T]:
        """Run `function(recall, *arguments)` in the worker. The options are those of `Host.run`."""
        self._idle.start()
        return self.host.run(jobs.with_recall, report_progress, function, *arguments, **options)

    def refresh(self) -> None:
        self.run(jobs.overview, done=self._show_overview, failed=self.state.show_error, key="recall-overview")

    def focus_query(self) -> None:
        self.query.setFocus()
        self.query.selectAll()

    def show_stored(self, passage: Passage) -> None:
        self._wanted = passage.id
        self.host.tell("Stored as a private passage." if passage.private else "Stored.")

    def _show_overview(self, overview: jobs.Overview) -> None:
        previous, self.overview = self.overview, overview
        if previous is None or previous.threshold != overview.threshold:
            self.threshold.setValue(round(overview.threshold * 100))
        self._show_threshold()
        if overview.fetch:
            advice = f"{overview.fetch} It runs on this machine, and the default one takes 24 MB."
            self.state.show_empty("Recall needs a model", advice, ("Fetch the model", self._fetch), icon="recall")
        elif not overview.total:
            advice = "Add one with A. Under More you can import a Markdown file, JSON lines or Codex's own memory."
            self.state.show_empty("No passages yet", advice, icon="recall")
        else:
            self.state.show_content()
            self._list()
        self.commands_changed.emit()

    @flow
    async def _fetch(self) -> None:
        self.state.show_loading("Fetching the model…")
        await self.host.run(
            jobs.fetch_model, report_progress, mode=Mode.APART, key="recall-fetch", failed=self.state.show_error
        )
        self.refresh()

    # The query and the threshold

    def _query_changed(self) -> None:
        self._is_new_query = True
        self.tabs.setCurrentIndex(PASSAGES)
        self._typing.start()

    def _ask_now(self) -> None:
        self.tabs.setCurrentIndex(PASSAGES)
        self._list()
        self.rows.setFocus()

    def _threshold_changed(self) -> None:
        self._show_threshold()
        if self.query.text().strip():
            self._query_changed()

    def _show_threshold(self) -> None:
        self._threshold_label.setText(f"Threshold {self.threshold.value() / 100:.2f}")
        self._save.setEnabled(bool(self.overview and self.threshold.value() != round(self.overview.threshold * 100)))

    def _save_threshold(self) -> None:
        self.host.run(facade.settings.set, "recall.threshold", self.threshold.value() / 100, mode=Mode.RECORD)

    # The lists

    def _switch(self) -> None:
        self._show_rows(self.tabs.tabText(self.tabs.currentIndex()), [], "", "Reading…")
        self._list()

    def _list(self) -> None:
        self._typing.stop()
        text, view = self.query.text().strip(), self.tabs.currentIndex()
        run = partial(self.run, failed=self.listing.show_error, key="recall-list")
        if view == TOPICS:
            run(jobs.topics, done=self._show_topics)
        elif view == THREADS:
            run(jobs.ledgers, done=self._show_ledgers)
        elif text:
            run(Recall.ask, Query(text, threshold=self.threshold.value() / 100), done=self._show_answer)
        else:
            run(jobs.newest, done=self._show_newest)

    def _show_newest(self, passages: list[Passage]) -> None:
        total = self.overview.total if self.overview else 0
        title = (
            f"The newest {len(passages):,} of {total:,}" if total > len(passages) else count(len(passages), "passage")
        )
        self._show_rows(title, list(map(passage_row, passages)), "No passages yet", "Add one with A.")

    def _show_answer(self, answer: Answer) -> None:
        title = count(len(answer.results), "result") if answer.results else "Nothing reaches the threshold"
        if self._is_new_query:
            self._is_new_query = False
            self.rows.set_rows([])  # so that the best result is chosen, not the one that was chosen before
        self._show_rows(title, answer_rows(answer), "Nothing was recalled", "Try other words, or lower the threshold.")

    def _show_topics(self, topics: list[Topic]) -> None:
        advice = "A topic appears when two passages are about the same thing."
        self._show_rows("Topics, each from oldest to newest", topic_rows(topics), "No topics yet", advice)

    def _show_ledgers(self, ledgers: list[jobs.ThreadLedger]) -> None:
        installed = self.overview and self.overview.installed
        advice = (
            "Each thread that is given a passage appears here." if installed else "Add recall to Codex, under More."
        )
        self._show_rows("What each thread was given", ledger_rows(ledgers), "Nothing was delivered yet", advice)

    def _show_rows(self, title: str, rows: list[Row], empty: str, advice: str) -> None:
        self._list_panel.title.setText(title)
        self.rows.set_rows(rows)
        if rows:
            self.listing.show_content()
        else:
            self.listing.show_empty(empty, advice, icon="search")
        if wanted := self._wanted:
            self._wanted = ""
            self._open(wanted)

    # The passage

    def _choose(self, row: Row | None) -> None:
        # Until its detail arrives, a key must not act on the passage that was chosen before.
        self.shown = None
        self.commands_changed.emit()
        held = row and row.data
        self._load(held.passage.id if isinstance(held, Result) else held.id if held else None)

    def _open(self, passage_id: str) -> None:
        if not self.rows.select(passage_id):
            self.rows.clearSelection()
            self._load(passage_id)

    def _load(self, passage_id: str | None) -> None:
        self.run(jobs.detail, passage_id, done=self._show_detail, key="recall-detail")

    def _show_detail(self, detail: jobs.Detail | None) -> None:
        self.shown, row = detail, self.rows.current()
        if detail is None:
            self.detail.fill(Label("Choose a passage to see its lineage and evidence.", "muted"))
        else:
            match = row.data if row and row.key == detail.passage.id and isinstance(row.data, Result) else None
            self.detail.fill(*detail_items(detail, match, self._open, self.host.go_to_turn))
        self.commands_changed.emit()
