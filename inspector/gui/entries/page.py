"""A page with a list of entries, and the selected one in detail."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from inspector.gui.entries.detail import badges, first_turn, reach_view, receipt_items, remarks
from inspector.gui.entries.fixes import AGAIN, FIXES
from inspector.gui.entries.jobs import EntryDetail, Reach, add_note, entry_detail, entry_reach, toggle_flag, toggle_keep
from inspector.gui.entries.opinion import SECOND_OPINION
from inspector.gui.kit.dialogs import TextDialog
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import debounced, flow
from inspector.gui.kit.labels import Label
from inspector.gui.kit.layout import GAP, Column, Item, boxed, section, vbox
from inspector.gui.kit.lists import RowList
from inspector.gui.kit.page import Command, EntryCommand, Page, Selection
from inspector.gui.kit.text import HighlightedText
from inspector.gui.rows import Tone
from inspector.gui.worker import Mode
from inspector.model import InspectorError, Span
from inspector.present.cards import doubtful_spans
from inspector.text.wording import count, one_line

_REACH_DELAY_MS = 150
_MOST_LISTED = 12


class EntryPage(Page):
    """`claim` shows the entry, and `source` where it came from. They may be one and the same column."""

    def __init__(self, host: Host, rows: RowList, claim: Column, source: Column) -> None:
        super().__init__(host)
        self.rows, self._claim, self._source = rows, claim, source
        self._detail: EntryDetail | None = None
        self._text: HighlightedText | None = None
        self._reach: Reach | None = None
        self._reach_slot = vbox()
        self._reach_timer = debounced(self, _REACH_DELAY_MS, self._show_reach)
        self.setFocusProxy(rows)
        rows.chosen.connect(self._choose)

    def selected_ids(self) -> list[str]:
        """The entries that a command would be about."""
        return [row.key for row in self.rows.selected()]

    def describe(self) -> list[Item]:
        """What to show when the selection is not exactly one entry."""
        chosen = self.rows.selected()
        if not chosen:
            return [Label("Select an entry to see where it came from.", "muted")]
        return [
            Label(count(len(self.selected_ids()), "entry", "entries"), "heading"),
            Label("An action applies to all of them.", "muted"),
            *(Label(f"•  {one_line(row.title)}") for row in chosen[:_MOST_LISTED] if not row.children),
        ]

    def is_single(self) -> bool:
        return len(self.selected_ids()) == 1

    # Commands

    def allows(self, command: EntryCommand) -> bool:
        """While the detail is on its way every command is allowed, and `perform` has the last word."""
        selection = self._selection()
        return command.enabled(selection) if selection else bool(self.selected_ids())

    @flow
    async def perform(self, command: EntryCommand) -> None:
        selection = self._selection() or self._of(await self.host.run(entry_detail, self.selected_ids(), key="command"))
        if command.enabled(selection):
            command.run(self.host, selection)

    def mark(self, job: Callable[..., str], *arguments: object, ids: list[str] | None = None) -> None:
        """A mark needs only ids, so it moves on at once and keys can follow each other at any speed."""
        self.host.run(job, ids or self.selected_ids(), *arguments, mode=Mode.RECORD, done=self.host.tell)
        self.rows.advance()

    @flow
    async def annotate(self) -> None:
        ids = self.selected_ids()
        about = Label("Notes are yours. Codex never sees them.", "muted")
        title = "Add a note" if len(ids) == 1 else f"Add a note to {len(ids):,} entries"
        self.mark(add_note, await TextDialog(self, title, "Save", "", about).ask(), ids=ids)

    def next_clause(self) -> None:
        """Select the entry's clauses one after another, then none."""
        if self._text and self._detail and self._detail.receipt:
            spans = [clause.span for clause in self._detail.receipt.clauses]
            current = self._text.selected_span()
            self._text.select_span(next((span for span in spans if current is None or span[0] > current[0]), None))

    @flow
    async def open_turn(self) -> None:
        detail = await self.host.run(entry_detail, self.selected_ids(), key="command")
        if detail.receipt and (turn := first_turn(detail.receipt)):
            self.host.go_to_turn(*turn)
        else:
            self.host.tell("No conversation is left behind this entry.", Tone.NEUTRAL)

    def _selection(self) -> Selection | None:
        if self._detail is None or [entry.id for entry in self._detail.entries] != self.selected_ids():
            return None
        return replace(self._of(self._detail), span=self._span())

    def _of(self, detail: EntryDetail) -> Selection:
        return Selection(detail.entries, None, detail.findings, detail.project, partial(self._advance, detail))

    def _span(self) -> Span | None:
        span = self._text.selected_span() if self._text else None
        return None if self._detail and span == (0, len(self._detail.entries[0].text)) else span

    def _advance(self, detail: EntryDetail) -> None:
        if [entry.id for entry in detail.entries] == self.selected_ids():
            self.rows.advance()

    # The detail

    def _choose(self) -> None:
        self._reach_timer.stop()
        if not self.is_single():
            self._show_nothing(self.describe())
        if ids := self.selected_ids():
            self.host.run(entry_detail, ids, done=self._show, failed=self._fail, key=f"detail {id(self)}")

    def _rescue_focus(self) -> None:
        """What has the focus in the detail is about to be deleted, and the arrow keys must go on working."""
        focus = self.window().focusWidget()
        if focus and any(each is not focus and each.isAncestorOf(focus) for each in (self._claim, self._source)):
            self.rows.setFocus()

    def _show_nothing(self, items: list[Item]) -> None:
        self._rescue_focus()
        self._detail = self._text = self._reach = None
        self._source.fill()
        self._claim.fill(*items)

    def _fail(self, error: InspectorError) -> None:
        self._show_nothing([Label(str(error), "muted")])

    def _show(self, detail: EntryDetail) -> None:
        if [entry.id for entry in detail.entries] != self.selected_ids():
            return
        before, self._detail = self._detail, detail
        if self.is_single():
            if detail != before:
                self._draw(detail, same=before is not None and before.entries[0].id == detail.entries[0].id)
            self._reach_timer.start()
        self.commands_changed.emit()

    def _draw(self, detail: EntryDetail, *, same: bool) -> None:
        self._rescue_focus()
        span = self._text.selected_span() if same and self._text else None
        scale = 1.05 if self._source is self._claim or len(detail.entries[0].text) > 300 else 1.25
        doubts = doubtful_spans(detail.entries[0].id, detail.findings, detail.receipt)
        self._text = text = HighlightedText(detail.entries[0].text, doubts, scale=scale)
        text.setAccessibleName("The memory")
        hint = Label("Demote, Reword, Restrict and Move apply to the selected words only.", "small", Tone.ACCENT)
        hint.hide()
        text.copyAvailable.connect(hint.setVisible)
        self._reach, self._reach_slot = None, vbox()
        claim = [badges(detail), text, hint, *remarks(self.host, detail, partial(self.perform, AGAIN))]
        source = receipt_items(self.host, detail)
        if self._source is self._claim:
            source = section("Where it came from", source, GAP)
            self._claim.fill(*claim, *source, boxed(self._reach_slot), keep_scroll=same)
        else:
            self._claim.fill(*claim, boxed(self._reach_slot), keep_scroll=same)
            self._source.fill(*source, keep_scroll=same)
        text.select_span(span)

    @flow
    async def _show_reach(self) -> None:
        reach = await self.host.run(entry_reach, self._detail.entries[0].id, key="reach") if self._detail else None
        if reach and reach != self._reach and self._text and [reach.exposure.entry] == self.selected_ids():
            if (old := self._reach_slot.takeAt(0)) and (widget := old.widget()):
                widget.deleteLater()
            self._reach = reach
            self._reach_slot.addWidget(reach_view(self.host, reach))


