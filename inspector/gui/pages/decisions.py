"""Your changes: what the user did, and whether it stuck."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import astuple
from functools import partial

from PySide6.QtCore import Qt

from inspector.gui.entries.fixes import leave_out, set_up_guard
from inspector.gui.kit.dialogs import confirm
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import flow
from inspector.gui.kit.labels import Badge, Button, ElidedLabel, Label, Link
from inspector.gui.kit.layout import Card, Item, boxed, hbox, table_layout, vbox
from inspector.gui.kit.page import Browser, Command, Page, PageSpec
from inspector.gui.kit.text import HighlightedText, QuoteCard, text_card
from inspector.gui.pages.history_jobs import fix_effect, follow_up
from inspector.gui.replay import start_replay
from inspector.gui.rows import Row, Tone
from inspector.gui.worker import Mode, facade
from inspector.model import Action, Origin
from inspector.model.plan import PURGE_WARNING, GuardStatus, Standing, State
from inspector.model.room import Exclusion
from inspector.model.usage import Counted, FixEffect
from inspector.model.wording import ORIGINS
from inspector.present import changes as said
from inspector.present.room import exclusion_state
from inspector.present.wording import CITATION_CAVEAT, instruction
from inspector.text.wording import count, day, dotted, one_line, place

_TONES = {
    State.CAME_BACK: Tone.DANGER,
    State.PENDING: Tone.ACCENT,
    State.HOLDING: Tone.GOOD,
    State.UNDONE: Tone.NEUTRAL,
}
_FACTS = {"project": "Project", "target": "Moved to", "by_text": "What took over", "note": "Your note"}
_COUNTS = ("Tasks", "Sent", "Opened", "Cited", "Pushed back")
_MOST_CLAIMS = 30
_GUARD_TIP = "A Codex hook that sends a project's rules to it alone, and warns Codex off a memory that came back."


class DecisionsPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._list = Browser[Standing]("decisions", ("Your changes", "Did it stick?"), self._describe, (2, 3))
        self._rows = self._list.rows
        self._guard: GuardStatus | None = None
        self._exclusions: dict[str, Exclusion] = {}
        self._guard_badge, self._guard_text = Badge(), Label(role="muted")
        self._set_up = Button("Set up the guard…", partial(set_up_guard, host))
        self._guard_line = boxed(hbox(self._guard_badge, self._guard_text, self._set_up, grow=self._guard_text))
        self._wanted = ""
        self.setLayout(vbox(self._guard_line, self._list, grow=self._list))
        self._guard_line.hide()
        self.setFocusProxy(self._rows)
        self._rows.chosen.connect(lambda: self._show_effect())

    @flow
    async def refresh(self) -> None:
        standings, self._guard, found = await self.host.run(follow_up, failed=self._list.show_error, key="decisions")
        self._exclusions = {each.id: each for each in found}
        self._show_guard()
        self._list.show_rows(_grouped(standings, self._exclusions))
        self._show_effect()
        wanted, self._wanted = self._wanted, ""
        self._rows.select(wanted)
        if not standings:
            advice = "Fix a memory or have Codex remember something, and this page tells you whether it stuck."
            offer = ("Go to Review", lambda: self.host.go_to_page("review"))
            self._list.show_empty("No changes yet", advice, offer, icon="decisions")

    def reveal(self, target: str) -> None:
        """`target` is a decision's id."""
        self._wanted = "" if self._rows.select(target) else target

    def can_purge(self) -> bool:
        return (standing := self._rows.value()) is not None and not standing.decision.is_purged

    def can_undo(self) -> bool:
        return self.can_purge() and not self._is(State.UNDONE)

    def came_back(self) -> bool:
        return self._is(State.CAME_BACK)

    def has_guard(self) -> bool:
        return self._guard is not None

    def undo(self) -> None:
        if standing := self._rows.value():
            self.host.preview(facade.fixes.plan_undo, standing.decision.id)

    def apply_again(self) -> None:
        if standing := self._rows.value():
            self.host.preview(facade.fixes.plan_again, standing.decision.id)

    @flow
    async def purge(self) -> None:
        if standing := self._rows.value():
            message = f"{one_line(standing.decision.text, 300)}\n\n{PURGE_WARNING}"
            await confirm(self, "Purge this for good?", message, "Purge", grave=True)
            await self.host.run(facade.fixes.purge, standing.decision.id, mode=Mode.WRITE)
            self.host.tell("Purged.")

    def can_replay(self) -> bool:
        return self.can_undo() and (standing := self._rows.value()) is not None and bool(standing.decision.claims)

    def replay(self) -> None:
        if standing := self._rows.value():
            start_replay(self.host, [standing.decision.id])

    def switch_guard(self) -> None:
        if self._guard and self._guard.installed:
            self.host.preview(partial(facade.fixes.plan_guard, install=False))
        else:
            set_up_guard(self.host)

    def _is(self, state: State) -> bool:
        return (standing := self._rows.value()) is not None and standing.state is state

    def _show_guard(self) -> None:
        self._guard_line.setVisible(self._guard is not None)
        if guard := self._guard:
            state = "on" if guard.runs else "waiting" if guard.installed else "off"
            tone = Tone.WARNING if guard.waiting or guard.installed else Tone.NEUTRAL
            self._guard_badge.setText(f"Guard {state}")
            self._guard_badge.set_tone(Tone.GOOD if guard.runs else Tone.DANGER if guard.withheld else tone)
            self._guard_text.setText(said.delivery(guard))
            self._set_up.setVisible(bool(guard.waiting) or not guard.runs)

    def _describe(self, standing: Standing, effect: tuple[FixEffect, Counted] | None = None) -> Iterator[Item]:
        return _describe(self.host, standing, self._exclusions.get(standing.decision.id), effect)

    @flow
    async def _show_effect(self) -> None:
        standing = self._rows.value()
        if standing and standing.decision.id in self._exclusions:
            self._list.detail.fill(*self._describe(standing))  # it has new threads while the standing is the same
        elif standing and standing.decision.claims and not standing.decision.undone:
            effect = await self.host.run(fix_effect, standing.decision, key="decision effect")
            if standing == self._rows.value():
                self._list.detail.fill(*self._describe(standing, effect), keep_scroll=True)


