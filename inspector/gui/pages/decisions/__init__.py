"""Decisions: what the user did, and whether each fix held."""

from inspector.gui.kit import Command, PageSpec
from inspector.gui.pages.decisions.page import DecisionsPage

_COMMANDS = (
    Command("Undo…", "U", DecisionsPage.undo, "Take this decision back.", DecisionsPage.can_undo),
    Command("Apply again…", "A", DecisionsPage.apply_again, "Fix what came back.", DecisionsPage.came_back),
    Command("Purge…", "P", DecisionsPage.purge, "Erase its text from this app's files.", DecisionsPage.can_purge),
    Command(
        "Guard on or off…",
        "G",
        DecisionsPage.switch_guard,
        "A Codex hook that warns the model off a demoted claim that has come back.",
        DecisionsPage.has_guard,
    ),
)

PAGE = PageSpec(
    "decisions", "Decisions", DecisionsPage, "What you fixed, and whether it held.", order=50, commands=_COMMANDS
)
