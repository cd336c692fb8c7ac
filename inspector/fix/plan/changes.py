"""Describes what a plan does to one file."""

from __future__ import annotations

import json
import tomllib
from difflib import unified_diff
from pathlib import Path

from inspector.codex.home import Home
from inspector.fix.write.disk import real
from inspector.model import Layout
from inspector.model.plan import Change


def change(home: Home, path: Path, before: bytes | None, after: bytes | None) -> Change:
    path = real(path.parent) / path.name
    name = _name(home, path)
    lines = unified_diff(
        _lines(before), _lines(after), "/dev/null" if before is None else name, "/dev/null" if after is None else name
    )
    return Change(path, name, before, after, "".join(lines))


def store_of(home: Home, path: Path) -> Layout | None:
    """The store that a path lies in, whether or not that folder exists."""
    for layout in dict.fromkeys((home.layout, *Layout)):
        if path.is_relative_to(real(home.store_path(layout))):
            return layout
    return None


def is_well_formed(path: Path, data: bytes | None) -> bool:
    """False for a JSON or TOML file that its program could not read."""
    try:
        if data and data.strip() and path.suffix == ".json":
            json.loads(data)
        elif data is not None and path.suffix == ".toml":
            tomllib.loads(data.decode("utf-8-sig"))
    except ValueError:
        return False
    return True


def _name(home: Home, path: Path) -> str:
    """Relative to the store that is shown; for the other store, with its folder; otherwise in full."""
    layout = store_of(home, path)
    if layout is None:
        return str(path)
    inside = path.relative_to(real(home.store_path(layout))).as_posix()
    return inside if layout is home.layout else f"{home.store_path(layout).name}/{inside}"


def _lines(data: bytes | None) -> list[str]:
    return [line.decode("utf-8", "replace") + "\n" for line in (data or b"").splitlines()]
