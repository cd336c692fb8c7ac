"""Recall: a small embedding memory that can change its mind. Every audit imports this file, so it stays light."""

from __future__ import annotations

from typing import TYPE_CHECKING

from inspector.extension.plugin import Plugin

if TYPE_CHECKING:
    import click


def _commands() -> click.Command:
    from inspector.plugins.recall.commands import recall

    return recall


plugin = Plugin("recall", "A small embedding memory that can change its mind.", _commands)
