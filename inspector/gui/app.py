"""Opens the window."""

from __future__ import annotations

from pathlib import Path

from inspector.gui.worker.messages import Target


def run(home: Path | None, data: Path | None, store: str | None, demo: bool) -> int:
    """Show the window until it is closed, and return the exit code."""
    from PySide6.QtWidgets import QApplication

    from inspector.gui.frame.window import MainWindow
    from inspector.gui.kit.theme import apply_theme

    app = QApplication(["codex-inspector"])
    apply_theme(app, "system")
    window = MainWindow(Target(home, data, store, demo))
    window.show()
    return app.exec()
