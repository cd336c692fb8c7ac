"""Finds plugins through their entry points. A broken one is reported and skipped."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.metadata import Distribution, EntryPoint, distributions
from pathlib import Path
from typing import Any, TypeVar

import click

from inspector.extension.plugin import Plugin
from inspector.extension.rule import Rule
from inspector.model import Entry, InspectorError, Problem

T = TypeVar("T")

GROUP = "codex_inspector.plugins"
_OURS = "codex-memory-inspector"
_NEEDED_BY_EXTRA = re.compile(r"""([\w.-]+)[^;]*;\s*extra\s*==\s*["']([\w.-]+)["']\s*""")


class Plugins:
    """`loaded` holds the usable plugins, and `missing` says how to add each one whose extra is not installed.

    `problems` grows as the parts of a plugin are used, so read it last.
    """

    def __init__(self) -> None:
        self.loaded: dict[str, Plugin] = {}
        self.missing: dict[str, str] = {}
        self.problems: list[Problem] = []
        self._origins: dict[str, str] = {}
        self._unloaded: list[tuple[EntryPoint, str]] = []  # each with what the user can do about it
        # Ours come first, so that a stranger cannot take their names.
        for point in sorted(_entry_points(), key=lambda point: (_package(point) != _OURS, point.name)):
            if point.name in self._origins:
                message = f"The plugin {point.name} was skipped: {self._origins[point.name]} already has that name."
                self.problems.append(Problem(point.value, message))
                self._unloaded.append((point, f"{message} Uninstall {_package(point)}."))
                continue
            self._origins[point.name] = point.value
            if self._attempt(point.name, "The plugin", has_extras, point) is False:
                self.missing[point.name] = _how_to_add(point)
                self._unloaded.append((point, self.missing[point.name]))
            elif plugin := self._attempt(point.name, "The plugin", _load, point):
                self.loaded[point.name] = plugin
            else:
                self._unloaded.append((point, f"{self.problems[-1].message}. Repair or uninstall it."))

    def rules(self, taken: Iterable[str] = ()) -> list[Rule]:
        """The plugins' rules, less any whose name is in `taken` or belongs to an earlier plugin's rule."""
        names, rules = set(taken), []
        for plugin in self.loaded.values():
            for rule in plugin.rules:
                if rule.name in names:
                    self._report(plugin.name, f"The rule {rule.name} of the plugin", "that name is taken")
                else:
                    names.add(rule.name)
                    rules.append(rule)
        return rules

    def entries(self, workspace: object) -> list[Entry]:
        found: list[Entry] = []
        for name, plugin in self.loaded.items():
            if plugin.entries:
                for item in self._attempt(name, "The memory of the plugin", _entries, plugin.entries, workspace) or ():
                    if isinstance(item, Entry):
                        found.append(item)
                    elif item not in self.problems:
                        self.problems.append(item)
        return found

    def purge(self, workspace: Any, scrub: Callable[[str], str]) -> None:
        """A failure is not skipped here: the user must not be told that a claim is gone while a copy is left."""
        for point, remedy in self._unloaded:
            if self._may_hold_data(point, workspace.data):
                raise InspectorError(f"The plugin {point.name} may hold a copy, and cannot be asked. {remedy}")
        for name, plugin in self.loaded.items():
            try:
                if plugin.purge:
                    plugin.purge(workspace, scrub)
            except (Exception, SystemExit) as error:
                raise InspectorError(f"The plugin {name} could not erase its copy: {error}") from error

    def command(self, name: str) -> click.Command | None:
        """The command of the plugin `name`, if it has one that works."""
        plugin = self.loaded.get(name)
        if not plugin or not plugin.commands:
            return None
        return self._attempt(name, "The command of the plugin", _make, plugin.commands, click.Command)

    def pages(self, kind: type[T]) -> list[T]:
        """Every page that can be made and is a `kind`. The window passes its `PageSpec`."""
        made = [
            self._attempt(name, "The page of the plugin", _make, plugin.page, kind)
            for name, plugin in self.loaded.items()
            if plugin.page
        ]
        return [page for page in made if page is not None]

    def _may_hold_data(self, point: EntryPoint, data: Path) -> bool:
        """Most people never install the extra of a plugin of ours, and then no file bears its name."""
        return _package(point) != _OURS or point.name not in self.missing or any(data.glob(f"{point.name}*"))

    def _attempt(self, name: str, part: str, work: Callable[..., T], *arguments: object) -> T | None:
        try:
            return work(*arguments)
        except (Exception, SystemExit) as error:  # a plugin may fail in any way, and the app must go on
            self._report(name, part, f"{type(error).__name__}: {error}")
            return None

    def _report(self, name: str, part: str, cause: str) -> None:
        problem = Problem(self._origins[name], f"{part} {name} was skipped: {cause}")
        if problem not in self.problems:
            self.problems.append(problem)


def _entry_points() -> list[EntryPoint]:
    """Package by package, so that one with damaged metadata hides no other's plugin."""
    found: dict[tuple[str, str], EntryPoint] = {}
    for package in distributions():
        with suppress(OSError, TypeError, ValueError):
            for point in package.entry_points.select(group=GROUP):
                found.setdefault((_package(point), point.name), point)  # of two copies, the first is imported
    return list(found.values())


def has_extras(point: EntryPoint) -> bool:
    """Whether every package is there that the entry point's extras need. Nothing is imported."""
    extras = set(map(_normal, point.extras))
    needs = map(_NEEDED_BY_EXTRA.fullmatch, (extras and point.dist and point.dist.requires) or ())
    return all(any(Distribution.discover(name=need[1])) for need in needs if need and _normal(need[2]) in extras)


def _package(point: EntryPoint) -> str:
    return _normal(point.dist.name or "") if point.dist else ""


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _expect(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}, got {type(value).__name__}")
    return value


def _load(point: EntryPoint) -> Plugin:
    plugin = _expect(point.load(), Plugin)
    if plugin.name != point.name:
        raise ValueError(f"it calls itself {plugin.name!r}, which is not the name of its entry point")
    for rule in plugin.rules:
        _expect(rule, Rule)
    return plugin


def _entries(read: Callable[[Any], Iterable[Entry | Problem]], workspace: object) -> list[Entry | Problem]:
    return [item if isinstance(item, Problem) else _expect(item, Entry) for item in read(workspace)]


def _make(make: Callable[[], object], kind: type[T]) -> T:
    return _expect(make(), kind)


def _how_to_add(point: EntryPoint) -> str:
    extra = ",".join(point.extras)
    if _package(point) == _OURS:
        how = f'In the project\'s folder, run `python run.py --with {extra}`, or `pip install ".[{extra}]"`.'
    else:
        how = f'Run `pip install "{_package(point)}[{extra}]"`.'
    return f"The {point.name} plugin is not installed. {how}"
