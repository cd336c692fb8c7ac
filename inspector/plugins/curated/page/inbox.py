"""The Inbox tab: each candidate beside its evidence, as Review shows a memory beside its source."""

from __future__ import annotations

from inspector.gui.kit import (
    Badge,
    Card,
    ChoiceDialog,
    Column,
    Flow,
    HighlightedText,
    Host,
    Item,
    Label,
    Panel,
    QuoteCard,
    Row,
    TextDialog,
    Tone,
    dotted,
    flow,
    one_line,
)
from inspector.plugins.curated.checks import TITLES, Fault
from inspector.plugins.curated.inbox import Candidate
from inspector.plugins.curated.overview import RootView
from inspector.plugins.curated.page.boards import Board, captioned
from inspector.plugins.curated.requests import Order, plan_order

_NEW_TOPIC = ""


class InboxBoard(Board):
    def __init__(self, host: Host) -> None:
        super().__init__(host, "Candidates")
        self._proof = Column()
        self._reasons: dict[str, str] = {}
        panels = Panel("Queue", self.rows), Panel("The candidate", self.detail), Panel("Its evidence", self._proof)
        self.arrange("inbox", *zip(panels, (31, 36, 33), strict=True))

    @property
    def chosen(self) -> tuple[RootView, Candidate] | None:
        row = self.rows.current()
        return row.data if row and isinstance(row.data, tuple) else None

    def show_roots(self, views: list[RootView]) -> None:
        rows, seen = [], []
        for view in views:
            fresh = tuple(_row(view, each) for each in view.candidates if not each.record.mark)
            seen += [_row(view, each) for each in view.candidates if each.record.mark]
            if fresh:
                rows.append(Row(view.place, view.name, badge=str(len(fresh)), children=fresh))
            if view.problem:
                rows.append(Row(f"!{view.place}", view.name, "Cannot be read", tone=Tone.WARNING, data=view.problem))
        if seen:
            rows.append(Row("seen", "Already looked at", badge=str(len(seen)), children=tuple(seen)))
        self.rows.set_rows(rows)
        if rows:
            self.state.show_content()
        else:
            advice = "Codex proposes lessons here as it works. To propose one of its memories, press I in Review."
            self.state.show_empty("No candidate waits", advice, icon="curated", tone=Tone.GOOD)

    def show_row(self, row: Row | None) -> None:
        if row is None or self.chosen is None:
            remark = row.data if row and row.data else "Select a candidate to see its evidence."
            self.detail.fill(HighlightedText(remark))
            self._proof.fill()
            return
        view, candidate = self.chosen
        record = candidate.record
        tags = [view.name, candidate.shown("scope")[:40], record.confidence and f"{record.confidence} confidence"]
        lesson = HighlightedText(candidate.shown("lesson"), scale=1.15)
        lesson.setAccessibleName("The lesson")
        self.detail.fill(
            Flow(*(Badge(tag) for tag in tags if tag)),
            lesson,
            *map(_fault_card, candidate.faults),
            *([] if candidate.faults else [Label("No check objects to it.", "muted")]),
            *captioned("Your reason, for the next action", self._reasons.get(row.key, "")),
            *captioned("Forwarded", candidate.shown("forwarded")),
            *captioned("Status", candidate.secrets.mask("\n".join(record.all("status")))),
            Label(one_line(f"ID: {candidate.id}"), "small"),
        )
        self._proof.fill(
            *(captioned("As written", candidate.shown("evidence")) or [Label("None was given.", "muted")]),
            *captioned("Source", candidate.shown("source")),
            *self._receipt(candidate),
        )

    def act(self, action: str, replaces: str | None = None) -> None:
        if self.chosen:
            self._carry_out(*self.chosen, action, replaces=replaces)

    @flow
    async def promote_to(self) -> None:
        if chosen := self.chosen:
            rows = [*(Row(name, name) for name in chosen[0].topics), Row(_NEW_TOPIC, "A new file…")]
            topic = await ChoiceDialog(self, "Promote to a topic file", "The index will list the lesson.", rows).ask()
            if topic == _NEW_TOPIC:
                topic = await TextDialog(self, "Name the topic file", "Preview", "").ask()
            self._carry_out(*chosen, "promote", to=topic)

    @property
    def rival(self) -> str | None:
        """The lesson that the chosen candidate repeats or contradicts."""
        if self.chosen is None:
            return None
        view, candidate = self.chosen
        own = {each.lesson.id for each in view.lessons}
        return next((fault.other for fault in candidate.faults if fault.other in own), None)

    @flow
    async def forward(self) -> None:
        if self.chosen:
            (view, candidate), to = self.chosen, None
            if candidate.record.target not in view.listing.targets:
                rows = [Row(name, name) for name in view.listing.targets]
                advice = f"The inboxes that {view.name} may forward to. Allow more under Registry."
                to = await ChoiceDialog(self, "Forward a copy", advice, rows).ask()
            self._carry_out(view, candidate, "forward", to=to)

    @flow
    async def ask_reason(self) -> None:
        if row := self.rows.current():
            about = Label("It is recorded with what you do next to this candidate.", "muted")
            dialog = TextDialog(self, "Give a reason", "Save", self._reasons.get(row.key, ""), about)
            self._reasons[row.key] = await dialog.ask()
            self.show_row(self.rows.current())

    @property
    def turn(self) -> tuple[str, int | None] | None:
        proof = self.chosen[1].proof if self.chosen else None
        return (proof.thread_id, proof.quotes[0].turn) if proof and proof.quotes else None

    def open_turn(self) -> None:
        if self.turn:
            self.host.go_to_turn(*self.turn)

    @flow
    async def _carry_out(
        self, view: RootView, candidate: Candidate, action: str, to: str | None = None, replaces: str | None = None
    ) -> None:
        key = _key(view.place, candidate.id)
        order = Order(action, view.place, candidate.id, to, replaces, self._reasons.get(key))
        await self.host.preview(plan_order, order)
        self._reasons.pop(key, None)
        self.rows.advance()

    def _receipt(self, candidate: Candidate) -> list[Item]:
        proof = candidate.proof
        if proof is None:
            return [] if candidate.record.thread_id else [Label("It names no thread to check against.", "muted")]
        quotes = (QuoteCard(quote, self.host.go_to_turn) for quote in proof.quotes)
        return [Label("Receipt", "section"), Label(proof.verdict), *quotes]


def _key(place: str, identity: str) -> str:
    return f"{place}\n{identity}"


def _row(view: RootView, candidate: Candidate) -> Row:
    mark = candidate.record.mark
    verdict = ", ".join(TITLES[fault.name] for fault in candidate.faults) or "lesson with evidence"
    origin = "forwarded here" if candidate.record.is_forwarded_copy else ""
    tone = Tone.DANGER if candidate.is_blocked else Tone.WARNING if candidate.faults else Tone.GOOD
    subtitle = dotted(mark, view.name) if mark else dotted(origin, verdict)
    return Row(_key(view.place, candidate.id), one_line(candidate.title), subtitle, tone=tone, data=(view, candidate))


def _fault_card(fault: Fault) -> Card:
    tone = Tone.DANGER if fault.blocks else Tone.WARNING
    title = Label("Cannot be promoted" if fault.blocks else "Warning", "section", tone)
    quote = [HighlightedText(f"“{one_line(fault.quote, 400)}”")] if fault.quote else []
    return Card(title, HighlightedText(fault.message), *quote, tone=tone)
