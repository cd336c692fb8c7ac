"""Entry points and extras of the installed packages.

Every audit and search asks for them, and importing `importlib.metadata` would take a tenth of their time. So this
reads the metadata folders on `sys.path` itself.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_NEEDED_BY_EXTRA = re.compile(r"""Requires-Dist: ([\w.-]++)[^;]*+;\s*+extra\s*+==\s*+["']([\w.-]++)["']\s*+""")


class EntryPoint(NamedTuple):
    """`value` is `module:object`, perhaps followed by `[extra, ...]`."""

    package: str
    name: str
    value: str

    @property
    def extras(self) -> list[str]:
        return re.findall(r"[\w.-]+", self.value.partition("[")[2])


class Installed:
    def __init__(self) -> None:
        self._folders: dict[str, Path] = {}  # of two copies of a package, the first is the one that is imported
        for place in sys.path:
            with suppress(OSError), os.scandir(place or ".") as children:
                for child in children:
                    if child.name.endswith((".dist-info", ".egg-info")):
                        package = child.name.rpartition(".")[0].partition("-")[0]
                        self._folders.setdefault(_normal(package), Path(child.path))

    def entry_points(self, group: str) -> Iterator[EntryPoint]:
        for package in self._folders:
            section = ""
            for line in self._lines(package, "entry_points.txt"):
                name, equals, value = (part.strip() for part in line.partition("="))
                if name.startswith("["):
                    section = name.strip("[]")
                elif equals and section == group and not name.startswith("#"):
                    yield EntryPoint(package, name, value)

    def has_extras(self, point: EntryPoint) -> bool:
        """Whether every package is there that the entry point's extras need. Nothing is imported."""
        extras = set(map(_normal, point.extras))
        needs = map(_NEEDED_BY_EXTRA.fullmatch, self._lines(point.package, "METADATA") if extras else ())
        return all(_normal(need[1]) in self._folders for need in needs if need and _normal(need[2]) in extras)

    def _lines(self, package: str, file: str) -> list[str]:
        try:
            return (self._folders[package] / file).read_bytes().decode("utf-8", "replace").splitlines()
        except OSError:
            return []


def _normal(name: str) -> str:
    return name.lower().replace("_", "-").replace(".", "-")
