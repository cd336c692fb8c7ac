"""The one search box, and the page of results that it opens."""

from __future__ import annotations

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit

from inspector.gui.entries.page import ENTRY_COMMANDS, EntryPage
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import debounced, flow
from inspector.gui.kit.labels import Label, Link
from inspector.gui.kit.layout import Column, Item, Panel, Panes, StateView, vbox
from inspector.gui.kit.lists import RowList
from inspector.gui.kit.page import PageSpec
from inspector.gui.kit.text import HighlightedText
from inspector.gui.kit.theme import colors, paint_icon
from inspector.gui.pages.memory_jobs import SENT, WITHHELD, search
from inspector.gui.rows import Row, Tone
from inspector.gui.session_jobs import INDEX
from inspector.model import SUMMARY_FILE, Hit
from inspector.model.wording import who
from inspector.projects.rules import is_rule_file
from inspector.text.paths import project_name
from inspector.text.wording import day, dotted, one_line

_TYPING_MS = 180
_LIMIT = 100
_BEFORE_MATCH = 26
_ELSEWHERE, _SAID = "Elsewhere in memory", "In conversations"
_GROUPS = (SENT, WITHHELD, _ELSEWHERE, _SAID)


class SearchBox(QLineEdit):
    asked = Signal(str)  # empty when the box is cleared
    descended = Signal()  # the user wants to go on to the results

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Search memory and conversations")
        self.setPlaceholderText("Search memory and conversations")
        self.setTextMargins(22, 0, 0, 0)
        self.setMaxLength(500)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(self.placeholderText()) + 76)
        self._pause = debounced(self, _TYPING_MS, self.ask)
        self.textEdited.connect(lambda _: self._pause.start())

    def ask(self) -> None:
        self._pause.stop()
        self.asked.emit(self.text().strip())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
            self.setModified(False)
            self.ask()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self.ask()
            self.descended.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            paint_icon(painter, "search", QRect(10, (self.height() - 16) // 2, 16, 16), colors().muted)


class SearchPage(EntryPage):
    def __init__(self, host: Host) -> None:
        detail = Column()
        super().__init__(host, RowList[Hit]("Results"), detail, detail)
        self._query = self._shown = ""
        self._state = StateView(Panes("search", (Panel("", self.rows), 55), (Panel("This result", detail), 45)))
        self._state.show_loading("Searching…")
        self.setLayout(vbox(self._state))
        self.rows.opened.connect(lambda row: self._open(row.data))

    def selected_ids(self) -> list[str]:
        return [row.data.entry for row in self.rows.selected() if row.data and row.data.entry]

    def describe(self) -> list[Item]:
        if (hit := self.rows.value()) is None:
            return [Label("Select a result to read it here.", "muted")]
        link = Link("Open the conversation here", lambda: self._open(hit))
        return [Label(_about(hit), "section"), HighlightedText(hit.snippet, hit.spans, Tone.ACCENT), link]

    def _open(self, hit: Hit) -> None:
        if hit.entry:
            self.host.go_to_entry(hit.entry)
        elif hit.thread_id:
            self.host.go_to_turn(hit.thread_id, hit.turn)

    def reveal(self, target: str) -> None:
        self._query = target
        self.refresh()

    @flow
    async def refresh(self) -> None:
        if not self._query:
            return
        found = await self.host.run(search, self._query, _LIMIT, failed=self._state.show_error, key="search")
        fresh, self._shown, better = self._query != self._shown, self._query, found.suggestion
        groups = {title: tuple(_row(hit) for hit in found.hits if _group(hit) == title) for title in _GROUPS}
        best = "best " if len(found.hits) == _LIMIT else ""
        rows = [Row(title, title, badge=f"{best}{len(each)}", children=each) for title, each in groups.items() if each]
        self.rows.set_rows(rows, fresh=fresh)
        if found.hits:
            self._state.show_content()
            self.commands_changed.emit()
            return
        advice = "Try fewer words, or the start of a word."
        if self.host.is_running(INDEX):
            advice = "Indexing is still under way. This page is brought up to date when it has finished."
        offer = (f"Search for “{better}”", lambda: self.host.go_to_page(SEARCH.name, better)) if better else None
        self._state.show_empty(f"Nothing found for “{one_line(self._query, 60)}”", advice, offer, icon="search")


def _group(hit: Hit) -> str:
    if hit.file is None:
        return _SAID
    return SENT if hit.file == SUMMARY_FILE else WITHHELD if is_rule_file(hit.file) else _ELSEWHERE


def _about(hit: Hit) -> str:
    place = who(hit.speaker) if hit.speaker else hit.file if _group(hit) == _ELSEWHERE else ""
    return dotted(place, project_name(hit.project or ""), day(hit.time))


def _row(hit: Hit) -> Row[Hit]:
    match = hit.spans[0][0] if hit.spans else 0
    cut = max(match - _BEFORE_MATCH, 0)
    cut = max(cut, hit.snippet.find(" ", cut, match) + 1) if cut else 0
    lead = "…" if cut else ""
    spans = tuple((start - cut + len(lead), end - cut + len(lead)) for start, end in hit.spans)
    key, icon = (hit.entry, "memory") if hit.entry else (f"{hit.thread_id} {hit.turn}", "conversations")
    return Row(key, lead + hit.snippet[cut:], _about(hit), icon=icon, spans=spans, data=hit)


SEARCH = PageSpec(
    "search", "Search", SearchPage, 'Also try "a phrase", a prefix* or project:name.', commands=ENTRY_COMMANDS
)
