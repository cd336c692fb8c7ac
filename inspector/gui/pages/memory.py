"""Memory: what Codex is sent, then all else that it has stored, as a tree and as text."""

from __future__ import annotations

from inspector.gui.entries.page import ENTRY_COMMANDS, EntryPage
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import flow
from inspector.gui.kit.labels import Button, Picker
from inspector.gui.kit.layout import Column, Panel, Panes, StateView, boxed, hbox, vbox
from inspector.gui.kit.lists import Reader, RowList
from inspector.gui.kit.page import PageSpec
from inspector.gui.pages.memory_jobs import STATES, Filter, Part, Tree, memory_part, memory_tree, part_with
from inspector.gui.rows import Row, Tone


class MemoryPage(EntryPage):
    def __init__(self, host: Host) -> None:
        detail, self._reader = Column(), Reader("Entries", multiple=True)
        super().__init__(host, self._reader, detail, detail)
        self.tree = RowList("What Codex has stored", subtitles=False)
        self._pickers = (
            Picker("Project", {"": "Any project"}),
            Picker("Kind", {"": "Any kind"}),
            Picker("Flag", {"": "Any flag", **STATES}),
        )
        self._clear = Button("Clear filters", self._clear_filters, "link")
        self._clear.hide()
        self._part = ""
        self._revealing = False
        self._text_panel = Panel("Text", self._reader)
        self._state = StateView(
            Panes("memory", (Panel("", self.tree), 26), (self._text_panel, 42), (Panel("This memory", detail), 32))
        )
        self.setLayout(vbox(boxed(hbox(*self._pickers, self._clear, None)), self._state, grow=self._state))
        for picker in self._pickers:
            picker.activated.connect(self.refresh)
        self.tree.chosen.connect(self._open_part)
        self.tree.opened.connect(lambda _: self._reader.setFocus())

    def refresh(self) -> None:
        self._clear.setVisible(any(self._filter()))
        self.host.run(memory_tree, self._filter(), done=self._show_tree, failed=self._state.show_error, key="tree")

    @flow
    async def reveal(self, target: str) -> None:
        if any(self._filter()):
            self._clear_filters()
        self._revealing = True
        part, entry_id = await self.host.run(part_with, target, failed=self._miss, key="part")
        self.tree.select(part.key)
        self._revealing = False
        self._show_part(part)
        self._state.show_content()
        self._reader.show_row(entry_id)

    def _filter(self) -> Filter:
        return Filter(*(picker.value() for picker in self._pickers))

    def _clear_filters(self) -> None:
        for picker in self._pickers:
            picker.set_value("")
        self.refresh()

    def _show_tree(self, tree: Tree) -> None:
        self._pickers[0].set_choices({"": "Any project", **tree.projects})
        self._pickers[1].set_choices({"": "Any kind", **{kind: kind.capitalize() for kind in tree.kinds}})
        self.tree.set_rows(tree.rows)
        if not tree.entries:
            offer = "Open Health", lambda: self.host.go_to_page("health")
            self._state.show_empty("No memories yet", "Health says why Codex has written none.", offer, icon="memory")
        elif not tree.rows:
            self._state.show_empty(
                "No memory fits these filters", "", ("Clear filters", self._clear_filters), icon="search"
            )
        else:
            self._state.show_content()

    def _open_part(self, row: Row | None) -> None:
        while row and row.children:
            row = row.children[0]
        if not self._revealing:
            self.host.run(memory_part, row.key if row else "", self._filter(), done=self._show_part, key="part")

    def _show_part(self, part: Part) -> None:
        self._text_panel.title.setText(part.title)
        self._reader.set_rows(part.rows, fresh=part.key != self._part)
        self._part = part.key

    def _miss(self, error: Exception) -> None:
        self._revealing = False
        self.host.tell("That memory is no longer there.", Tone.WARNING)
        self._open_part(self.tree.current())


MEMORY = PageSpec("memory", "Memory", MemoryPage, "What Codex is sent, and what it can look up.", 20, ENTRY_COMMANDS)
