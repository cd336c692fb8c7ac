"""The commands that work on every page, their menus, and the shortcut sheet that is made from all commands."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from inspector import __version__
from inspector.gui.deck import OURS, section_of
from inspector.gui.entries.fixes import remember
from inspector.gui.entries.jobs import undo_marks
from inspector.gui.export import open_export
from inspector.gui.kit.dialogs import ask_folder, confirm, show_column, show_message
from inspector.gui.kit.jobs import flow
from inspector.gui.kit.labels import Label
from inspector.gui.kit.layout import table_layout
from inspector.gui.kit.page import Command, PageSpec, key_text
from inspector.gui.pages.review_dialog import start_review
from inspector.gui.rows import Tone
from inspector.gui.settings import open_settings
from inspector.gui.worker import Mode, facade

if TYPE_CHECKING:
    from inspector.gui.window import MainWindow

_ERASE_CACHE = (
    "This deletes our copies of conversations and the search indexes, for every home. Your decisions and notes stay, "
    "and no file of Codex’s is touched. What is needed is read again from Codex."
)
_ERASE_ALL = (
    "This deletes everything the inspector has stored, for every home: flags, notes, history, settings, what plugins "
    "keep here, and the means to undo your fixes. Fixes already made stay in Codex’s memory. It cannot be undone. "
    "The window then closes."
)
Line = tuple[str, str, str]  # the key, the action, and what it does
_IN_LISTS: list[Line] = [
    ("Down", "Next row", "With Shift, select several."),
    ("Right", "Unfold", "Left folds the group again."),
    ("Return", "Open", "Go to the memory or message, or unfold it."),
    ("Tab", "Next pane", "Reaches every link and button."),
    ("Ctrl+C", "Copy", "Copy the text of the selected rows."),
]


def window_commands(specs: Sequence[PageSpec]) -> dict[str, list[Command]]:
    """By menu. Each command gets the window."""
    pages = [
        Command(_title(spec), f"Ctrl+{number % 10}" if number <= 10 else "", _opener(spec.name), spec.summary)
        for number, spec in enumerate(specs, 1)
    ]
    return {
        "File": [
            Command("Open a home…", "Ctrl+O", _ask_home, "Open another Codex home, or a copied memory folder."),
            Command("Review with a model…", "Ctrl+R", _review, "Have your Codex check what is new or has changed."),
            Command("Export…", "Ctrl+E", lambda window: open_export(window.host), "Save a report of what was found."),
            Command(
                "Settings…",
                "Ctrl+,",
                lambda window: open_settings(window.host),
                "Theme, checks and model.",
            ),
            Command("Erase the cache…", "", _erase_cache),
            Command("Erase all our data…", "", _erase_everything),
            Command("Quit", "Ctrl+Q", lambda window: window.close(), "Close the window."),
        ],
        "Edit": [
            Command("Remember…", "Ctrl+N", lambda window: remember(window.host), "Tell Codex something to remember."),
            Command("Undo", "Ctrl+Z", _undo, "Take back your latest change. A fix is previewed first."),
            Command("Search", "Ctrl+F", lambda window: window.start_search(), "Search memory and conversations."),
        ],
        "View": [
            *pages[: len(OURS)],
            Command("Back", "Alt+Left", lambda window: window.go_back(), "Return to the page that you came from."),
            Command("Reload", "F5", lambda window: window.session.reload(), "Read everything from disk again."),
        ],
        "Plugins": pages[len(OURS) :],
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


def _title(spec: PageSpec) -> str:
    return section_of(spec).tabs[spec.name]


def _opener(name: str) -> Callable[[MainWindow], None]:
    return lambda window: window.go(name)


@flow
async def _ask_home(window: MainWindow) -> None:
    path = await ask_folder(window, "Open a Codex home or a memory folder")
    window.open_home(window.host.target._replace(home=path, store=None, demo=False))


def _review(window: MainWindow) -> None:
    start_review(window.host)


@flow
async def _undo(window: MainWindow) -> None:
    host = window.host
    if message := await host.run(undo_marks, mode=Mode.RECORD, failed=lambda why: host.tell(str(why), Tone.NEUTRAL)):
        host.tell(message)
    else:
        host.preview(facade.fixes.plan_undo)


@flow
async def _erase_cache(window: MainWindow) -> None:
    await confirm(window, "Erase the cache?", _ERASE_CACHE, "Erase the cache")
    window.session.stop_background()
    await window.host.run(facade.erase, mode=Mode.WRITE)
    window.host.tell("The cache is erased. F5 reads the conversations again.")


@flow
async def _erase_everything(window: MainWindow) -> None:
    await confirm(window, "Erase all of the inspector’s data?", _ERASE_ALL, "Erase everything", grave=True)
    window.session.stop_background()
    await window.host.run(partial(facade.erase, everything=True), mode=Mode.RECORD)
    window.close_without_trace()


def _about(window: MainWindow) -> None:
    text = (
        f"Version {__version__}. It works on this computer, and needs no account. It is not affiliated with OpenAI."
        f"\n\nYour decisions, notes and settings are kept in {window.host.data_root}."
    )
    show_message(window, "Codex Memory Inspector", text)


def shortcut_sheet(specs: Sequence[PageSpec]) -> dict[str, list[Line]]:
    """Pages that have the same commands share a section."""
    pages: dict[tuple[Line, ...], list[str]] = {}
    for spec in specs:
        if lines := _lines(spec.commands):
            pages.setdefault(tuple(lines), []).append(_title(spec))
    everywhere = (command for menu in window_commands(specs).values() for command in menu)
    own = {" and ".join(titles): list(lines) for lines, titles in pages.items()}
    return {**own, "In a list": _IN_LISTS, "Everywhere": _lines(everywhere)}


def _show_shortcuts(window: MainWindow) -> None:
    grid = table_layout(stretch=2)
    for title, lines in shortcut_sheet(list(window.specs.values())).items():
        heading = Label(title, "section")
        heading.setContentsMargins(0, 12 if grid.count() else 0, 0, 2)
        grid.addWidget(heading, grid.rowCount(), 0, 1, 3)
        for key, action, tip in lines:
            row = grid.rowCount()
            grid.addWidget(Label(key_text(key), "key"), row, 0, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
            grid.addWidget(Label(action, wrap=False), row, 1, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(Label(tip, "muted"), row, 2, Qt.AlignmentFlag.AlignTop)
    show_column(window, "Keyboard shortcuts", (720, min(680, window.height() - 60)), grid)


def _lines(commands: Iterable[Command]) -> list[Line]:
    return [(command.key, command.text.removesuffix("…"), command.tip) for command in commands if command.key]
