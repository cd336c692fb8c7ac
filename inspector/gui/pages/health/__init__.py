"""Health: why Codex did not remember something. It also brings the second opinion to entries."""

from inspector.gui.kit import Command, EntryCommand, PageSpec
from inspector.gui.pages.health.opinion import second_opinion
from inspector.gui.pages.health.page import HealthPage

_COMMANDS = (
    Command("Check again", "G", lambda page: page.host.reload(), "Read Codex's settings and jobs again."),
    Command("Open conversation", "O", HealthPage.open_thread, "Read this thread.", HealthPage.has_rollout),
    Command("Copy", "C", HealthPage.copy, "Copy this text, for a bug report.", lambda page: bool(page.text())),
    Command("Switch between checks and threads", "V", HealthPage.switch_view, button=False),
)
_SECOND_OPINION = EntryCommand(
    "Second opinion…",
    "J",
    second_opinion,
    "Ask a model about this entry. You see what is sent first.",
    lambda selection: len(selection.entries) == 1,
)

PAGE = PageSpec(
    "health",
    "Health",
    HealthPage,
    "Why Codex did not remember something, and what to do about it.",
    order=60,
    commands=_COMMANDS,
    entry_commands=(_SECOND_OPINION,),
)
