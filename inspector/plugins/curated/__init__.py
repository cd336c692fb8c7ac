"""Curated memory: lessons that need evidence and a reviewer. Every audit imports this file, so it stays light."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from inspector.extension.plugin import Plugin
from inspector.extension.settings import Setting, words
from inspector.model import Entry, Problem
from inspector.plugins.curated.files import global_folder
from inspector.plugins.curated.unpromoted import RULE

if TYPE_CHECKING:
    import click

    from inspector.gui.kit import PageSpec
    from inspector.workspace import Workspace


def _commands() -> click.Command:
    from inspector.plugins.curated.commands import curated

    return curated


def _page() -> PageSpec:
    from inspector.plugins.curated.page.view import PAGE

    return PAGE


def _entries(workspace: Workspace) -> Iterable[Entry | Problem]:
    if not global_folder(workspace).is_dir():
        return ()
    from inspector.plugins.curated.lessons import entries

    return entries(workspace)


def _purge(workspace: Workspace, scrub: Callable[[str], str]) -> None:
    from inspector.plugins.curated.purging import purge

    purge(workspace, scrub)


_SETTINGS = {"global_root": Setting(None, "The global root of curated memory, if not memory/ in the home.", words)}

plugin = Plugin(
    "curated", "Lessons that need evidence and a reviewer.", _commands, _page, (RULE,), _entries, _purge, _SETTINGS
)
