"""A page with a list of entries, and the selected one in detail."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from inspector.gui.entries.detail import badges, first_turn, reach_view, receipt_items, remarks
from inspector.gui.entries.fixes import AGAIN, FIXES, demote, restrict, reword
from inspector.gui.entries.jobs import (
    CAME_BACK,
    EntryDetail,
    Reach,
    add_note,
    entry_detail,
    entry_reach,
    toggle_flag,
    toggle_keep,
)
from inspector.gui.entries.opinion import SECOND_OPINION
from inspector.gui.kit.dialogs import TextDialog
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import debounced, flow
from inspector.gui.kit.labels import Label
from inspector.gui.kit.layout import GAP, Column, Item, boxed, section, vbox
from inspector.gui.kit.lists import RowList
from inspector.gui.kit.page import ActionBar, Command, Commands, EntryCommand, Page, Selection
from inspector.gui.kit.text import HighlightedText
from inspector.gui.rows import Tone
from inspector.gui.worker import Mode
from inspector.model import Action, InspectorError, Span
from inspector.model.verdict import Advice
from inspector.present.cards import doubtful_spans
from inspector.text.paths import project_name
from inspector.text.wording import count, one_line

_REACH_DELAY_MS = 150
_MOST_LISTED = 12
_REMOVE, _REWORD, _ONLY_IN, _KEEP, _REMOVE_ALL, _ALL_ONLY_IN = "D", "E", "R", "K", "Shift+D", "Shift+R"
_ADVISED = {Advice.REMOVE: _REMOVE, Advice.REWORD: _REWORD, Advice.SCOPE: _ONLY_IN, Advice.KEEP: _KEEP}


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

    def describe_source(self) -> list[Item]:
        return []

    def is_single(self) -> bool:
        return len(self.selected_ids()) == 1

    # Commands

    def rank(self, key: str) -> int | None:
        """The place of a command's button. The buttons of the last row stay until the next one's detail has come."""
        best = _recommended(self._detail) if self._detail else None
        usual = (_REMOVE, _REWORD, _KEEP) if best in (None, _REMOVE, _REWORD, _KEEP) else (_REMOVE, _KEEP)
        if best == _REWORD and self._detail and self._detail.theme:
            usual = (_REMOVE_ALL, _KEEP)
        return 0 if key == best else usual.index(key) + 1 if key in usual else None

    def label(self, key: str) -> str:
        """A command's name, by its effect on the selection."""
        detail = self._detail or EntryDetail(())
        where = project_name(detail.project) if detail.project else "one project"
        return {
            _REMOVE: "Remove this line…" if detail.theme else "Remove…",
            _REWORD: "Reword this line…" if detail.theme else "",
            _ONLY_IN: f"Only in {where}…",
            _KEEP: "Stop keeping" if any(mark.action is Action.KEEP for mark in detail.marks) else "",
            _REMOVE_ALL: f"Remove these {len(detail.theme)} lines…" if detail.theme else "",
            _ALL_ONLY_IN: f"These {len(detail.theme)} lines only in {where}…" if detail.theme else "",
        }.get(key, "")

    def has_theme(self) -> bool:
        return bool(self._selection() and self._detail and self._detail.theme)

    def fix_theme(self, fix: Callable[[Host, Selection], object]) -> None:
        if self._detail:
            fix(self.host, replace(self._of(self._detail), entries=tuple(self._detail.theme)))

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
        self._source.fill(*self.describe_source())
        self._claim.fill(*items)
        self.commands_changed.emit()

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
        hint = Label("A fix now applies to the selected words only.", "small", Tone.ACCENT)
        hint.hide()
        text.copyAvailable.connect(hint.setVisible)
        self._reach, self._reach_slot = None, vbox()
        claim = [badges(detail), text, hint, *remarks(self.host, detail)]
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


