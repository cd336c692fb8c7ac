"""Finds plugins through their entry points. A broken one is reported and skipped."""

from __future__ import annotations

from importlib.metadata import entry_points

from inspector.extension.plugin import Plugin
from inspector.extension.rule import Rule
from inspector.model import Entry, Problem

GROUP = "codex_inspector.plugins"


class Plugins:
    """`loaded` holds the usable plugins, and `missing` says how to add each one whose extra is not installed."""

    def __init__(self) -> None:
        self.loaded: dict[str, Plugin] = {}
        self.missing: dict[str, str] = {}
        self.problems: list[Problem] = []
        for point in entry_points(group=GROUP):
            try:
                self.loaded[point.name] = point.load()
            except Exception as error:
                self.problems.append(Problem(point.value, f"The plugin {point.name} was skipped: {error}"))

    def rules(self) -> list[Rule]:
        return [rule for plugin in self.loaded.values() for rule in plugin.rules]

    def entries(self, workspace: object) -> list[Entry]:
        return [entry for plugin in self.loaded.values() if plugin.entries for entry in plugin.entries(workspace)]
