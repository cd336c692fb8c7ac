"""Opens the window."""

from __future__ import annotations

import gc
from multiprocessing import freeze_support
from pathlib import Path

from inspector.gui.session_jobs import audit_state
from inspector.gui.worker import Call, Target, WorkerProcess


def run(home: Path | None, data: Path | None, store: str | None, demo: bool) -> int:
    """Show the window until it is closed, and return the exit code."""
    freeze_support()
    target = Target(home, data, store, demo)
    worker = WorkerProcess(target, first=Call(audit_state))  # it audits while Qt is being imported
    gc.disable()  # until the window is up: all that is made before then stays
    from inspector.gui.window import show_window

    return show_window(target, worker)
