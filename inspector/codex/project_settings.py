"""Codex's settings as they stand inside one project: its root, its trust, and its own `.codex/config.toml`."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.codex.config import CONFIG_FILE, Layer, Origin, read_layer, value_at
from inspector.storage.files import read_limited

if TYPE_CHECKING:
    from inspector.codex.home import Home

Consulted = set[Path]  # collects every path that was looked at, whether or not it exists
_NOT_FOR_PROJECTS = ("profile", "model_provider", "model_providers", "openai_base_url", "project_root_markers")


def folders_from_root(home: Home, folder: Path, consulted: Consulted) -> list[Path]:
    """The project's root and each folder from there down to `folder`. Without a root, only `folder`.

    Codex climbs the path as it was given, and does not follow a link in it.
    """
    markers = names_in(home.config.get("project_root_markers", [".git"]))
    upward = [folder, *folder.parents]
    for height, candidate in enumerate(upward):
        for marker in markers:
            if os.path.exists(candidate / marker):  # noqa: PTH110 - Path.exists raises on a forbidden folder
                return upward[height::-1]
            consulted.add(candidate / marker)  # one that exists changes with every commit, so it is left out
    return [folder]


def trust_level(home: Home, folders: list[Path]) -> str | None:
    """`trusted`, `untrusted`, or None if the user was never asked.

    The working folder's level beats the root's, and that beats the level of the repository that owns a worktree.
    """
    projects = home.config.get("projects")
    if not isinstance(projects, dict):
        return None
    by_folder = {os.path.normcase(name.removeprefix("\\\\?\\")): table for name, table in projects.items()}
    for folder in filter(None, (folders[-1], folders[0], _repository(folders[-1]))):
        for spelling in (os.path.realpath(folder), folder):
            if level := value_at(by_folder, os.path.normcase(spelling), "trust_level"):
                return str(level)
    return None


def within_project(home: Home, folders: list[Path], consulted: Consulted) -> Home:
    """The home with the settings of each trusted folder laid over its own."""
    layers: list[Layer] = []
    for depth, folder in enumerate(folders, 1):
        path = folder / ".codex" / CONFIG_FILE
        if trust_level(home, folders[:depth]) == "trusted" and real(path.parent) != real(home.path):
            consulted.add(path)
            for layer in read_layer(Origin.PROJECT, path):
                allowed = {key: value for key, value in layer.values.items() if key not in _NOT_FOR_PROJECTS}
                layers.append(replace(layer, values=allowed))
    return home.with_layers(layers) if layers else home


def in_folder(home: Home, folder: Path) -> Home:
    """The settings of a task that starts in `folder`."""
    return within_project(home, folders_from_root(home, as_given(folder), set()), set())


def as_given(folder: Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(folder)))  # noqa: PTH100, PTH111 - Path raises for an unknown user


def real(folder: Path) -> Path:
    return Path(os.path.realpath(as_given(folder)))


def names_in(value: object) -> list[str]:
    """The plain file names in a setting's list. Codex ignores empty ones and paths."""
    names = value if isinstance(value, list) else []
    return [name for name in names if isinstance(name, str) and name and not set(name) & set("/\\\0")]


def _repository(folder: Path) -> Path | None:
    """The main checkout of the repository that holds `folder`. A worktree's `.git` file points into it."""
    root = next((each for each in (folder, *folder.parents) if os.path.lexists(each / ".git")), None)
    if root is None:
        return None
    try:
        own = real(root / os.fsdecode(read_limited(root / ".git")).removeprefix("gitdir:").strip())
    except (OSError, ValueError):
        return root
    return own.parent.parent.parent if own.parent.name == "worktrees" else None
