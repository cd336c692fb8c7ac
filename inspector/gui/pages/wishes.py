"""Wishes: what the user asked for as a rule, and whether Codex is told."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from inspector.gui.asking import Asking, Offer, ask_model
from inspector.gui.asking_jobs import ask_wishes, export_wishes, import_wishes, plan_wishes
from inspector.gui.entries import fixes
from inspector.gui.kit.dialogs import TextDialog
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import flow
from inspector.gui.kit.labels import Badge, Button, ElidedLabel, Label, Link
from inspector.gui.kit.layout import Card, Item, hbox, vbox
from inspector.gui.kit.page import Browser, Command, Page, PageSpec
from inspector.gui.kit.text import HighlightedText, QuoteCard
from inspector.gui.rows import Row, Tone
from inspector.gui.worker import Mode, facade, report_progress
from inspector.model.verdict import ReviewResult
from inspector.model.wish import Instruction, Wish, WishList, WishPlan, WishState
from inspector.present import consent
from inspector.present import wishes as said
from inspector.text.clauses import untagged
from inspector.text.paths import project_name
from inspector.text.wording import count, one_line

_TONES = {
    WishState.CONTRADICTED: Tone.DANGER,
    WishState.MISSING: Tone.DANGER,
    WishState.PARTLY: Tone.WARNING,
    WishState.UNCHECKED: Tone.NEUTRAL,
    WishState.HELD: Tone.GOOD,
}
_MOST_QUOTES = 12


class WishesPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._list = Browser[Wish]("wishes", ("What you asked for", "The wish"), partial(_describe, host), (1, 1))
        self._rows, self._wanted = self._list.rows, ""
        self._notice, self._ask = Label(role="muted"), Button("Ask a model…", self.ask)
        self.setLayout(vbox(hbox(self._notice, self._ask, grow=self._notice), self._list, grow=self._list))
        self.setFocusProxy(self._rows)

    @flow
    async def refresh(self) -> None:
        found = await self.host.run(facade.wishes.list, report_progress, failed=self._list.show_error, key="wishes")
        self._notice.setText(said.standing(found))
        self._ask.setVisible(bool(found.waiting or found.is_outdated))
        self._list.show_rows(_grouped(found))
        wanted, self._wanted = self._wanted, ""
        self._rows.select(wanted)
        if not found.wishes and not found.dismissed:
            offer = ("Remember something…", self.remember_something)
            self._list.show_empty("No wishes yet", said.tally(found), offer, icon="wishes")

    def reveal(self, target: str) -> None:
        """`target` is a wish's id."""
        self._wanted = "" if self._rows.select(target) else target

    def is_listed(self) -> bool:
        return (wish := self._rows.value()) is not None and not wish.is_dismissed

    def is_held(self) -> bool:
        return (wish := self._rows.value()) is not None and wish.state is WishState.HELD

    def is_dismissed(self) -> bool:
        return (wish := self._rows.value()) is not None and wish.is_dismissed

    @flow
    async def remember(self) -> None:
        if wish := self._rows.value():
            where = f"every new task in {project_name(wish.project)}" if wish.project else "every new task"
            advice = Label(f"Codex is told this in {where}. Put it as a rule that stands on its own.", "muted")
            wording = await TextDialog(self, "Remember this", "Preview", wish.text, advice).ask()
            request = await self.host.run(facade.wishes.request, wish.id, wording, mode=Mode.RECORD)
            self.host.preview(facade.fixes.plan, request)

    def remember_something(self) -> None:
        fixes.remember(self.host)

    @flow
    async def dismiss(self) -> None:
        if wish := self._rows.value():
            await self.host.run(facade.wishes.dismiss, wish.id, mode=Mode.RECORD)
            self.host.tell("Dismissed for good. It is under Dismissed, should you want it back.")

    def restore(self) -> None:
        if wish := self._rows.value():
            self.host.run(facade.wishes.restore, wish.id, mode=Mode.RECORD)

    def ask(self) -> None:
        ask_model(self.host, _ASKING)


