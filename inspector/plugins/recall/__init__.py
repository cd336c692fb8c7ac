"""Recall: a small embedding memory that can change its mind. Every audit imports this file, so it stays light."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from inspector.extension.plugin import Plugin
from inspector.extension.settings import Setting, number

if TYPE_CHECKING:
    import click

    from inspector.gui.kit import PageSpec
    from inspector.workspace import Workspace


def _commands() -> click.Command:
    from inspector.plugins.recall.commands import recall

    return recall


def _page() -> PageSpec:
    from inspector.plugins.recall.page.actions import PAGE

    return PAGE


def _purge(workspace: Workspace, scrub: Callable[[str], str]) -> None:
    from inspector.plugins.recall.decisions import purge

    purge(workspace, scrub)


def _set_by_command(_typed: str) -> str:
    raise ValueError("its value from `recall model`, which tries the model first")


_SETTINGS = {
    "model": Setting("Xenova/all-MiniLM-L6-v2", "The embedding model. `recall model` sets it.", _set_by_command),
    "endpoint": Setting(None, "A server that embeds passages. `recall model` sets it.", _set_by_command),
    "threshold": Setting(0.2, "The score that a passage needs to be recalled.", number(float, 0, 1)),
    "budget": Setting(6000, "The most characters in one answer of recall.", number(int, 1, 1_000_000)),
}

plugin = Plugin(
    "recall", "A small embedding memory that can change its mind.", _commands, _page, purge=_purge, settings=_SETTINGS
)
