"""Health: why Codex did not remember something, by check and by thread."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from inspector.gui.entries.fixes import leave_out, restore_rules, set_up_guard, trim
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import flow
from inspector.gui.kit.labels import Badge, Button, Label, Link, Picker, line_edit
from inspector.gui.kit.layout import Card, Item, hbox, vbox
from inspector.gui.kit.page import Browser, Command, Page, PageSpec, Tabs
from inspector.gui.kit.text import HighlightedText, text_card
from inspector.gui.pages.conversations_jobs import thread_fates
from inspector.gui.rows import Row, Tone
from inspector.gui.worker import facade
from inspector.model.health import Check, Fate, Outcome, State, headline
from inspector.text.paths import project_name
from inspector.text.wording import count, day, dotted

_STATES = {
    State.PROBLEM: ("Problem", Tone.DANGER),
    State.WAITING: ("Waiting", Tone.WARNING),
    State.OK: ("Fine", Tone.GOOD),
    State.SKIPPED: ("Not checked", Tone.NEUTRAL),
}
_OUTCOMES = {
    Outcome.REMEMBERED: Tone.GOOD,
    Outcome.WAITING: Tone.ACCENT,
    Outcome.FAILED: Tone.DANGER,
    Outcome.MISSED: Tone.WARNING,
}
_COSTS = ("task-cost", "background-cost")
_FIXES: dict[str, tuple[str, Callable[[Host], object]]] = {
    "summary-size": ("Trim the summary…", trim),
    "project-rules": ("Set up the guard…", set_up_guard),
    "local-threads": ("Leave a provider out…", leave_out),
    "exclusions": ("Show the new conversations", lambda host: host.go_to_page("decisions")),
    "remembered": ("Show what was dropped", lambda host: host.go_to_page("decisions")),
}


class ChecksPage(Page):
    """The checks, problems first, each with what to do."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._checks = Browser("health-checks", ("Checks", "The check"), self._describe, (4, 5))
        self.rows = self._checks.rows
        self.setLayout(vbox(self._checks))
        self.setFocusProxy(self.rows)

    @flow
    async def refresh(self) -> None:
        checks = await self.host.run(facade.health.checks, failed=self._checks.show_error, key="health-checks")
        self._checks.title.setText(headline(checks))
        self._checks.show_rows(_grouped(checks))

    def _describe(self, check: Check) -> Iterator[Item]:
        title = Label(check.title, "heading")
        yield hbox(title, Badge(*_STATES[check.state]), grow=title)
        yield HighlightedText(check.message)
        yield from (Card(HighlightedText(detail)) for detail in check.details)
        if check.advice:
            yield text_card("What to do", check.advice, tone=Tone.ACCENT)
        if not check.ok and check.name in _FIXES:
            words, fix = _FIXES[check.name]
            if fix is set_up_guard and check.details:  # the guard runs, and cannot deliver these
                words, fix = "Put the rules back in the summary…", restore_rules
            yield hbox(Button(words, lambda: fix(self.host), "primary"), None)
        if check.name == "extractions" and not check.ok:
            yield Link("Show the conversations that failed", lambda: self.host.go_to_page("health", Outcome.FAILED))
        elif check.name in ("summary", "summary-size", "task-cost"):
            yield Link("See what Codex sees", lambda: self.host.go_to_page("sees"))