def _grouped(found: WishList) -> list[Row[Wish]]:
    def row(wish: Wish) -> Row[Wish]:
        tone = None if wish.is_dismissed or wish.state is WishState.UNCHECKED else _TONES[wish.state]
        return Row(wish.id, one_line(wish.text), said.in_brief(wish), tone=tone, data=wish)

    groups: dict[str, list[Wish]] = {}
    for wish in (*found.wishes, *found.dismissed):
        groups.setdefault(said.group(wish), []).append(wish)
    return [
        Row(title, title, badge=str(len(wishes)), children=tuple(map(row, wishes)), folded=title == "Dismissed")
        for title, wishes in groups.items()
    ]


def _describe(host: Host, wish: Wish) -> Iterator[Item]:
    yield hbox(Badge(said.group(wish), Tone.NEUTRAL if wish.is_dismissed else _TONES[wish.state]), None)
    yield HighlightedText(wish.text, scale=1.1)
    if wish.is_dismissed:
        yield Link("Bring it back", lambda: host.run(facade.wishes.restore, wish.id, mode=Mode.RECORD))
    yield from (Label(note, "muted") for note in (said.how_often(wish), wish.lapse and said.lapsed(wish.lapse)) if note)
    quotes = [QuoteCard(quote, host.go_to_turn) for quote in wish.quotes[::-1][:_MOST_QUOTES]]
    yield from quotes[:1]
    yield from (_line(host, wish, line) for line in (*wish.against, *wish.held_by))
    if quotes[1:]:
        yield from (Label("What you typed before", "section"), *quotes[1:])
    if (rest := len(wish.quotes) - _MOST_QUOTES) > 0:
        yield Label(f"And {count(rest, 'earlier time')}.", "muted")


def _line(host: Host, wish: Wish, line: Instruction) -> Card:
    is_against = line in wish.against
    title, text = Label(said.line_title(wish, line), "section"), HighlightedText(untagged(line.text))
    action = "Fix this memory…" if is_against else "Open in Memory"
    link = [Link(action, partial(host.go_to_entry, line.entry))] if line.entry else []
    where = ElidedLabel(line.place, "small")
    return Card(title, text, hbox(where, *link, grow=where), tone=Tone.DANGER if is_against else Tone.NEUTRAL)


def _offer(prepared: tuple[WishPlan, str]) -> Offer:
    plan, refusal = prepared
    if not plan.questions:
        return Offer(plan, said.NOTHING_TO_SEND)
    where = plan.recipient.remarks if plan.recipient else ()
    return Offer(plan, *said.before_sending(plan), consent.full_text(plan), where, refusal)


_ASKING = Asking[ReviewResult](
    "asking for wishes",
    "Find your wishes",
    "A model reads what you typed, lists your standing wishes, and checks each against what Codex is told.",
    plan_wishes,
    _offer,
    ask_wishes,
    export_wishes,
    import_wishes,
    lambda result: (*result.failures, *result.remarks),
)
_COMMANDS = (
    Command(
        "Remember…",
        "R",
        WishesPage.remember,
        "Tell Codex this in every new task.",
        WishesPage.is_listed,
        rank=lambda page: 1 if page.is_held() else 0,
    ),
    Command("Dismiss", "X", WishesPage.dismiss, "List it no more, in any wording.", WishesPage.is_listed),
    Command("Remember something else…", "N", WishesPage.remember_something, "Tell Codex a rule in your own words."),
    Command("Bring back", "U", WishesPage.restore, "Take a dismissal back.", WishesPage.is_dismissed, button=False),
    Command("Ask a model…", "A", WishesPage.ask, "Have a model find and check your wishes.", button=False),
)
WISHES = PageSpec("wishes", "Wishes", WishesPage, "What you asked for, and whether Codex is told.", 45, _COMMANDS)
