"""The list of decisions, the chosen one, and the guard."""

from __future__ import annotations

from typing import Any

from inspector.gui.jobs import decisions as jobs
from inspector.gui.jobs.fixes import plan_again
from inspector.gui.kit import (
    Badge,
    Column,
    Host,
    Label,
    Page,
    Panel,
    Panes,
    Row,
    RowList,
    StateView,
    Tone,
    boxed,
    confirm,
    day,
    dotted,
    hbox,
    one_line,
    vbox,
)
from inspector.gui.pages.decisions.detail import TONES, describe
from inspector.model.decision import done
from inspector.model.plan import PURGE_WARNING, GuardStatus, Standing, State
from inspector.model.usage import Counted, FixEffect

_OTHERS = "Marks and other changes"
_GROUPS = ("Came back", "Pending", "Holding", _OTHERS, "Undone")
_GUARD_OFFER = "It can tell the model to disregard a demoted claim that has come back. Press G to install it."


class DecisionsPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._rows, self._detail = RowList("Decisions"), Column()
        self._state = StateView(
            Panes("decisions", (Panel("Decisions", self._rows), 2), (Panel("The decision", self._detail), 3))
        )
        self._guard: GuardStatus | None = None
        self._guard_badge, self._guard_text = Badge(), Label(role="muted")
        self._guard_line = boxed(hbox(self._guard_badge, self._guard_text, grow=self._guard_text))
        self._shown: Standing | None = None
        self._wanted: str | None = None
        self.setLayout(vbox(self._state, self._guard_line, grow=self._state))
        self._guard_line.hide()
        self.setFocusProxy(self._rows)
        self._rows.chosen.connect(self._show_row)

    def refresh(self) -> None:
        self.host.run(jobs.overview, done=self._show_all, failed=self._state.show_error, key="decisions")

    def reveal(self, target: Any) -> None:
        """`target` is a decision's id."""
        self._wanted = None if self._rows.select(target) else target

    def can_purge(self) -> bool:
        return self._shown is not None and not self._shown.decision.detail.get("purged")

    def can_undo(self) -> bool:
        return self._shown is not None and self.can_purge() and self._shown.state is not State.UNDONE

    def came_back(self) -> bool:
        return self._shown is not None and self._shown.state is State.CAME_BACK

    def has_guard(self) -> bool:
        return self._guard is not None

    def undo(self) -> None:
        if self._shown:
            self.host.preview(jobs.plan_undo, self._shown.decision.id)

    def apply_again(self) -> None:
        if self._shown:
            self.host.preview(plan_again, self._shown.decision.id)

    def purge(self) -> None:
        if self._shown:
            decision = self._shown.decision
            message = f"{one_line(decision.text, 300)}\n\n{PURGE_WARNING}"
            confirm(self, "Purge this for good?", message, "Purge", lambda: self._purge(decision.id), grave=True)

    def switch_guard(self) -> None:
        if self._guard:
            self.host.preview(jobs.plan_guard, not self._guard.installed)

    def _purge(self, decision_id: str) -> None:
        self.host.write(jobs.purge, decision_id, done=self._purged)

    def _purged(self, _: None) -> None:
        self.host.tell("Purged.")

    def _show_all(self, overview: tuple[list[Standing], GuardStatus | None]) -> None:
        standings, self._guard = overview
        self._show_guard()
        self._rows.set_rows(_grouped(standings))
        if self._wanted:
            self._rows.select(self._wanted)
            self._wanted = None
        if standings:
            self._state.show_content()
        else:
            advice = "Demote, reword, restrict or move a memory, and this page tells you whether the fix held."
            offer = ("Go to Review", lambda: self.host.go_to_page("review"))
            self._state.show_empty("No decisions yet", advice, offer, icon="decisions")
        self._show_row(self._rows.current(), again=True)

    def _show_guard(self) -> None:
        self._guard_line.setVisible(self._guard is not None)
        if guard := self._guard:
            self._guard_badge.setText(
                "Guard on" if guard.trusted else "Guard waiting" if guard.installed else "Guard off"
            )
            self._guard_badge.set_tone(
                Tone.GOOD if guard.trusted else Tone.WARNING if guard.installed else Tone.NEUTRAL
            )
            self._guard_text.setText(guard.message if guard.installed else f"{guard.message} {_GUARD_OFFER}")

    def _show_row(self, row: Row | None, *, again: bool = False) -> None:
        standing = row.data if row else None
        if standing != self._shown:
            self._shown, again = standing, True
            self._detail.fill(*(describe(self.host, standing, None) if standing else ()))
        if again and standing and standing.decision.detail.get("claims") and not standing.decision.undone:
            self.host.run(jobs.effect, standing.decision, done=self._show_effect, key="decision effect")
        self.commands_changed.emit()

    def _show_effect(self, effect: tuple[FixEffect, Counted]) -> None:
        if self._shown and self._shown.decision.id == effect[0].decision:
            self._detail.fill(*describe(self.host, self._shown, effect), keep_scroll=True)


def _grouped(standings: list[Standing]) -> list[Row]:
    """What needs the user comes first, and within a group the newest."""
    groups: dict[str, list[Row]] = {title: [] for title in _GROUPS}
    for each in reversed(standings):
        decision = each.decision
        about = dotted(done(decision).capitalize(), day(decision.time))
        title = each.label.capitalize() if each.is_fix or decision.undone else _OTHERS
        tone = TONES[each.state] if each.is_fix else Tone.NEUTRAL
        groups[title].append(Row(decision.id, one_line(decision.text), about, tone=tone, data=each))
    shown = [(title, rows) for title, rows in groups.items() if rows]
    return [
        Row(title, title, badge=str(len(rows)), children=tuple(rows), folded=title == "Undone" and len(shown) > 1)
        for title, rows in shown
    ]
