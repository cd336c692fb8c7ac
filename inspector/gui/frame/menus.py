"""The commands that work on every page, and the menus that hold them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from inspector import __version__
from inspector.gui.dialogs.export import export
from inspector.gui.dialogs.review import start_review
from inspector.gui.dialogs.settings import open_settings
from inspector.gui.dialogs.shortcuts import sections, show_shortcuts
from inspector.gui.jobs import home, marks
from inspector.gui.kit import Command, PageSpec, Tone, ask_folder, confirm, show_message

if TYPE_CHECKING:
    from inspector.gui.frame.window import MainWindow

_ERASE_CACHE = (
    "This deletes our copies of conversations and the search indexes, for every home. Your decisions and notes stay, "
    "and no file of Codex’s is touched. What is needed is read again from Codex."
)
_ERASE_ALL = (
    "This deletes everything the inspector has stored, for every home: flags, notes, history, settings, what plugins "
    "keep here, and the means to undo your fixes. Fixes already made stay in Codex’s memory. It cannot be undone. "
    "The window then closes."
)


def window_commands(specs: Iterable[PageSpec]) -> dict[str, list[Command]]:
    """By menu. Each command gets the window."""
    pages = [
        Command(spec.title, f"Ctrl+{number}" if number < 10 else "", _opener(spec.name), spec.summary)
        for number, spec in enumerate(specs, 1)
    ]
    return {
        "File": [
            Command("Open a home…", "Ctrl+O", _ask_home, "Open another Codex home, or a copied memory folder."),
            Command("Review with a model…", "Ctrl+R", _review, "Have your Codex judge what is new or has changed."),
            Command("Export…", "Ctrl+E", lambda window: export(window.host), "Write the audit as a report."),
            Command("Settings…", "Ctrl+,", lambda window: open_settings(window.host), "Theme, rules, Codex and judge."),
            Command("Erase the cache…", "", _erase_cache),
            Command("Erase all our data…", "", _erase_everything),
            Command("Quit", "Ctrl+Q", lambda window: window.close(), "Close the window."),
        ],
        "Edit": [
            Command("Undo", "Ctrl+Z", _undo, "Take back the latest decision. A fix is previewed first."),
            Command("Search", "Ctrl+F", lambda window: window.start_search(), "Search memory and conversations."),
        ],
        "View": [
            *pages,
            Command("Back", "Alt+Left", lambda window: window.go_back(), "Return to the page that you came from."),
            Command(
                "Reload", "F5", lambda window: window.session.reload(), "Read the home again, and resume indexing."
            ),
        ],
        "Help": [
            Command("Keyboard shortcuts", "F1", _show_shortcuts, "Show this sheet."),
            Command("About", "", _about),
        ],
    }


def fill_homes(menu: QMenu, window: MainWindow) -> None:
    """The stores of this home, the recent homes, and the demo."""
    menu.clear()
    about, target = window.session.overview, window.host.target

    def offer(text: str, current: bool, home: Path | None, store: str | None = None, demo: bool = False) -> None:
        action = menu.addAction(text.replace("&", "&&"))
        action.setCheckable(True)
        action.setChecked(current)
        action.triggered.connect(lambda: window.open_home(target._replace(home=home, store=store, demo=demo)))

    if about:
        for layout in about.layouts:
            role = "which Codex reads" if layout is about.active else "which Codex does not read"
            offer(f"Store {layout}, {role}", layout is about.layout, target.home, layout, target.demo)
        menu.addSeparator()
    for path in window.saved.recent_homes():
        offer(str(path), about is not None and path == about.path, path)
    offer("The demo", target.demo, None, demo=True)
    menu.addSeparator()
    menu.addAction("Another folder…").triggered.connect(lambda: _ask_home(window))


def _opener(name: str) -> Callable[[MainWindow], None]:
    return lambda window: window.go(name)


def _ask_home(window: MainWindow) -> None:
    def open_it(path: Path) -> None:
        window.open_home(window.host.target._replace(home=path, store=None, demo=False))

    ask_folder(window, "Open a Codex home or a memory folder", open_it)


def _review(window: MainWindow) -> None:
    start_review(window.host)


def _undo(window: MainWindow) -> None:
    host = window.host

    def finish(message: str | None) -> None:
        if message:
            host.tell(message)
        else:
            host.preview(marks.plan_undo)

    host.write(marks.undo_marks, done=finish, failed=lambda error: host.tell(str(error), Tone.NEUTRAL), reload=False)


def _erase_cache(window: MainWindow) -> None:
    def erase() -> None:
        window.session.stop_background()
        window.host.write(home.erase, False, done=lambda _: window.host.tell("The cache is erased. F5 indexes again."))

    confirm(window, "Erase the cache?", _ERASE_CACHE, "Erase the cache", erase)


def _erase_everything(window: MainWindow) -> None:
    def erase() -> None:
        window.session.stop_background()
        window.host.write(home.erase, True, done=lambda _: window.close_without_trace(), reload=False)

    confirm(window, "Erase all of the inspector’s data?", _ERASE_ALL, "Erase everything", erase, grave=True)


def _show_shortcuts(window: MainWindow) -> None:
    commands = [command for menu in window_commands(window.specs.values()).values() for command in menu]
    show_shortcuts(window, sections(commands, window.specs.values()))


def _about(window: MainWindow) -> None:
    text = (
        f"Version {__version__}. It works on this computer, and needs no account. It is not affiliated with OpenAI."
        f"\n\nYour decisions, notes and settings are kept in {window.host.data_root}."
    )
    show_message(window, "Codex Memory Inspector", text)
