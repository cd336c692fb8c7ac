"""Conversations: what was really said, and which memories were in play."""

from __future__ import annotations

from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import debounced, flow
from inspector.gui.kit.labels import Label, Picker
from inspector.gui.kit.layout import Panel, Panes, StateView, boxed, hbox, vbox
from inspector.gui.kit.lists import Reader, RowList
from inspector.gui.kit.page import Command, Page, PageSpec
from inspector.gui.pages.conversations_jobs import (
    BATCH,
    EARLIER,
    LATER,
    TURNS_SHOWN,
    Threads,
    list_threads,
    memories_in_play,
    read_transcript,
)
from inspector.gui.rows import Row, Tone
from inspector.gui.worker import facade
from inspector.model import Action
from inspector.model.plan import Request
from inspector.text.wording import count, dotted

_MOST_RELOADED = 10 * BATCH
_IN_PLAY_DELAY_MS = 150


class ConversationsPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.threads, self.reader, self.in_play = RowList("Threads"), Reader("Transcript"), RowList("Memories in play")
        self.thread_id = ""
        self._start, self._opened, self._wanted = 1, frozenset[int](), ""
        self._linked = False  # a link chose the thread, and the list has yet to follow
        self._shown = ""  # the thread that the reader holds
        self._pinned: Row | None = None  # a thread that a link opened, and that is not among those loaded
        self._loaded: list[Row] = []
        self._total = 0
        self._project, self._count = Picker("Project", {"": "Any project"}), Label(role="muted", wrap=False)
        self._reading, self._playing = StateView(self.reader), StateView(self.in_play)
        self._transcript_panel = Panel("Transcript", self._reading)
        panes = Panes(
            "conversations",
            (Panel("Threads", self.threads), 26),
            (self._transcript_panel, 48),
            (Panel("Memories in play here", self._playing), 26),
        )
        self._state = StateView(boxed(vbox(hbox(self._project, self._count, None, gap=12), panes)))
        self._later = debounced(self, _IN_PLAY_DELAY_MS, self._show_in_play)
        self.setLayout(vbox(self._state))
        self.setFocusProxy(self.threads)
        self._project.activated.connect(self._change_project)
        self.threads.chosen.connect(self._choose)
        self.threads.opened.connect(lambda _: self.reader.setFocus())
        self.threads.near_end.connect(self._load_more)
        self.reader.open_on_click()
        self.reader.opened.connect(self._unfold)
        self.in_play.open_on_click()
        self.in_play.opened.connect(self._open_memory)

    def refresh(self) -> None:
        number = min(max(len(self._loaded), BATCH), _MOST_RELOADED)
        arguments = (self._project.value(), 0, number)
        self.host.run(list_threads, *arguments, done=self._show_threads, failed=self._state.show_error, key="threads")
        if self.thread_id:
            self._read()

    def reveal(self, target: tuple[str, int | None]) -> None:
        self._open(*target)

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
        self.thread_id, self._linked = thread_id, linked
        self._start, self._wanted = (turn or 1) - TURNS_SHOWN // 3, str(turn or "")
        self._opened = frozenset([turn] if turn else [])
        self._read()
        self.commands_changed.emit()

    @flow
    async def _read(self) -> None:
        arguments = (self.thread_id, self._start, self._opened)
        transcript = await self.host.run(read_transcript, *arguments, failed=self._fail, key="turns")
        thread, self._start = transcript.thread, transcript.start
        self._transcript_panel.title.setText(dotted(thread.title, thread.subtitle))
        self._state.show_content()
        if transcript.rows:
            self._reading.show_content()
        else:
            advice = "Its rollout has been deleted or cannot be read. Only Codex’s summary of it may be left."
            self._reading.show_empty("This conversation is gone", advice, icon="conversations")
        if thread.key != self._shown:
            self._playing.show_loading("Looking…")
        self.reader.set_rows(transcript.rows, choose=False, fresh=thread.key != self._shown)
        if self._linked and not self.threads.select(thread.key):
            self._pinned = thread
            self._list_threads()
            self.threads.select(thread.key)
        if self._wanted:
            self.reader.show_row(self._wanted)
            self.reader.setFocus()
        self._shown, self._wanted, self._linked = thread.key, "", False
        self._later.start()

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

    # Memories in play

    @flow
    async def _show_in_play(self) -> None:
        if not self.thread_id:
            return
        failed = self._playing.show_error
        rows, notices = await self.host.run(memories_in_play, self.thread_id, failed=failed, key="in play")
        self.in_play.set_rows(rows, choose=False)
        if rows:
            self._playing.show_content()
        else:
            self._playing.show_empty("None", " ".join(notices) or "No memory was sent, opened or cited.", icon="memory")

    def _open_memory(self, row: Row) -> None:
        if row.data:
            self.host.go_to_entry(row.data)
        else:
            self.host.tell("That memory has since left the store.", Tone.NEUTRAL)


FORGET = Command(
    "Forget this conversation…",
    "X",
    ConversationsPage.forget,
    "Exclude it from Codex’s memory.",
    lambda page: bool(page.thread_id),
)
CONVERSATIONS = PageSpec(
    "conversations", "Conversations", ConversationsPage, "What was really said, and by whom.", 30, (FORGET,)
)
