"""Files as a fix sees them: their exact text, their store, and a change to one."""

from __future__ import annotations

import json
import os
from difflib import unified_diff
from pathlib import Path

import tomlkit

from inspector.codex.home import Home
from inspector.model import InspectorError, Layout
from inspector.model.plan import Change, PlanOutdated


def exact_text(data: bytes) -> str:
    """Text from which `exact_bytes` gives back the same bytes, valid or not."""
    return data.decode("utf-8", "surrogateescape")


def exact_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def line_ending(text: str) -> str:
    """The one that most of a text's lines have."""
    if "\n" not in text:
        return "\r" if "\r" in text else "\n"
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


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
            tomlkit.parse(data.decode("utf-8-sig"))
    except (ValueError, tomlkit.exceptions.TOMLKitError):
        return False
    return True


def refuse_inside_store(home: Home, path: Path) -> None:
    if store_of(home, real(path)) or store_of(home, real(path.parent) / path.name):
        raise InspectorError(f"{path} is inside Codex's memory folder, where it would be taken for memory.")


def outdated(file: object) -> PlanOutdated:
    return PlanOutdated(f"{file} changed after the preview, and needs a new plan. Nothing was changed.")


def _name(home: Home, path: Path) -> str:
    """Relative to the store that is shown; for the other store, with its folder; otherwise in full."""
    layout = store_of(home, path)
    if layout is None:
        return str(path)
    inside = path.relative_to(real(home.store_path(layout))).as_posix()
    return inside if layout is home.layout else f"{home.store_path(layout).name}/{inside}"


def _lines(data: bytes | None) -> list[str]:
    return [line.decode("utf-8", "replace") + "\n" for line in (data or b"").splitlines()]