def _grouped(standings: list[Standing], exclusions: Mapping[str, Exclusion]) -> list[Row[Standing]]:
    """What needs the user comes first, and within a group the newest."""
    groups: dict[str, list[Row[Standing]]] = {title: [] for title in said.GROUPS}
    for each in reversed(standings):
        decision, title = each.decision, said.outcome(each)
        about = dotted(said.what_you_did(decision), day(decision.time))
        tone = _TONES[each.state] if each.is_fix else Tone.NEUTRAL
        if (exclusion := exclusions.get(decision.id)) and each.state is not State.CAME_BACK:
            new = count(len(exclusion.new), "new conversation") if exclusion.new else ""
            title, about, tone = said.LEFT_OUT, dotted(new, about), Tone.WARNING if new else Tone.GOOD
        groups[title].append(Row(decision.id, instruction(decision.text), about, tone=tone, data=each))
    shown = [(title, rows) for title, rows in groups.items() if rows]
    return [
        Row(title, title, badge=str(len(rows)), children=tuple(rows), folded=title == "Undone" and len(shown) > 1)
        for title, rows in shown
    ]


def _describe(
    host: Host, standing: Standing, exclusion: Exclusion | None, effect: tuple[FixEffect, Counted] | None
) -> Iterator[Item]:
    decision, claims = standing.decision, standing.decision.claims
    about = ElidedLabel(dotted(said.what_you_did(decision), day(decision.time), decision.file), "muted")
    state = said.outcome(standing) if standing.is_fix or decision.undone else "In force"
    yield hbox(Badge(state, _TONES[standing.state]), about, grow=about)
    if len(claims) != 1 or decision.action is Action.FORGET:
        for text in decision.text.split("\n")[:_MOST_CLAIMS] if len(claims) > 1 else [decision.text]:
            yield HighlightedText(text, scale=1.1)
    else:
        start, whole = claims[0].entry_text.find(claims[0].text), claims[0].entry_text
        yield HighlightedText(
            whole, [] if whole == claims[0].text else [(start, start + len(claims[0].text))], scale=1.1
        )
    if standing.is_fix or decision.undone:
        yield Label(standing.reason)
    if exclusion:
        yield from _exclusion(host, exclusion)
    for entry in standing.returned:
        link = Link(f"Open in {place(entry)}", partial(host.go_to_entry, entry.id))
        yield Card(Label("What came back", "section"), HighlightedText(entry.text), link, tone=Tone.DANGER)
    facts = {"new_text": "Your wording", **_FACTS} if decision.action is Action.REWORD else _FACTS
    for name, title in facts.items():
        if (value := decision.detail.get(name)) and value != decision.text:
            yield text_card(title, str(value))
    if thread := decision.detail.get("thread"):
        yield Link("Open the conversation", partial(host.go_to_turn, thread))
    if effect and (effect[0].before.threads or effect[0].after.threads):
        yield from _before_and_after(*effect)
    if twins := [twin for claim in claims for twin in claim.twins][:_MOST_CLAIMS]:
        yield Label("Copies that were fixed with it", "section")
        yield from map(HighlightedText, twins)
    if len(claims) == 1 and claims[0].receipt:
        yield Label("Where it came from", "section")
        yield Label(ORIGINS[Origin(claims[0].receipt["origin"])])
        yield from (QuoteCard(quote, host.go_to_turn) for quote in claims[0].quotes)


