"""Recall: a small embedding memory that can change its mind. Every audit imports this file, so it stays light."""

from __future__ import annotations

from typing import TYPE_CHECKING

from inspector.extension.plugin import Plugin

if TYPE_CHECKING:
    import click

    from inspector.gui.kit import PageSpec


def _commands() -> click.Command:
    from inspector.plugins.recall.commands import recall

    return recall


def _page() -> PageSpec:
    from inspector.plugins.recall.page.actions import PAGE

    return PAGE


plugin = Plugin("recall", "A small embedding memory that can change its mind.", _commands, _page)
