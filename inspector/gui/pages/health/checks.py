"""The checks, problems first, each with what to do."""

from __future__ import annotations

from PySide6.QtCore import Signal

from inspector.gui.jobs import health as jobs
from inspector.gui.kit import (
    Badge,
    Card,
    Column,
    HighlightedText,
    Host,
    Item,
    Label,
    Link,
    Panel,
    Panes,
    Row,
    RowList,
    StateView,
    Tone,
    hbox,
)
from inspector.model.health import Check, Outcome, State, headline

_TONES = {State.PROBLEM: Tone.DANGER, State.WAITING: Tone.WARNING, State.OK: Tone.GOOD, State.SKIPPED: Tone.NEUTRAL}
_WORDS = {State.PROBLEM: "Problem", State.WAITING: "Waiting", State.OK: "Fine", State.SKIPPED: "Not checked"}


def what_to_do(advice: str) -> Card:
    return Card(Label("What to do", "section"), HighlightedText(advice), tone=Tone.ACCENT)


class ChecksView(StateView):
    threads_wanted = Signal(str)

    def __init__(self, host: Host) -> None:
        rows, detail = RowList("Checks"), Column()
        listing = Panel("Checks", rows)
        super().__init__(Panes("health-checks", (listing, 4), (Panel("The check", detail), 5)))
        self.host, self.rows, self._detail, self._listing = host, rows, detail, listing
        detail.setAccessibleName("The check")
        self.setFocusProxy(rows)
        rows.chosen.connect(self._show_check)

    def refresh(self) -> None:
        self.host.run(jobs.checks, done=self._show, failed=self.show_error, key="health-checks")

    def _show(self, checks: list[Check]) -> None:
        self._listing.title.setText(headline(checks))
        self.rows.set_rows(
            [
                Row(each.name, each.title, each.message, _WORDS[each.state], _TONES[each.state], data=each)
                for each in checks
            ]
        )
        self.show_content()

    def _show_check(self, row: Row | None) -> None:
        if row is None:
            self._detail.fill()
            return
        check: Check = row.data
        title = Label(check.title, "heading")
        items: list[Item] = [hbox(title, Badge(_WORDS[check.state], _TONES[check.state]), grow=title)]
        items += [HighlightedText(check.message), *(Card(HighlightedText(detail)) for detail in check.details)]
        if check.advice:
            items.append(what_to_do(check.advice))
        if check.name == "extractions" and not check.ok:
            items.append(Link("Show the threads that failed", lambda: self.threads_wanted.emit(Outcome.FAILED.value)))
        elif check.name in ("summary", "summary-size"):
            items.append(Link("See what Codex sees", lambda: self.host.go_to_page("sees")))
        self._detail.fill(*items)
