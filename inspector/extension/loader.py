"""Finds plugins through their entry points. A broken one is reported and skipped."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeVar

from inspector.extension.installed import EntryPoint, Installed
from inspector.extension.plugin import Plugin
from inspector.extension.rule import Rule
from inspector.model import Entry, InspectorError, Problem

if TYPE_CHECKING:
    import click

T = TypeVar("T")

GROUP = "codex_inspector.plugins"
_OURS = "codex-memory-inspector"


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
        installed = Installed()
        # Ours come first, so that a stranger cannot take their names.
        for point in sorted(installed.entry_points(GROUP), key=lambda point: (point.package != _OURS, point.name)):
            if point.name in self._origins:
                message = f"The plugin {point.name} was skipped: {self._origins[point.name]} already has that name."
                self.problems.append(Problem(point.value, message))
                self._unloaded.append((point, f"{message} Uninstall {point.package}."))
                continue
            self._origins[point.name] = point.value
            if not installed.has_extras(point):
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
        return self._attempt(name, "The command of the plugin", _command, plugin.commands)

    def pages(self, kind: type[T]) -> list[T]:
        """Every page that can be made and is a `kind`. The window passes its `PageSpec`."""
        made = [
            self._attempt(name, "The page of the plugin", _page, plugin.page, kind)
            for name, plugin in self.loaded.items()
            if plugin.page
        ]
        return [page for page in made if page is not None]

    def _may_hold_data(self, point: EntryPoint, data: Path) -> bool:
        """Most people never install the extra of a plugin of ours, and then no file bears its name."""
        return point.package != _OURS or point.name not in self.missing or any(data.glob(f"{point.name}*"))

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


def _expect(value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}, got {type(value).__name__}")
    return value


def _load(point: EntryPoint) -> Plugin:
    plugin = _expect(resolve_name(point.value.partition("[")[0].replace(" ", "")), Plugin)
    if plugin.name != point.name:
        raise ValueError(f"it calls itself {plugin.name!r}, which is not the name of its entry point")
    for rule in plugin.rules:
        _expect(rule, Rule)
    return plugin


def _entries(read: Callable[[Any], Iterable[Entry | Problem]], workspace: object) -> list[Entry | Problem]:
    return [item if isinstance(item, Problem) else _expect(item, Entry) for item in read(workspace)]


def _command(make: Callable[[], object]) -> click.Command:
    import click

    return _expect(make(), click.Command)


def _page(make: Callable[[], object], kind: type[T]) -> T:
    return _expect(make(), kind)


def _how_to_add(point: EntryPoint) -> str:
    extra = ",".join(point.extras)
    if point.package == _OURS:
        how = f'In the project\'s folder, run `python run.py --with {extra}`, or `pip install ".[{extra}]"`.'
    else:
        how = f'Run `pip install "{point.package}[{extra}]"`.'
    return f"The {point.name} plugin is not installed. {how}"
