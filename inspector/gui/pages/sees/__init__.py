"""What Codex sees: the summary and the instructions that the next task gets."""

from inspector.gui.kit import Command, PageSpec
from inspector.gui.pages.sees.page import SeesPage

_COMMANDS = (
    Command("Choose a folder…", "P", SeesPage.choose_folder, "See what a task in any other folder gets."),
    Command("Copy", "C", SeesPage.copy, "Copy the text on the right.", lambda page: bool(page.text())),
)

PAGE = PageSpec(
    "sees", "What Codex sees", SeesPage, "The exact text that the next task starts with.", order=70, commands=_COMMANDS
)
