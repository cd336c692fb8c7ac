"""Conversations: what was really said, and why Codex did what it did."""

from __future__ import annotations

from inspector.gui.entries.fixes import leave_out
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import flow
from inspector.gui.kit.labels import Label, Picker
from inspector.gui.kit.layout import Panel, Panes, StateView, boxed, vbox
from inspector.gui.kit.lists import Reader, RowList
from inspector.gui.kit.page import Command, Page, PageSpec
from inspector.gui.pages.conversations_jobs import (
    BATCH,
    EARLIER,
    LATER,
    TURNS_SHOWN,
    Threads,
    list_threads,
    read_transcript,
)
from inspector.gui.pages.conversations_why import WHY, InfluencesPane
from inspector.gui.rows import Row
from inspector.gui.worker import facade
from inspector.model import Action
from inspector.model.plan import Request
from inspector.text.wording import count, dotted

_MOST_RELOADED = 10 * BATCH


class ConversationsPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.threads, self.reader = RowList("Threads"), Reader("Transcript")
        self.influences = InfluencesPane(host, [command.key for command in _COMMANDS])
        self.thread_id = self.folder = ""
        self._start, self._opened, self._wanted = 1, frozenset[int](), ""
        self._linked = False  # a link chose the thread, and the list has yet to follow
        self._shown = ""  # the thread that the reader holds
        self._pinned: Row | None = None  # a thread that a link opened, and that is not among those loaded
        self._loaded: list[Row] = []
        self._total = 0
        self._project, self._count = Picker("Project", {"": "Any project"}), Label(role="muted", wrap=False)
        self._reading = StateView(self.reader)
        self._transcript_panel = Panel("Transcript", self._reading)
        listing = Panel(
            "", boxed(vbox(vbox(self._project, self._count, gap=4, margins=(8, 6, 8, 0)), self.threads, gap=4))
        )
        self._state = StateView(Panes("threads", (listing, 22), (self._transcript_panel, 41), (self.influences, 37)))
        self.setLayout(vbox(self._state))
        self.setFocusProxy(self.threads)
        self._project.activated.connect(self._change_project)
        self.threads.chosen.connect(self._choose)
        self.threads.opened.connect(lambda _: self.reader.setFocus())
        self.threads.near_end.connect(self._load_more)
        self.reader.open_on_click()
        self.reader.opened.connect(self._unfold)
        self.influences.commands_changed.connect(self.commands_changed)

    def refresh(self) -> None:
        number = min(max(len(self._loaded), BATCH), _MOST_RELOADED)
        arguments = (self._project.value(), 0, number)
        self.host.run(list_threads, *arguments, done=self._show_threads, failed=self._state.show_error, key="threads")
        if self.thread_id:
            self._read()

    def reveal(self, target: tuple[str, int | None]) -> None:
        self._open(*target)

    def explain(self) -> None:
        """The selected turn, or else the last answer."""
        number = row.key.removeprefix("run ") if (row := self.reader.current()) else ""
        self.influences.show_thread(self.thread_id, int(number) if number.isdigit() else None, explain=True)

    def forget(self) -> None:
        self.host.preview(facade.fixes.plan, Request(Action.FORGET, thread=self.thread_id))

    # The list

    def _change_project(self) -> None:
        self._loaded, self._pinned, self.thread_id = [], None, ""
        self.threads.set_rows([])
        self.refresh()

    def _show_threads(self, threads: Threads) -> None:
        self._loaded, self._total = threads.rows, threads.total
        self._project.set_choices({"": "Any project", **threads.projects})
        self._count.setText(count(threads.total, "conversation"))
        self._list_threads()
        if threads.total or self.thread_id or self._project.value():
            self._state.show_content()
        else:
            advice = "Without them, memories are traced only as far as Codex’s own summaries."
            self._state.show_empty("No conversations in this home", advice, icon="conversations")

    def _list_threads(self) -> None:
        pinned = self._pinned if self._pinned and all(row.key != self._pinned.key for row in self._loaded) else None
        self.threads.set_rows([*filter(None, [pinned]), *self._loaded], choose=not self.thread_id)

    @flow
    async def _load_more(self) -> None:
        if len(self._loaded) < self._total:
            more = await self.host.run(list_threads, self._project.value(), len(self._loaded), BATCH, key="more")
            known = {row.key for row in self.threads.rows()}
            self._loaded += more.rows
            self.threads.append_rows([row for row in more.rows if row.key not in known])

    def _choose(self, row: Row | None) -> None:
        if row and row.key != self.thread_id and not self._linked:
            self._open(row.key, None, linked=False)

    # The transcript

    def _open(self, thread_id: str, turn: int | None, *, linked: bool = True) -> None:
        self.thread_id, self.folder, self._linked = thread_id, "", linked
        self._start, self._wanted = (turn or 1) - TURNS_SHOWN // 3, str(turn or "")
        self._opened = frozenset([turn] if turn else [])
        self._read()
        self.influences.show_thread(thread_id)

    @flow
    async def _read(self) -> None:
        arguments = (self.thread_id, self._start, self._opened)
        transcript = await self.host.run(read_transcript, *arguments, failed=self._fail, key="turns")
        thread, self._start, self.folder = transcript.thread, transcript.start, transcript.folder
        self._transcript_panel.title.setText(dotted(thread.title, thread.subtitle))
        self._state.show_content()
        if transcript.rows:
            self._reading.show_content()
        else:
            advice = "Its file has been deleted or cannot be read. Only Codex’s summary of it may be left."
            self._reading.show_empty("This conversation is gone", advice, icon="conversations")
        self.reader.set_rows(transcript.rows, choose=False, fresh=thread.key != self._shown)
        if self._linked and not self.threads.select(thread.key):
            self._pinned = thread
            self._list_threads()
            self.threads.select(thread.key)
        if self._wanted:
            self.reader.show_row(self._wanted)
            self.reader.setFocus()
        self._shown, self._wanted, self._linked = thread.key, "", False
        self.commands_changed.emit()

    def _fail(self, error: Exception) -> None:
        self._linked = False
        self._reading.show_error(error)

    def _unfold(self, row: Row) -> None:
        if row.key in (EARLIER, LATER):
            edge = self._start if row.key == EARLIER else self._start + TURNS_SHOWN - 1
            self._start += (TURNS_SHOWN * 3 // 4) * (-1 if row.key == EARLIER else 1)
            self._wanted = str(edge)
            self._read()
        elif row.icon:
            self._opened ^= {int(row.key)}
            self._read()


def _has_thread(page: ConversationsPage) -> bool:
    return bool(page.thread_id)


def _has_memory(page: ConversationsPage) -> bool:
    return bool(page.influences.memory.selected_ids())


def _may_refine(page: ConversationsPage) -> bool:
    return bool(page.influences.explanation and page.influences.explanation.considered)


_COMMANDS = (
    Command(
        WHY,
        "Y",
        ConversationsPage.explain,
        "Find what may explain the selected turn, or else the last answer.",
        _has_thread,
        rank=lambda page: 1 if page.influences.explanation else 0,
    ),
    Command(
        "Try this task without the memory…",
        "V",
        lambda page: page.influences.replay(),
        "Run its prompt with and without the selected memory.",
        _has_memory,
        rank=lambda page: 2 if _has_memory(page) else None,
    ),
    Command(
        "Ask a model why…",
        "Shift+Y",
        lambda page: page.influences.refine(),
        "Have a model rank what may explain the turn.",
        _may_refine,
        rank=lambda page: 3 if _may_refine(page) else None,
    ),
    Command(
        "Leave this folder out…",
        "L",
        lambda page: leave_out(page.host, page.folder),
        "Have Codex draw no memory from any conversation in its folder.",
        lambda page: bool(page.folder),
    ),
    Command("Forget this conversation…", "X", ConversationsPage.forget, "Exclude it from Codex’s memory.", _has_thread),
)
CONVERSATIONS = PageSpec(
    "conversations", "Conversations", ConversationsPage, "Who said what, and why Codex did what it did.", 30, _COMMANDS
)
