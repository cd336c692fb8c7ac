"""The Lessons tab: what the curated files hold, with anything that had no promotion first."""

from __future__ import annotations

from inspector.gui.kit import Card, Column, HighlightedText, Host, Label, Panel, Panes, Row, Tone, dotted, one_line
from inspector.plugins.curated.lessons import Reviewed
from inspector.plugins.curated.page.board import Board, labelled
from inspector.plugins.curated.page.jobs import RootView
from inspector.plugins.curated.requests import Order, plan_order


class LessonsBoard(Board):
    def __init__(self, host: Host) -> None:
        super().__init__(host, "Lessons")
        self._detail = Column()
        self.arrange(Panes("curated-lessons", (Panel("Lessons", self.rows), 2), (Panel("The lesson", self._detail), 3)))

    @property
    def chosen(self) -> tuple[RootView, Reviewed] | None:
        row = self.rows.current()
        return row.data if row else None

    def show_roots(self, views: list[RootView]) -> None:
        groups = [(view, _rows(view)) for view in views if view.lessons]
        self.rows.set_rows([Row(view.place, view.name, badge=str(len(rows)), children=rows) for view, rows in groups])
        if groups:
            self.state.show_content()
        else:
            self.state.show_empty("No lessons yet", "Promote a candidate from the inbox.", icon="curated")

    def show_row(self, row: Row | None) -> None:
        if self.chosen is None:
            self._detail.fill(Label("Select a lesson to see how it got here.", "muted"))
            return
        found = self.chosen[1]
        record = found.lesson.record
        advice = Label("Codex trusts this file. P accepts the lesson, and D moves it to the archive.")
        alarm = (
            [Card(Label(found.warning, "section", Tone.WARNING), advice, tone=Tone.WARNING)] if found.warning else []
        )
        told = [
            (key.capitalize(), found.secrets.mask(record.get(key)))
            for key in ("evidence", "source", "promoted")
            if record
        ]
        self._detail.fill(
            HighlightedText(found.text, scale=1.15),
            *alarm,
            *(item for label, text in told for item in labelled(label, text)),
            *labelled("File", f"{found.lesson.path}, line {found.lesson.line}"),
        )

    def act(self, action: str) -> None:
        if self.chosen:
            view, found = self.chosen
            self.host.preview(plan_order, Order(action, view.place, found.lesson.entry_id), applied=self.rows.advance)


def _rows(view: RootView) -> tuple[Row, ...]:
    distinct = {each.lesson.entry_id: each for each in view.lessons}
    return tuple(
        Row(
            key,
            one_line(each.text),
            dotted(each.warning.rstrip("."), each.lesson.path.name),
            tone=Tone.WARNING if each.warning else Tone.GOOD,
            data=(view, each),
        )
        for key, each in sorted(distinct.items(), key=lambda item: not item[1].warning)
    )
