"""Review: whether anything is wrong, and then each such memory beside the words that it came from."""

from __future__ import annotations

from functools import partial

from inspector.gui.entries.fixes import trim
from inspector.gui.entries.jobs import withdraw
from inspector.gui.entries.page import ENTRY_COMMANDS, EntryPage
from inspector.gui.export import open_export
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import debounced
from inspector.gui.kit.labels import Button, ElidedLabel, Label, restyle
from inspector.gui.kit.layout import Column, Item, Panel, Panes, StateView, boxed, hbox, vbox
from inspector.gui.kit.lists import RowList
from inspector.gui.kit.page import PageSpec
from inspector.gui.kit.text import HighlightedText, QuoteCard, text_card
from inspector.gui.kit.theme import Icon
from inspector.gui.pages.review_dialog import start_review
from inspector.gui.pages.review_jobs import TOO_LARGE, Forgotten, Gaps, Group, Queue, QueueRow, find_gaps, review_queue
from inspector.gui.rows import Tone
from inspector.gui.worker import Mode, facade
from inspector.model import Action, Decision
from inspector.text.wording import dotted

_ASK = "Review with Codex…"
_QUEUE, _HURT, _NEW, _FORGOT, _BACK = (
    "Queue",
    "could hurt",
    "new since you last looked",
    "that Codex forgot",
    "came back",
)
_NONE = {_HURT: "", _NEW: "Nothing is new", _FORGOT: "Codex forgot nothing", _BACK: "Nothing came back"}
_IN_THE_BANNER = ("memory-enabled", "active-store")
_GAPS_DELAY_MS = 400


