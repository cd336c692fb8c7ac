"""What there is only one of in a process: the QApplication, its theme, and the last resort for errors."""

from __future__ import annotations

import gc
import signal
import sys
from contextlib import suppress
from types import TracebackType

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from inspector.bundled import resource
from inspector.gui.frame.window import TITLE, MainWindow
from inspector.gui.kit import show_message
from inspector.gui.kit.theme import THEME_KEY, apply_theme
from inspector.gui.worker import Target, WorkerProcess
from inspector.model import InspectorError
from inspector.storage.crashlog import report_crash
from inspector.storage.folders import data_root
from inspector.storage.settings import Settings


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
