"""Everything that a page needs. Import it all from here.

A page is a module or package in gui/pages/ that defines `PAGE`, or the PageSpec that a plugin's `page` returns:

    def tips(workspace: Workspace) -> list[Row]:  # a job: it runs in the worker process
        return [Row(entry.id, entry.text, entry.file) for entry in workspace.entries() if entry.kind is Kind.TIP]

    class TipsPage(Page):
        def __init__(self, host: Host) -> None:
            super().__init__(host)
            self.rows, self.detail = RowList("Tips"), Column()
            self.state = StateView(Panes("tips", (Panel("Tips", self.rows), 1), (Panel("The tip", self.detail), 2)))
            self.setLayout(vbox(self.state))
            self.setFocusProxy(self.rows)
            self.rows.chosen.connect(self.show_tip)

        def refresh(self) -> None:  # on first sight, and whenever anything has changed
            self.host.run(tips, done=self.show_tips, failed=self.state.show_error, key="tips")

        def show_tips(self, rows: list[Row]) -> None:
            self.rows.set_rows(rows)
            if rows:
                self.state.show_content()
            else:
                self.state.show_empty("No tips yet", "Codex writes them after a few tasks.")

        def show_tip(self, row: Row | None) -> None:
            self.detail.fill(HighlightedText(row.title if row else ""))
            self.commands_changed.emit()

        def open_tip(self) -> None:
            self.host.go_to_entry(self.rows.selected()[0].key)

    OPEN = Command("Open in Memory", "O", TipsPage.open_tip, enabled=lambda page: bool(page.rows.selected()))
    PAGE = PageSpec("tips", "Tips", TipsPage, "What Codex has learnt to do.", commands=(OPEN,))

The window supplies the title, the margins, and a button, menu item and key for each command. An `EntryCommand` in the
spec appears on the entries of Review and Memory. Write no style sheet or colour: use roles, `Tone`, and `colors()`.

All work goes through `host.run`, whose `mode` says whether it reads or changes. A method of the workspace needs no job
of its own: name it through `facade`. To change files, pass a job that returns a Plan to `host.preview`. Several steps
read from top to bottom in a `flow`:

    @flow
    async def purge(host: Host, decision_id: str) -> None:
        await confirm(host.window, "Purge this?", "It cannot be undone.", "Purge", grave=True)
        await host.run(facade.fixes.purge, decision_id, mode=Mode.WRITE)
        host.tell("Purged.")

A test drives the real window and the real worker. Outside tests/gui/, import the fixture from `tests.gui.driver`:

    def test_a_tip_opens_in_memory(open_window, home):
        home.summary(tips=["Run the linter first."])
        ui = open_window(home.path, page="tips")
        assert ui.shows("Run the linter first.")
        ui.press("O")
        assert ui.page_name == "memory"
"""

from inspector.gui.kit.commands import ActionBar, Commands
from inspector.gui.kit.dialogs import (
    ChoiceDialog,
    Dialog,
    TextDialog,
    ask_file,
    ask_folder,
    ask_text,
    confirm,
    show_message,
)
from inspector.gui.kit.diff import DiffView
from inspector.gui.kit.host import Host
from inspector.gui.kit.icons import Icon
from inspector.gui.kit.jobs import Job, flow
from inspector.gui.kit.labels import Badge, Button, ElidedLabel, Label, Link, tooltip
from inspector.gui.kit.layout import Card, Column, Flow, Item, Panel, Panes, boxed, hbox, vbox
from inspector.gui.kit.page import Command, EntryCommand, Page, PageSpec, Selection
from inspector.gui.kit.picker import Picker
from inspector.gui.kit.reader import Reader
from inspector.gui.kit.row_list import RowList
from inspector.gui.kit.states import StateView
from inspector.gui.kit.text import HighlightedText, QuoteCard, mark_format
from inspector.gui.kit.theme import colors, mono_font
from inspector.gui.rows import Row, Tone
from inspector.gui.worker import Mode, facade, report_progress
from inspector.text.wording import count, day, dotted, one_line, who

__all__ = [
    "ActionBar",
    "Badge",
    "Button",
    "Card",
    "ChoiceDialog",
    "Column",
    "Command",
    "Commands",
    "Dialog",
    "DiffView",
    "ElidedLabel",
    "EntryCommand",
    "Flow",
    "HighlightedText",
    "Host",
    "Icon",
    "Item",
    "Job",
    "Label",
    "Link",
    "Mode",
    "Page",
    "PageSpec",
    "Panel",
    "Panes",
    "Picker",
    "QuoteCard",
    "Reader",
    "Row",
    "RowList",
    "Selection",
    "StateView",
    "TextDialog",
    "Tone",
    "ask_file",
    "ask_folder",
    "ask_text",
    "boxed",
    "colors",
    "confirm",
    "count",
    "day",
    "dotted",
    "facade",
    "flow",
    "hbox",
    "mark_format",
    "mono_font",
    "one_line",
    "report_progress",
    "show_message",
    "tooltip",
    "vbox",
    "who",
]  # fmt: skip
