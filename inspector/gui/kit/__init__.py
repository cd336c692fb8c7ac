"""Everything that a page needs. Import it all from here.

A page is a PageSpec, such as the one that a plugin's `page` returns:

    def tips(workspace: Workspace) -> list[Row[str]]:  # a job: it runs in the worker process
        return [Row(each.id, each.text, data=each.text) for each in workspace.entries() if each.kind is Kind.TIP]

    class TipsPage(Page):
        def __init__(self, host: Host) -> None:
            super().__init__(host)
            self.tips = Browser[str]("tips", ("Tips", "The tip"), lambda text: [HighlightedText(text)], (1, 2))
            self.setLayout(vbox(self.tips))
            self.setFocusProxy(self.tips)

        def refresh(self) -> None:  # on first sight, and whenever anything has changed
            self.host.run(tips, done=self.show_tips, failed=self.tips.show_error, key="tips")

        def show_tips(self, rows: list[Row[str]]) -> None:
            self.tips.show_rows(rows)
            if not rows:
                self.tips.show_empty("No tips yet", "Codex writes them after a few tasks.")

        def open_tip(self) -> None:
            self.host.go_to_entry(self.tips.rows.selected()[0].key)

    OPEN = Command("Open in Memory", "O", TipsPage.open_tip, enabled=lambda page: bool(page.tips.rows.selected()))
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

`Tabs` shows several pages as one. A test drives the real window and worker, with the fixture of `tests.gui.driver`:

    def test_a_tip_opens_in_memory(open_window, home):
        home.summary(tips=["Run the linter first."])
        ui = open_window(home.path, page="tips")
        assert ui.shows("Run the linter first.")
        ui.press("O")
        assert ui.page_name == "memory"
"""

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
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import Job, flow
from inspector.gui.kit.labels import Badge, Button, ElidedLabel, Label, Link, Picker, tooltip
from inspector.gui.kit.layout import Card, Column, Flow, Item, Panel, Panes, StateView, boxed, hbox, vbox
from inspector.gui.kit.lists import Reader, RowList
from inspector.gui.kit.page import ActionBar, Browser, Command, Commands, EntryCommand, Page, PageSpec, Selection, Tabs
from inspector.gui.kit.text import DiffView, HighlightedText, QuoteCard, mark_format
from inspector.gui.kit.theme import Icon, colors, mono_font
from inspector.gui.rows import Row, Tone
from inspector.gui.worker import Mode, facade, report_progress
from inspector.model.wording import who
from inspector.text.wording import count, day, dotted, one_line

__all__ = [
    "ActionBar", "Badge", "Browser", "Button", "Card", "ChoiceDialog", "Column", "Command", "Commands", "Dialog",
    "DiffView", "ElidedLabel", "EntryCommand", "Flow", "HighlightedText", "Host", "Icon", "Item", "Job", "Label",
    "Link", "Mode", "Page", "PageSpec", "Panel", "Panes", "Picker", "QuoteCard", "Reader", "Row", "RowList",
    "Selection", "StateView", "Tabs", "TextDialog", "Tone", "ask_file", "ask_folder", "ask_text", "boxed", "colors",
    "confirm", "count", "day", "dotted", "facade", "flow", "hbox", "mark_format", "mono_font", "one_line",
    "report_progress", "show_message", "tooltip", "vbox", "who",
]  # fmt: skip
