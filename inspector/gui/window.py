"""The main window: sidebar, title, search box, notices, the current page and the status line."""

from __future__ import annotations

import gc
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import TracebackType

from PySide6.QtCore import QPoint, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from inspector.bundled import resource
from inspector.gui.bars import Banner, Sidebar, StatusLine, ViewTabs
from inspector.gui.deck import OURS, Deck, SavedLayout, Sheet, find_pages, section_of
from inspector.gui.entries.fixes import remember
from inspector.gui.kit.dialogs import confirm, show_message
from inspector.gui.kit.host import Host
from inspector.gui.kit.jobs import flow
from inspector.gui.kit.labels import ElidedLabel, Label
from inspector.gui.kit.layout import boxed, hbox, vbox
from inspector.gui.kit.page import Commands
from inspector.gui.kit.theme import THEME_KEY, apply_theme, dress
from inspector.gui.menus import fill_homes, window_commands
from inspector.gui.pages.review_dialog import REVIEWING
from inspector.gui.pages.search import SEARCH, SearchBox
from inspector.gui.rows import Tone
from inspector.gui.session import Session
from inspector.gui.session_jobs import INDEX
from inspector.gui.worker import Step, Target, WorkerProcess
from inspector.model import InspectorError
from inspector.storage.crashlog import report_crash
from inspector.storage.folders import data_root
from inspector.storage.settings import Settings

TITLE = "Codex Memory Inspector"
_FIRST_SIZE = QSize(1280, 800)
_WRITE_WAIT_MS = 100


class MainWindow(QMainWindow):
    """`worker` is one that was started early for this target."""

    host: Host
    session: Session
    sheet: Sheet

    def __init__(self, target: Target, *, live: bool = True, worker: WorkerProcess | None = None) -> None:
        super().__init__()
        dress(self)
        specs, self.problems = find_pages()
        self.specs = {spec.name: spec for spec in specs}
        self.saved = SavedLayout(data_root(target.data))
        self._plugins = specs[len(OURS) :]
        self.sidebar, self.tabs = Sidebar([section_of(spec) for spec in self._plugins]), ViewTabs()
        self.search, self.banner = SearchBox(), Banner()
        self.status = StatusLine(self.banner.link)
        self._title, self._summary = Label(role="title", wrap=False), ElidedLabel(role="muted")
        self._live, self._erased = live, False
        self._trail: list[str] = []
        self.deck = Deck(self.saved, self._build_menus())
        titles = vbox(hbox(self._title, self.tabs, None, gap=18), self._summary, gap=2)
        content = vbox(hbox(titles, self.search, grow=titles, gap=16), self.banner, self.deck, grow=self.deck, gap=12)
        page = vbox(content, self.status, gap=4, grow=content, margins=(18, 14, 18, 2))
        self.setCentralWidget(boxed(hbox(self.sidebar, page, gap=0)))
        if not self.saved.restore_window(self):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - QSize(0, 40)))
        self.sidebar.picked.connect(self.go)
        self.tabs.picked.connect(lambda name: self.go(name, focus=not self.tabs.hasFocus()))
        self.sidebar.remember.clicked.connect(lambda: remember(self.host))
        self.sidebar.home.clicked.connect(self._offer_homes)
        self.search.asked.connect(self._search)
        self.search.descended.connect(lambda: self.sheet.take_focus())
        self.status.stop.clicked.connect(self._stop_work)
        self._open(target, worker)

    # Going places

    def go(self, name: str, target: object = None, *, focus: bool = True) -> None:
        spec = SEARCH if name == SEARCH.name else self.specs.get(name)
        if spec is None:
            self.host.tell(f"The {name} page is not available.", Tone.WARNING)
            return
        self._trail = [*(each for each in self._trail if each != name), name]
        if spec is SEARCH:
            self.session.update_search()
        self.sheet = self.deck.turn_to(spec, self.host)
        self._show_session()
        self._title.setText(section_of(spec).title)
        self.tabs.show_section(section_of(spec), name)
        self._summary.setText(spec.summary)
        self._actions_menu.clear()
        self._actions_menu.addActions(self.sheet.commands.actions)
        self._actions_menu.setEnabled(bool(self.sheet.commands.actions))
        if focus:
            self.sheet.take_focus()
            if spec is SEARCH and target:
                self.search.setText(str(target))
        if target is not None:
            self.sheet.page.reveal(target)

    def go_back(self) -> None:
        if len(self._trail) > 1:
            self._trail.pop()
            self.go(self._trail[-1])

    def start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()
        if self.search.text():
            self.search.ask()

    def _search(self, query: str) -> None:
        if query:
            self.go(SEARCH.name, query, focus=False)
            self.search.setFocus()
        elif self.sheet.spec is SEARCH:
            self.go_back()
            if self.search.isModified():  # the user deleted the words, to type others
                self.search.setFocus()
        elif not self.search.isModified():
            self.sheet.take_focus()

    # Homes

    def open_home(self, target: Target) -> None:
        if self._may_leave(lambda: self.open_home(target)):
            self._leave()
            self.deck.discard()
            self.host.deleteLater()
            self._open(target, None)

    def _open(self, target: Target, worker: WorkerProcess | None) -> None:
        self.host = Host(target, self)
        if worker:
            self.host.lane.adopt(worker)
        self.session = Session(self.host, self.problems, live=self._live)
        self.host.told.connect(self.status.tell)
        self.host.stepped.connect(self._show_step)
        self.host.navigated.connect(self.go)
        self.session.updated.connect(self._show_session)
        self.host.wrote.connect(lambda: self.session.update_search() if self.sheet.spec is SEARCH else None)
        self.host.changed.connect(self._check_plugins)
        self._not_set_up = {spec.name for spec in self._plugins if spec.is_set_up}
        self._trail.clear()
        self._show_step(None)
        self.go(next(iter(self.specs)))
        self.session.start()
        self._check_plugins()

    def _check_plugins(self) -> None:
        """One that is set up stays for as long as this home is open. If a plugin cannot say, its page tells why."""
        for spec in self._plugins:
            if spec.is_set_up and spec.name in self._not_set_up:
                note = partial(self._note_plugin, spec.name)
                self.host.run(spec.is_set_up, done=note, failed=note, key=f"set up {spec.name}", can_wait=True)

    def _note_plugin(self, name: str, answer: object) -> None:
        if answer:
            self._not_set_up.discard(name)
            self._show_session()

    def _show_session(self) -> None:
        about, urgent, demo = self.session.overview, self.session.audit.urgent, self.host.target.demo
        name = "Demo" if demo else about.path.name if about else "Home"
        self.setWindowTitle(f"{name} – {TITLE}" if about else TITLE)
        store = f"store {about.layout}" if about and len(about.layouts) > 1 else ""
        self.sidebar.show_home(name, store, f"{about.path}\n{about.notices[0]}" if about else "")
        self.sidebar.mark(section_of(self.sheet.spec).name, self._not_set_up)
        self.sidebar.buttons["review"].set_badge(f"{urgent:,}" if urgent else "")
        self.banner.show_notices(self.session.notices(), in_full=self.sheet.spec.name == "review")
        if about and not demo:
            self.saved.add_home(about.path)

    def _offer_homes(self) -> None:
        fill_homes(self._homes_menu, self)
        self._homes_menu.popup(self.sidebar.home.mapToGlobal(QPoint(0, -self._homes_menu.sizeHint().height() - 4)))

    def _show_step(self, step: Step | None) -> None:
        self.status.show_step(step, stoppable=any(map(self.host.is_running, (INDEX, REVIEWING))))

    def _stop_work(self) -> None:
        key, work = (REVIEWING, "The review") if self.host.is_running(REVIEWING) else (INDEX, "Indexing")
        self.host.cancel(key)
        self.host.tell(f"{work} has stopped. F5 resumes it where it left off.", Tone.NEUTRAL)

    def _build_menus(self) -> list[str]:
        """Returns the keys that the window takes for itself."""
        self._actions_menu, self._homes_menu = QMenu("&Actions", self), QMenu("Switch to", self)
        self._homes_menu.aboutToShow.connect(lambda: fill_homes(self._homes_menu, self))
        table = window_commands(list(self.specs.values()))
        for title, commands in table.items():
            if title == "Plugins":
                self.menuBar().addMenu(self._actions_menu)
            menu = self.menuBar().addMenu(f"&{title}")
            menu.addActions(Commands(self, commands).actions)
            menu.menuAction().setVisible(bool(commands))
            if title == "File":
                menu.insertMenu(menu.actions()[1], self._homes_menu)
        return [command.key for commands in table.values() for command in commands]

    # Closing

    def close_without_trace(self) -> None:
        """After all of our data was erased: nothing may be written again."""
        self._erased = True
        self.host.blockSignals(True)
        self._leave()
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_leave(self.close):
            event.ignore()
            return
        self._leave()
        if not self._erased:
            self.saved.save_panes(self.deck)
            self.saved.save(self)

    def _may_leave(self, again: Callable[[], object]) -> bool:
        """If not, `again` is called once the writes are finished, or the user has given up the fixes that wait."""
        if any(job.call.is_change for job in self.host.jobs):
            QTimer.singleShot(_WRITE_WAIT_MS, self, again)
        elif self.host.waiting and not self._erased:
            self._give_up_fixes(again)
        else:
            return True
        return False

    @flow
    async def _give_up_fixes(self, then: Callable[[], object]) -> None:
        text = "Codex is still busy, so it has not been applied. If you leave now, it will not be."
        await confirm(self, "A fix is still waiting", text, "Leave anyway", grave=True)
        for fix in list(self.host.waiting):
            fix.reject()
        then()

    def _leave(self) -> None:
        self.session.close()
        self.host.close()


