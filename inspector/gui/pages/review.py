"""Review: the few memories that could hurt, beside the words that they came from."""

from __future__ import annotations

from functools import partial

from inspector.gui.entries.jobs import withdraw
from inspector.gui.entries.page import ENTRY_COMMANDS, EntryPage
from inspector.gui.export import open_export
from inspector.gui.kit.host import Host
from inspector.gui.kit.labels import Button, ElidedLabel, Label
from inspector.gui.kit.layout import Column, Item, Panel, Panes, StateView, boxed, hbox, vbox
from inspector.gui.kit.lists import RowList
from inspector.gui.kit.page import PageSpec
from inspector.gui.kit.text import HighlightedText, text_card
from inspector.gui.kit.theme import Icon
from inspector.gui.pages.review_dialog import start_review
from inspector.gui.pages.review_jobs import Group, Queue, review_queue
from inspector.gui.rows import Tone
from inspector.gui.worker import Mode, facade
from inspector.model import Action, Decision

_ASK = "Review with Codex…"


class ReviewPage(EntryPage):
    def __init__(self, host: Host) -> None:
        claim, source = Column(), Column()
        super().__init__(host, RowList("Queue", multiple=True), claim, source)
        self._new: frozenset[str] = frozenset()
        self._is_clear = False
        self._mood, self._headline, self._rest = Icon(size=20), Label(role="heading", wrap=False), ElidedLabel()
        self._only_new = Button("", self.refresh)
        self._only_new.setCheckable(True)
        head = hbox(
            self._mood,
            self._headline,
            self._rest,
            self._only_new,
            Button("Export…", partial(open_export, host)),
            grow=self._rest,
        )
        self._notice, self._review = Label(role="muted"), Button("", partial(start_review, host), "primary")
        self._offer = boxed(hbox(self._notice, self._review, grow=self._notice))
        panes = Panes(
            "review",
            (Panel("Queue", self.rows), 31),
            (Panel("The memory", claim), 36),
            (Panel("Where it came from", source), 33),
        )
        self._state = StateView(boxed(vbox(head, self._offer, panes)))
        self._state.show_loading("Tracing each memory to what you typed…")
        self.setLayout(vbox(self._state))
        self.rows.opened.connect(lambda row: None if row.data else host.go_to_entry(row.key))

    def refresh(self) -> None:
        arguments = (self._new, self._only_new.isChecked())
        self.host.run(review_queue, *arguments, done=self._show_queue, failed=self._state.show_error, key="queue")

    def reveal(self, target: str) -> None:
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
        items: list[Item] = [Label(row.title, "heading"), Label(row.data.about)]
        if row.data.project:
            advice = f"R restricts all {len(row.children):,} to this project. If it is over, T retires them."
            items += [Label(row.data.project, "small"), Label(advice, "muted")]
        return [*items, Label("The right arrow key unfolds the group.", "muted")]

    def _describe_orphan(self, orphan: Decision) -> list[Item]:
        remove = partial(self.host.run, withdraw, orphan.id, mode=Mode.RECORD, done=self.host.tell)
        note = [text_card("Your note", orphan.detail["note"])] if orphan.action is Action.NOTE else []
        return [
            Label("This entry has left the store.", "muted"),
            HighlightedText(orphan.text, scale=1.1),
            *note,
            Button("Remove the note" if note else "Remove the flag", remove),
        ]

    def _show_queue(self, queue: Queue) -> None:
        self._new = queue.new
        self._is_clear = bool(queue.reviewed) and not queue.waiting and all(row.data for row in queue.rows)
        self._mood.show_icon(tone=Tone.DANGER if queue.urgent else Tone.GOOD if self._is_clear else Tone.NEUTRAL)
        self._headline.setText(queue.tallies[0])
        self._rest.setText("".join(f"·  {tally}  " for tally in queue.tallies[1:]))
        self._notice.setText(queue.review_notice)
        self._review.setText(f"Review {queue.waiting:,} more with Codex…" if queue.reviewed else _ASK)
        self._review.setVisible(bool(queue.waiting))
        self._offer.setVisible(bool(queue.review_notice))
        self._only_new.setText(f"{len(queue.new):,} new since you last looked")
        self._only_new.setVisible(bool(queue.new) or self._only_new.isChecked())
        self.rows.set_rows(queue.rows, choose=any(row.data is None for row in queue.rows))
        if queue.rows or self._only_new.isChecked():
            self._state.show_content()
        elif queue.waiting:
            self._state.show_empty("Not reviewed yet", queue.review_notice, (_ASK, self._review.click), icon="review")
        elif queue.entries:
            advice = "Codex has stored no preference or tip about you. What it has stored is under Memory."
            offer = "Open Memory", partial(self.host.go_to_page, "memory")
            self._state.show_empty("Nothing to review", advice, offer, icon="review", tone=Tone.GOOD)
        else:
            advice = "Codex writes memories from finished conversations. Health says why it has not done so here."
            offer = "Open Health", partial(self.host.go_to_page, "health")
            self._state.show_empty("No memories yet", advice, offer, icon="memory")
        self.host.run(facade.history.mark_seen, key="seen")


REVIEW = PageSpec(
    "review", "Review", ReviewPage, "The memories that could hurt, beside the words they came from.", 10, ENTRY_COMMANDS
)
