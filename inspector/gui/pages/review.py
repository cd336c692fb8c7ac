"""Review: the few memories that could hurt, beside the words that they came from."""

from __future__ import annotations

from functools import partial

from inspector.gui.dialogs.export import export
from inspector.gui.dialogs.review import start_review
from inspector.gui.entries.page import ENTRY_COMMANDS, EntryPage
from inspector.gui.jobs import marks, review
from inspector.gui.jobs.review import Group, Orphan, Queue
from inspector.gui.kit import (
    Button,
    Card,
    Column,
    ElidedLabel,
    HighlightedText,
    Host,
    Icon,
    Item,
    Label,
    PageSpec,
    Panel,
    Panes,
    RowList,
    StateView,
    Tone,
    boxed,
    hbox,
    vbox,
)

_REVIEW = "Review with Codex…"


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
            Button("Export…", partial(export, host)),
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
        self.host.run(review.queue, *arguments, done=self._show_queue, failed=self._state.show_error, key="queue")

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
        if isinstance(row.data, Orphan):
            return self._describe_orphan(row.data)
        items: list[Item] = [Label(row.title, "heading"), Label(row.data.about)]
        if row.data.project:
            advice = f"R restricts all {len(row.children):,} to this project. If it is over, T retires them."
            items += [Label(row.data.project, "small"), Label(advice, "muted")]
        return [*items, Label("The right arrow key unfolds the group.", "muted")]

    def _describe_orphan(self, orphan: Orphan) -> list[Item]:
        remove = partial(self.host.write, marks.withdraw, orphan.decision, done=self.host.tell, reload=False)
        note = [Card(Label("Your note", "section"), HighlightedText(orphan.note))] if orphan.note else []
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
        self._review.setText(f"Review {queue.waiting:,} more with Codex…" if queue.reviewed else _REVIEW)
        self._review.setVisible(bool(queue.waiting))
        self._offer.setVisible(bool(queue.review_notice))
        self._only_new.setText(f"{len(queue.new):,} new since you last looked")
        self._only_new.setVisible(bool(queue.new) or self._only_new.isChecked())
        self.rows.set_rows(queue.rows, choose=any(row.data is None for row in queue.rows))
        if queue.rows or self._only_new.isChecked():
            self._state.show_content()
        elif queue.waiting:
            self._state.show_empty(
                "Not reviewed yet", queue.review_notice, (_REVIEW, self._review.click), icon="review"
            )
        elif queue.entries:
            advice = "Codex has stored no preference or tip about you. What it has stored is under Memory."
            offer = "Open Memory", partial(self.host.go_to_page, "memory")
            self._state.show_empty("Nothing to review", advice, offer, icon="review", tone=Tone.GOOD)
        else:
            advice = "Codex writes memories from finished conversations. Health says why it has not done so here."
            offer = "Open Health", partial(self.host.go_to_page, "health")
            self._state.show_empty("No memories yet", advice, offer, icon="memory")
        self.host.audited.emit(queue)
        if not queue.is_interim:  # which leaves out what is new
            self.host.run(review.mark_seen, key="seen")


PAGE = PageSpec(
    "review", "Review", ReviewPage, "The memories that could hurt, beside the words they came from.", 10, ENTRY_COMMANDS
)