def show_window(target: Target, worker: WorkerProcess) -> int:
    existing = QApplication.instance()
    app = existing if isinstance(existing, QApplication) else QApplication(["codex-inspector"])
    app.setApplicationName(TITLE)
    app.setDesktopFileName("codex-inspector")
    app.setWindowIcon(QIcon(str(resource("icons", "app.svg"))))

    def follow_theme() -> None:
        theme = "system"
        with suppress(InspectorError):  # the audit reports unreadable settings
            theme = str(Settings(data_root(target.data)).get(THEME_KEY))
        apply_theme(app, theme)

    follow_theme()
    app.styleHints().colorSchemeChanged.connect(lambda _: follow_theme())
    window = MainWindow(target, worker=worker)
    sys.excepthook = ErrorReporter(window)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # an idle event loop never runs Python's own handler
    window.show()
    gc.freeze()  # or a full collection walks all of PySide, and the window stutters
    gc.enable()
    try:
        return app.exec()
    finally:
        window.session.close()


class ErrorReporter:
    """Logs an unexpected error and says so, once for each place: an error in painting would otherwise never end."""

    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self._seen: set[tuple[object, int]] = set()

    def __call__(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        while trace and trace.tb_next:
            trace = trace.tb_next
        place = (trace.tb_frame.f_code, trace.tb_lineno) if trace else (kind, 0)
        if isinstance(error, InspectorError):
            self._window.host.show_error(error)
        elif place not in self._seen:
            self._seen.add(place)
            show_message(self._window, "Something went wrong", report_crash(error, self._window.host.data_root))
