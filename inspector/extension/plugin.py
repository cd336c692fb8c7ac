"""What a plugin offers. Every part is optional, and loaded only when it is used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from inspector.extension.rule import Rule
from inspector.extension.settings import Setting
from inspector.model import Entry, Problem

if TYPE_CHECKING:
    import click


@dataclass(frozen=True)
class Plugin:
    """The object that a `codex_inspector.plugins` entry point names.

    `commands` returns the command or group that runs as `codex-inspector NAME`. `page` returns an
    `inspector.gui.kit.PageSpec`. `entries` is given the workspace and returns memory that the plugin keeps outside
    Codex's store, for search and the audit to cover, with a Problem for each file that it could not read.
    `purge` is given the workspace and a function that erases a purged claim from a text, to clean its own data with.
    `settings` are those that `settings NAME.KEY` shows and changes, by key.
    """

    name: str
    summary: str
    commands: Callable[[], click.Command] | None = None
    page: Callable[[], Any] | None = None
    rules: tuple[Rule, ...] = ()
    entries: Callable[[Any], Iterable[Entry | Problem]] | None = None
    purge: Callable[[Any, Callable[[str], str]], None] | None = None
    settings: Mapping[str, Setting] = field(default_factory=dict, hash=False)
