"""The Registry tab: each root, and its curator."""

from __future__ import annotations

from functools import partial

from inspector.gui.kit import (
    Button,
    Card,
    ChoiceDialog,
    Column,
    Flow,
    HighlightedText,
    Host,
    Label,
    Panel,
    Panes,
    Row,
    Tone,
    ask_folder,
    dotted,
    show_message,
)
from inspector.plugins.curated.page import jobs
from inspector.plugins.curated.page.board import Board, labelled
from inspector.plugins.curated.page.jobs import RootView
from inspector.plugins.curated.requests import plan_status, plan_targets
from inspector.plugins.curated.rounds import Step
from inspector.plugins.curated.setup import plan_init


def add_project(host: Host) -> None:
    ask_folder(host.window, "Choose a project's folder", lambda folder: host.preview(plan_init, str(folder)))


class RegistryBoard(Board):
    def __init__(self, host: Host) -> None:
        super().__init__(host, "Roots")
        self._detail = Column()
        self._names: list[str] = []
        roots = Panel("Roots", self.rows, Button("Add a project…", partial(add_project, host), "link"))
        self.arrange(Panes("curated-registry", (roots, 2), (Panel("The root", self._detail), 3)))

    @property
    def chosen(self) -> RootView | None:
        row = self.rows.current()
        return row.data if row else None

    @property
    def is_active(self) -> bool:
        return self.chosen is not None and self.chosen.listing.status == "active"

    def show_roots(self, views: list[RootView]) -> None:
        self._names = [view.name for view in views]
        self.rows.set_rows(list(map(_row, views)))
        self.state.show_content()

    def show_row(self, row: Row | None) -> None:
        if self.chosen is None:
            self._detail.fill()
            return
        listing = self.chosen.listing
        title = Label(f"This project is {listing.state}", "section", Tone.WARNING) if listing.remark else None
        run = Button("Run now…", self.run)
        run.setEnabled(self.is_active)
        switch = Button("Pause…" if self.is_active else "Resume…", self.switch)
        self._detail.fill(
            Label(listing.project, "heading"),
            *([Card(title, HighlightedText(listing.remark), tone=Tone.WARNING)] if title else []),
            Flow(switch, Button("Dry run", self.try_out), run, Button("Forwarding…", self.choose_target)),
            *labelled("Curator", dotted(listing.status, listing.cadence, listing.curator)),
            *labelled("Last run", listing.last_run),
            *labelled("May forward to", ", ".join(listing.targets) or "No other root"),
            *labelled("Root", listing.root),
            *labelled("Inbox", listing.inbox),
        )

    def switch(self) -> None:
        if self.chosen:
            self.host.preview(plan_status, self.chosen.place, not self.is_active)

    def run(self) -> None:
        if self.chosen:
            self.host.preview(jobs.plan_run, self.chosen.place)

    def try_out(self) -> None:
        if self.chosen:
            self.host.run(jobs.dry_run, self.chosen.place, done=self._show_steps, failed=self.host.show_error)

    def choose_target(self) -> None:
        if (view := self.chosen) is None:
            return
        allowed = view.listing.targets
        names = dict.fromkeys(name for name in (*allowed, *self._names) if name != view.name)
        rows = [Row(name, name, badge="allowed" if name in allowed else "") for name in names]

        def flip(name: str) -> None:
            self.host.preview(plan_targets, view.place, [name], name not in allowed)

        advice = f"Choose a root to allow {view.name} to forward to it, or to stop that."
        ChoiceDialog(self, "Forwarding", advice, rows, flip).open()

    def _show_steps(self, steps: list[Step]) -> None:
        told = "\n\n".join(f"{step.action.capitalize()} “{step.title}”. {step.why}" for step in steps)
        show_message(self, "What the curator would do", told or "Nothing: no new candidate waits.")


def _row(view: RootView) -> Row:
    listing = view.listing
    subtitle = dotted(listing.status, f"{listing.waiting:,} waiting")
    badge, tone = (listing.state, Tone.WARNING) if listing.remark else ("", None)
    return Row(view.place, view.name, subtitle, badge, tone, "" if tone else "folder", data=view)