class MemoryPane(EntryPage):
    """The memory that is selected in `rows`, over its actions, for a page that has commands of its own.

    The key of each row is an entry's id. The keys in `taken` stay the page's.
    """

    def __init__(self, host: Host, rows: RowList, taken: Iterable[str] = ()) -> None:
        column = Column()
        super().__init__(host, rows, column, column)
        commands = Commands(self, ENTRY_COMMANDS, taken)
        self.commands_changed.connect(commands.update)
        rows.chosen.connect(commands.update)
        self.setLayout(vbox(column, ActionBar(commands), grow=column))

    def refresh(self) -> None:
        self._choose()


def _recommended(detail: EntryDetail) -> str | None:
    """The key of the best action. It is the review's advice, for a whole theme if its lines agree."""
    if len(detail.entries) > 1:
        return _ONLY_IN if detail.project else None
    if any(mark.action is Action.KEEP for mark in detail.marks):
        return None
    if any(finding.rule == CAME_BACK for finding in detail.findings):
        return AGAIN.key
    if set(detail.theme.values()) == {Advice.REMOVE}:
        return _REMOVE_ALL
    if set(detail.theme.values()) == {Advice.SCOPE} and len({each.project for each in detail.findings}) == 1:
        return _ALL_ONLY_IN
    if detail.verdict:
        return _ADVISED[detail.verdict.action]
    if detail.project and detail.entries[0].is_sent:
        return _ONLY_IN
    if any(finding.condition for finding in detail.findings):
        return _REWORD
    return _REMOVE if detail.judgement.harm else None


def _reword(host: Host, selection: Selection) -> None:
    """It starts from the review's wording, if there is one for the whole line."""
    verdicts = (each.verdict for each in selection.findings if each.entry == selection.entry.id and not selection.span)
    reword(host, selection, next((each.wording for each in verdicts if each and each.wording), ""))


def as_command(command: EntryCommand) -> Command:
    """A plugin's button stands after the three."""
    run, enabled = partial(EntryPage.perform, command=command), partial(EntryPage.allows, command=command)
    return Command(command.text, command.key, run, command.tip, enabled, button=False, pinned=command.button)


def _ranked(command: Command) -> Command:
    rank, label = partial(EntryPage.rank, key=command.key), partial(EntryPage.label, key=command.key)
    return replace(command, rank=rank, label=label, pinned=False)


def _for_theme(text: str, key: str, fix: Callable[[Host, Selection], object]) -> Command:
    tip = "For every line of the row that the review objects to."
    return _ranked(Command(text, key, partial(EntryPage.fix_theme, fix=fix), tip, EntryPage.has_theme))


def _any(page: EntryPage) -> bool:
    return bool(page.selected_ids())


def _open_history(page: EntryPage) -> None:
    page.host.go_to_page("history", page.selected_ids()[0])


ENTRY_COMMANDS = (
    *(_ranked(as_command(replace(fix, run=_reword) if fix.key == _REWORD else fix)) for fix in FIXES),
    _for_theme("Remove the whole theme…", _REMOVE_ALL, demote),
    _for_theme("The whole theme only in one project…", _ALL_ONLY_IN, restrict),
    _ranked(
        Command("Keep", _KEEP, lambda page: page.mark(toggle_keep), "Accept it as it is, or stop keeping it.", _any)
    ),
    Command("Flag", "F", lambda page: page.mark(toggle_flag), "Mark it for later, or unflag it.", _any, pinned=True),
    Command("Note…", "N", EntryPage.annotate, "Write a note of your own on it.", _any, pinned=True),
    Command("Select a clause", "C", EntryPage.next_clause, "Make a fix apply to one part.", EntryPage.is_single, False),
    Command(
        "Open its conversation", "O", EntryPage.open_turn, "Read the turn it came from.", EntryPage.is_single, False
    ),
    Command("Show its history", "H", _open_history, "See how its wording came about.", EntryPage.is_single, False),
    as_command(SECOND_OPINION),
)