class ReviewPage(EntryPage):
    def __init__(self, host: Host) -> None:
        claim, source = Column(), Column()
        super().__init__(host, RowList(_QUEUE, multiple=True), claim, source)
        self._queue: Queue | None = None
        self._gaps: Gaps | None = None
        self._view, self._is_clear = _QUEUE, False
        self._gaps_timer = debounced(self, _GAPS_DELAY_MS, self._find_gaps)
        self._mood, self._headline = Icon(size=20), Label(role="heading", wrap=False)
        self._notice, self._review = ElidedLabel(role="muted"), Button("", partial(start_review, host))
        export = Button("Export…", partial(open_export, host), "quiet")
        head = hbox(self._mood, self._headline, self._notice, self._review, export, grow=self._notice, gap=10)
        self._figures = {name: Button("", partial(self._open, name)) for name in _NONE}
        self._calm = ElidedLabel(role="muted")
        self._wishes = Button("Check what Codex forgot", partial(host.go_to_page, "wishes"), "link")
        figures = hbox(*self._figures.values(), self._wishes, self._calm, grow=self._calm)
        self._problem = ElidedLabel()
        self._trim = Button("Make it fit…", partial(trim, host), "link")
        health = Button("Open Health", partial(host.go_to_page, "health"), "link")
        warning = Icon(tone=Tone.WARNING, size=16)
        self._health = boxed(hbox(warning, self._problem, self._trim, health, grow=self._problem))
        self._all = Button("Show all", partial(self._open, _QUEUE), "link")
        self._list = Panel(_QUEUE, self.rows, self._all)
        panes = Panes(
            "review", (self._list, 33), (Panel("The memory", claim), 36), (Panel("Where it came from", source), 31)
        )
        self._state = StateView(panes)
        self._state.show_loading("Tracing each memory to what you typed…")
        self._glance = boxed(vbox(head, figures, self._health, gap=6))
        self._glance.hide()
        self.setLayout(vbox(self._glance, self._state, grow=self._state))
        self.rows.opened.connect(self._follow)

    def refresh(self) -> None:
        new = frozenset(row.key for row in self._queue.new) if self._queue else frozenset()
        self.host.run(review_queue, new, done=self._take_queue, failed=self._state.show_error, key="queue")

    def reveal(self, target: str) -> None:
        self._open(_QUEUE)
        self.rows.select(target)

    def selected_ids(self) -> list[str]:
        """A project's row stands for all of its entries."""
        ids: list[str] = []
        for row in self.rows.selected():
            if row.data is None:
                ids.append(row.key)
            elif isinstance(row.data, Group) and row.data.project:
                ids += [child.key for child in row.children]
        return list(dict.fromkeys(ids))

    def describe(self) -> list[Item]:
        chosen = self.rows.selected()
        if not chosen and self._is_clear:
            advice = "The folded groups can wait. Come back in a week, when Codex has written more."
            return [Label("Nothing needs you", "heading"), Label(advice, "muted")]
        if len(chosen) != 1:
            return super().describe()
        (row,) = chosen
        if isinstance(row.data, Decision):
            return self._describe_orphan(row.data)
        if isinstance(row.data, Forgotten):
            fix = Button("Put it right…", partial(self._follow, row), "primary")
            return [HighlightedText(row.title, scale=1.25), Label(row.data.about), Label(row.subtitle, "muted"), fix]
        items: list[Item] = [Label(row.title, "heading"), Label(row.data.about)]
        if row.data.project:
            advice = f"R keeps all {len(row.children):,} to this project. If it is over, T removes them."
            items += [Label(row.data.project, "small"), Label(advice, "muted")]
        return [*items, Label("The right arrow key unfolds the group.", "muted")]

    def describe_source(self) -> list[Item]:
        data = self.rows.value()
        return [QuoteCard(quote, self.host.go_to_turn) for quote in data.quotes] if isinstance(data, Forgotten) else []

    def _describe_orphan(self, orphan: Decision) -> list[Item]:
        remove = partial(self.host.run, withdraw, orphan.id, mode=Mode.RECORD, done=self.host.tell)
        note = [text_card("Your note", orphan.detail["note"])] if orphan.action is Action.NOTE else []
        return [
            Label("This entry has left the store.", "muted"),
            HighlightedText(orphan.text, scale=1.1),
            *note,
            Button("Remove the note" if note else "Remove the flag", remove),
        ]

    def _follow(self, row: QueueRow) -> None:
        if isinstance(row.data, Forgotten):
            self.host.go_to_page(row.data.page, row.data.target)
        elif row.data is None:
            self.host.go_to_entry(row.key)

    def _take_queue(self, queue: Queue) -> None:
        self._queue = queue
        self._show_glance(queue)
        self._show_rows(queue)
        self.host.run(facade.history.mark_seen, key="seen")
        self._gaps_timer.start()

    def _find_gaps(self) -> None:
        """It may read every conversation, so it must not stand in the way of a click."""
        self.host.run(find_gaps, mode=Mode.APART, done=self._take_gaps, key="gaps")

    def _take_gaps(self, gaps: Gaps) -> None:
        if self._queue and gaps != self._gaps:
            self._gaps = gaps
            self._show_glance(self._queue)
            if self._view == _FORGOT or not self.rows.selected():
                self._show_rows(self._queue)

    def _views(self, queue: Queue) -> dict[str, list[QueueRow]]:
        forgotten = self._gaps.forgotten if self._gaps else []
        return {_QUEUE: queue.rows, _HURT: queue.urgent, _NEW: queue.new, _FORGOT: forgotten, _BACK: queue.returned}

    def _open(self, view: str) -> None:
        if self._queue and view != self._view:
            self._view = view
            self._show_rows(self._queue, fresh=True)
            self.rows.setFocus()

    def _show_glance(self, queue: Queue) -> None:
        views, gaps = self._views(queue), self._gaps
        problems = gaps.problems if gaps else []
        is_wrong = bool(queue.urgent or views[_FORGOT] or problems)
        is_done = bool(queue.reviewed) and not queue.waiting and all(row.data for row in queue.rows)
        self._is_clear = is_done and gaps is not None and not is_wrong
        tone = Tone.WARNING if is_wrong else Tone.GOOD if self._is_clear else Tone.NEUTRAL
        self._mood.show_icon(tone=tone)
        self._headline.setText(
            "Something needs you" if queue.urgent or (is_wrong and queue.reviewed) else queue.headline
        )
        self._notice.setText(queue.review_notice)
        self._review.setText(f"Review {queue.waiting:,} more with Codex…" if queue.reviewed else _ASK)
        restyle(self._review, "role", "normal" if queue.reviewed else "primary")
        self._review.setVisible(bool(queue.waiting))
        for name, button in self._figures.items():
            button.setText(f"{len(views[name]):,} {name}")
            button.setVisible(bool(views[name]))
        is_checked = gaps is not None and gaps.is_checked
        calm = (words for name, words in _NONE.items() if not views[name] and (name != _FORGOT or is_checked))
        self._calm.setText(dotted(*calm))
        self._wishes.setVisible(gaps is not None and gaps.can_check and not is_checked)
        problems = [check for check in problems if check.name not in _IN_THE_BANNER]
        self._health.setVisible(bool(problems))
        if problems:
            more = f" (and {len(problems) - 1} more)" if problems[1:] else ""
            self._problem.setText(problems[0].message + more)
            self._trim.setVisible(problems[0].name == TOO_LARGE)
        self._glance.setVisible(bool(queue.entries or is_wrong))

    def _show_rows(self, queue: Queue, *, fresh: bool = False) -> None:
        views = self._views(queue)
        if not views[self._view]:
            self._view = _QUEUE
        rows, is_all = views[self._view], self._view == _QUEUE
        self._list.title.setText(_QUEUE if is_all else f"{len(rows):,} {self._view}")
        self._all.setVisible(not is_all)
        self.rows.set_rows(rows, choose=any(not row.children for row in rows), fresh=fresh)
        if rows:
            self._state.show_content()
        elif queue.waiting:
            self._state.show_empty("Our rules found nothing", "A review may find more.", icon="review")
        elif queue.entries:
            advice = "Codex has stored no preference or tip about you. What it has stored is under Memory."
            offer = "Open Memory", partial(self.host.go_to_page, "memory")
            self._state.show_empty("Nothing to review", advice, offer, icon="review")
        else:
            advice = "Codex writes memories from finished conversations. Health says why it has not done so here."
            offer = "Open Health", partial(self.host.go_to_page, "health")
            self._state.show_empty("No memories yet", advice, offer, icon="memory")


REVIEW = PageSpec("review", "Review", ReviewPage, "Is anything wrong with what Codex remembers?", 10, ENTRY_COMMANDS)
