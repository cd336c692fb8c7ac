"""History: the versions of the store, what changed between them, and each entry's lineage."""

from inspector.gui.kit import Command, PageSpec
from inspector.gui.pages.history.page import HistoryPage

_COMMANDS = (
    Command("Older", "[", lambda page: page.step(-1), "Show the change before.", lambda page: page.can_step(-1)),
    Command("Newer", "]", lambda page: page.step(1), "Show the change after.", lambda page: page.can_step(1)),
    Command("Lineage", "L", HistoryPage.open_lineage, "See where this entry came from.", HistoryPage.has_change),
    Command("Open in Memory", "O", HistoryPage.open_in_memory, "Go to today's entry.", HistoryPage.has_entry),
    Command("Switch between versions and entries", "V", HistoryPage.switch_view, button=False),
    Command("Look for older versions", "B", HistoryPage.backfill, "Search conversations and git again.", button=False),
)

PAGE = PageSpec(
    "history", "History", HistoryPage, "How each memory came to say what it says.", order=40, commands=_COMMANDS
)
