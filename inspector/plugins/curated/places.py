"""Where curated memory lives."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.model import InspectorError, Layout
from inspector.text.paths import user_path

if TYPE_CHECKING:
    from inspector.workspace import Workspace

GLOBAL = "global"
SETTING = "curated.global_root"
PROJECT_ROOT = (".codex", "memory")
_STORE_NAMES = ("memories", "memories_v2")


def global_folder(workspace: Workspace) -> Path:
    """The global root, which may not exist yet.

    By default it is `memory/` in the Codex home: a short path that an AGENTS.md can name on any machine, and that
    erasing our data does not touch. The demo ignores the setting, so that it never reaches real lessons.
    """
    home = workspace.home
    named = None if workspace.is_demo else workspace.settings.get(SETTING)
    if named:
        if not isinstance(named, str):
            raise InspectorError(f"The setting {SETTING} must be a folder, written in quotes.")
        folder = home.path / (user_path(named) if named.startswith("~") else named)
        refuse_store(workspace, folder, f"Change the setting {SETTING}.")
        return folder
    return workspace.data / "curated" if home.bare or _is_homeless(workspace) else home.path / "memory"


def _is_homeless(workspace: Workspace) -> bool:
    """A trial with its own data folder, on a machine where Codex has never run."""
    path = workspace.home.path
    return path == Path.home() / ".codex" and not any(path.glob("*")) and not has_usual_data(workspace)


def has_usual_data(workspace: Workspace) -> bool:
    from platformdirs import user_data_path

    return workspace.data_root == user_data_path("codex-memory-inspector", appauthor=False)


def refuse_store(workspace: Workspace, folder: Path, advice: str) -> None:
    """Codex rewrites its stores, and the mere existence of `memories/` hides all v2 memory."""
    place = real(folder)
    stores = [real(workspace.home.store_path(layout)) for layout in Layout]
    stores += [
        each
        for each in (place, *place.parents)
        if each.name.casefold() in _STORE_NAMES
        and (each.parent.name == ".codex" or (each.parent / "config.toml").exists())
    ]
    if place == real(workspace.home.path) or any(map(place.is_relative_to, stores)):
        raise InspectorError(
            f"{folder} is Codex's home or one of its own memory stores, so it cannot be a root. {advice}"
        )


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def spelled(path: Path) -> str:
    """A path as we write it in files that may be shared or synced: with `~` for the user's folder."""
    user = Path.home()
    return f"~/{path.relative_to(user).as_posix()}" if user in path.parents else path.as_posix()
