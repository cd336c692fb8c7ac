"""The main window: sidebar, title, search box, notices, the current page and the status line."""

from __future__ import annotations

from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow

from inspector.gui.frame.catalogue import find_pages
from inspector.gui.frame.deck import Deck, Sheet
from inspector.gui.frame.layout import SavedLayout
from inspector.gui.frame.sidebar import Sidebar
from inspector.gui.frame.status import Banner, StatusLine
from inspector.gui.kit import ElidedLabel, Host, Label, boxed, hbox, vbox
from inspector.gui.worker.messages import Target
from inspector.ledger.folders import data_root


class MainWindow(QMainWindow):
    def __init__(self, target: Target, *, live: bool = True) -> None:
        super().__init__()
        self.setWindowTitle("Codex Memory Inspector")
        specs, self.problems = find_pages()
        self.specs = {spec.name: spec for spec in specs}
        self.saved = SavedLayout(data_root(target.data))
        self.sidebar, self.banner, self.status = Sidebar(specs), Banner(), StatusLine()
        self.deck = Deck(self.saved, ())
        self._title, self._summary = Label(role="title", wrap=False), ElidedLabel(role="muted")
        content = vbox(vbox(self._title, self._summary, gap=2), self.banner, self.deck, self.status, grow=self.deck)
        content.setContentsMargins(18, 14, 18, 4)
        self.setCentralWidget(boxed(hbox(self.sidebar, content, gap=0)))
        self.resize(1280, 800)
        self.host = Host(target, self)
        self.host.told.connect(self.status.tell)
        self.host.stepped.connect(self.status.show_step)
        self.host.navigated.connect(self.go)
        self.sidebar.picked.connect(self.go)

    def go(self, name: str, target: object = None) -> None:
        self.sheet: Sheet = self.deck.turn_to(self.specs[name], self.host)
        self.sidebar.mark(name)
        self._title.setText(self.sheet.spec.title)
        self._summary.setText(self.sheet.spec.summary)
        self.sheet.page.setFocus()
        if target is not None:
            self.sheet.page.reveal(target)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.host.close()
