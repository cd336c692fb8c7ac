"""Recall: a small embedding memory that can change its mind. Every audit imports this file, so it stays light."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from inspector.extension.plugin import Plugin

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


plugin = Plugin("recall", "A small embedding memory that can change its mind.", _commands, _page, purge=_purge)