class FatesPage(Page):
    """Every thread, with why it was or was not remembered."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._fates = Browser("health-threads", ("Conversations", "What became of it"), _describe_fate, (4, 5))
        self.rows = self._fates.rows
        self._outcome = Picker("Outcome", _choices({}), letters=18)
        self._words = line_edit("Filter threads", placeholder="Filter by title, project or id")
        self._words.setClearButtonEnabled(True)
        self.setLayout(vbox(hbox(self._outcome, self._words, grow=self._words), self._fates, grow=self._fates))
        self.setFocusProxy(self.rows)
        self.rows.opened.connect(self.open_thread)
        self._outcome.activated.connect(lambda: self.refresh())
        self._words.textEdited.connect(lambda: self.refresh())

    def reveal(self, target: Outcome | str = "") -> None:
        """Show only the threads with an outcome, or the one with an id."""
        outcome, words = (target.value, "") if isinstance(target, Outcome) else ("", target)
        self._outcome.set_value(outcome)
        self._words.setText(words)
        self.refresh()

    @flow
    async def refresh(self) -> None:
        wanted, fates = (self._outcome.value(), self._words.text()), self._fates
        shown, matching, counts = await self.host.run(thread_fates, *wanted, failed=fates.show_error, key="fates")
        self._outcome.set_choices(_choices(counts))
        newest = f"The newest {len(shown):,} of " if matching > len(shown) else ""
        fates.title.setText(newest + count(matching, "conversation"))
        fates.show_rows(list(map(_row, shown)))
        if not counts:
            fates.show_empty("No conversations", "They appear here once you use Codex.", icon="conversations")
        elif not shown:
            fates.show_empty("No conversation matches", offer=("Show all", self.reveal), icon="search")

    def has_rollout(self) -> bool:
        fate = self.rows.value()
        return self.isVisible() and fate is not None and fate.thread.path is not None

    def open_thread(self) -> None:
        if self.has_rollout() and (fate := self.rows.value()):
            self.host.go_to_turn(fate.thread.id)


class HealthPage(Tabs):
    def __init__(self, host: Host) -> None:
        checks, threads = ChecksPage(host), FatesPage(host)
        super().__init__(host, "Health by check or by thread", {"Checks": checks, "Each conversation": threads})
        self.checks, self.threads = checks, threads

    def reveal(self, target: Outcome | str) -> None:
        self.threads.reveal(target)
        self.tabs.setCurrentWidget(self.threads)

    def text(self) -> str:
        if self.tabs.currentWidget() is self.checks:
            return f"{check.title}: {check.text}" if (check := self.checks.rows.value()) else ""
        return f"{fate.thread.id}: {fate.message} {fate.advice}".strip() if (fate := self.threads.rows.value()) else ""

    def copy(self) -> None:
        self.host.copy(self.text())


def _grouped(checks: Sequence[Check]) -> list[Row[Check]]:
    """What is wrong, then what memory costs. The rest is folded."""
    groups: dict[str, list[Row[Check]]] = {title: [] for title in ("Problem", "Waiting", "Cost", "Fine", "Not checked")}
    for each in checks:
        words, tone = _STATES[each.state]
        title = "Cost" if each.name in _COSTS and each.state is State.OK else words
        groups[title].append(
            Row(each.name, each.title, each.message, tone=None if title == "Cost" else tone, data=each)
        )
    return [
        Row(title, title, badge=str(len(rows)), children=tuple(rows), folded=title in ("Fine", "Not checked"))
        for title, rows in groups.items()
        if rows
    ]


def _choices(counts: Mapping[Outcome, int]) -> dict[str, str]:
    return {"": "Every outcome"} | {each.value: f"{each.label} ({counts.get(each, 0):,})" for each in Outcome}


def _row(fate: Fate) -> Row[Fate]:
    thread, tone = fate.thread, _OUTCOMES.get(fate.outcome, Tone.NEUTRAL)
    about = dotted(day(thread.updated), project_name(thread.cwd or ""))
    return Row(thread.id, thread.title or thread.id, about, fate.outcome.label, tone, data=fate)


def _describe_fate(fate: Fate) -> Iterator[Item]:
    yield HighlightedText(fate.thread.title or fate.thread.id, scale=1.15)
    yield hbox(Badge(fate.outcome.label, _OUTCOMES.get(fate.outcome, Tone.NEUTRAL)), None)
    yield HighlightedText(fate.message)
    if fate.advice:
        yield text_card("What to do", fate.advice, tone=Tone.ACCENT)
    for name, value in (("Thread", fate.thread.id), ("Codex’s account of it", fate.rollout_summary)):
        if value:
            yield vbox(Label(name, "section"), HighlightedText(value, mono=True), gap=2)


_COMMANDS = (
    Command("Check again", "G", lambda page: page.host.reload(), "Read Codex's settings and jobs again."),
    Command(
        "Open conversation",
        "O",
        lambda page: page.threads.open_thread(),
        "Read this thread.",
        lambda page: page.threads.has_rollout(),
        rank=lambda page: 1 if page.threads.has_rollout() else None,
    ),
    Command("Copy", "C", HealthPage.copy, "Copy this text, for a bug report.", lambda page: bool(page.text())),
    Command("Switch between checks and threads", "V", Tabs.next_tab, button=False),
)
HEALTH = PageSpec(
    "health", "Health", HealthPage, "Why Codex did not remember something, and what memory costs.", 60, _COMMANDS
)