def _exclusion(host: Host, exclusion: Exclusion) -> Iterator[Item]:
    yield Label(exclusion_state(exclusion))
    if exclusion.new:
        yield hbox(
            Button("Leave the new ones out too…", partial(leave_out, host, exclusion=exclusion.id), "primary"), None
        )
    for thread in exclusion.new[:_MOST_CLAIMS]:
        yield Link(one_line(thread.title or thread.id, 70), partial(host.go_to_turn, thread.id))


def _before_and_after(effect: FixEffect, counted: Counted) -> Iterator[Item]:
    grid = table_layout(stretch=len(_COUNTS) + 1, gap=20)
    rows = (("", *_COUNTS), ("Before", *astuple(effect.before)), ("After", *astuple(effect.after)))
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            label = (
                Label(f"{cell:,}", "strong", wrap=False) if isinstance(cell, int) else Label(cell, "muted", wrap=False)
            )
            grid.addWidget(label, row, column, Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft)
    yield Label("Tasks that the old text reached", "section")
    yield Card(grid, Label(f"{counted} {CITATION_CAVEAT}", "small"))


_COMMANDS = (
    Command(
        "Apply again…",
        "A",
        DecisionsPage.apply_again,
        "Make the same fix once more.",
        DecisionsPage.came_back,
        rank=lambda page: 0 if page.came_back() else None,
    ),
    Command("Undo…", "U", DecisionsPage.undo, "Take this change back.", DecisionsPage.can_undo),
    Command("Try with and without…", "T", DecisionsPage.replay, "Run a task both ways.", DecisionsPage.can_replay),
    Command("Leave something out…", "L", lambda page: leave_out(page.host), "Keep a folder or provider out of memory."),
    Command("Purge…", "P", DecisionsPage.purge, "Erase its text from this app.", DecisionsPage.can_purge, button=False),
    Command("Guard on or off…", "G", DecisionsPage.switch_guard, _GUARD_TIP, DecisionsPage.has_guard, button=False),
)
DECISIONS = PageSpec(
    "decisions", "Your changes", DecisionsPage, "What you changed, and whether it stuck.", 50, _COMMANDS
)