def as_command(command: EntryCommand) -> Command:
    run, enabled = partial(EntryPage.perform, command=command), partial(EntryPage.allows, command=command)
    return Command(command.text, command.key, run, command.tip, enabled, command.button)


def _any(page: EntryPage) -> bool:
    return bool(page.selected_ids())


def _open_history(page: EntryPage) -> None:
    page.host.go_to_page("history", page.selected_ids()[0])


ENTRY_COMMANDS = (
    *(as_command(fix) for fix in FIXES if fix.button),
    Command("Keep", "K", lambda page: page.mark(toggle_keep), "Accept it as it is, or stop keeping it.", _any),
    Command("Flag", "F", lambda page: page.mark(toggle_flag), "Mark it for later, or remove the flag.", _any),
    Command("Note…", "N", EntryPage.annotate, "Write a note of your own on it.", _any),
    *(as_command(fix) for fix in FIXES if not fix.button),
    Command("Select a clause", "C", EntryPage.next_clause, "Make a fix apply to one part.", EntryPage.is_single, False),
    Command(
        "Open its conversation", "O", EntryPage.open_turn, "Read the turn it came from.", EntryPage.is_single, False
    ),
    Command("Show its history", "H", _open_history, "See how its wording came about.", EntryPage.is_single, False),
    as_command(SECOND_OPINION),
)
