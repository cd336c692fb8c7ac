"""Beside a conversation: the memories that reached it, or those that may explain one turn."""

from __future__ import annotations

from functools import partial
from typing import Any

from inspector.gui.asking import Asking, Offer, ask_model
from inspector.gui.entries.page import MemoryPane
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import debounced, flow
from inspector.gui.kit.labels import Button, Label
from inspector.gui.kit.layout import Panel, Panes, StateView, boxed, vbox
from inspector.gui.kit.lists import Reader
from inspector.gui.kit.page import Page
from inspector.gui.pages.conversations_jobs import Influences, ask_ranking, memories_in_play, plan_ranking, suspects
from inspector.gui.replay import start_replay
from inspector.gui.worker import facade
from inspector.model.blame import Explanation, Refinement
from inspector.present import explaining

WHY = "Why did it do that?"
_DELAY_MS = 150


class _Chosen(MemoryPane):
    def selected_ids(self) -> list[str]:
        return [entry for row in self.rows.selected() if (entry := row.key.partition(" ")[0])]


class InfluencesPane(Page):
    """`explanation` is set while it shows the suspects of a turn. The keys in `taken` stay the page's."""

    def __init__(self, host: Host, taken: list[str]) -> None:
        super().__init__(host)
        self.rows, self._headline = Reader("Memories of this conversation"), Label(role="muted")
        self.memory = _Chosen(host, self.rows, taken)
        self.explanation: Explanation | None = None
        self._turn: int | None = None
        self._thread, self._is_explaining = "", False
        self._back = Button("All its memories", lambda: self.show_thread(self._thread), "link")
        body = vbox(vbox(self._headline, margins=(12, 0, 12, 0)), self.rows, grow=self.rows)
        self._state = StateView(boxed(body))
        self._list, self._chosen = Panel("", self._state, self._back), Panel("", self.memory)
        self._later = debounced(self, _DELAY_MS, self._load)
        self.setLayout(vbox(Panes("influences", (self._list, 1), (self._chosen, 1), vertical=True)))
        self.rows.chosen.connect(lambda: self._chosen.setVisible(bool(self.memory.selected_ids())))
        self.show_thread("")

    def refresh(self) -> None:
        self._later.start(0)

    def show_thread(self, thread_id: str, turn: int | None = None, *, explain: bool = False) -> None:
        """To `explain` with no `turn` is to explain the last answer."""
        self.host.cancel("influences")
        self._thread, self._turn, self._is_explaining, self.explanation = thread_id, turn, explain, None
        self._list.title.setText(WHY if explain else "Memories in this conversation")
        self._back.setVisible(explain)
        self.rows.set_rows([], fresh=True)
        self._state.show_loading("Looking…")
        self._later.start(0 if explain else _DELAY_MS)  # the arrow keys may only be passing this thread

    def replay(self) -> None:
        turn = self.explanation.turn if self.explanation else None
        start_replay(self.host, self.memory.selected_ids(), self._thread, turn)

    @flow
    async def refine(self) -> None:
        if found := self.explanation:
            about = "A model also finds causes that share no words with the turn. It changes no memory."
            blame: Any = facade.blame  # as jobs, its methods take the workspace first
            jobs = partial(plan_ranking, found=found), _offer, ask_ranking, blame.export, blame.import_answer
            asking = Asking("ranking", WHY, about, *jobs, waiting="This may take a minute.")
            self.explanation = await ask_model(self.host, asking)
            self._load()

    def _load(self) -> None:
        ranked = self.explanation if self.explanation and self.explanation.judge else None
        job = partial(suspects, turn=self._turn, ranked=ranked) if self._is_explaining else memories_in_play
        if self._thread:
            self.host.run(job, self._thread, done=self._show, failed=self._fail, key="influences")

    def _show(self, found: Influences) -> None:
        is_first, self.explanation = self.explanation is None, found.explanation
        self._headline.setText(found.headline)
        self.rows.set_rows(found.rows, choose=False)
        self.commands_changed.emit()
        if not found.rows:
            may_ask = found.explanation and found.explanation.considered and not found.explanation.judge
            title = "Nothing explains it" if found.explanation else "No memory reached it"
            self._state.show_empty(title, found.headline, ("Ask a model…", self.refine) if may_ask else None)
            return
        self._state.show_content()
        if found.explanation:
            self._list.title.setText(f"Why did it do that at turn {found.explanation.turn:,}?")
            if is_first:
                self.rows.setFocus()

    def _fail(self, error: Exception) -> None:
        self._state.show_empty("", str(error))


def _offer(prepared: tuple[Refinement, str]) -> Offer:
    plan, refusal = prepared
    where = plan.recipient.remarks if plan.recipient else ()
    return Offer(plan, explaining.refinement_size(plan), "", plan.question.text, where, refusal)
