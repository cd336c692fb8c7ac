"""Codex's settings as they stand inside one project: its root, its trust, and its own `.codex/config.toml`."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from inspector.codex.home import Home, read_config

Consulted = set[Path]  # collects every path that was looked at, whether or not it exists


def folders_from_root(home: Home, folder: Path, consulted: Consulted) -> list[Path]:
    """The project's root and each folder from there down to `folder`. Without a root, only `folder`."""
    markers = names_in(home.config.get("project_root_markers", [".git"]))
    upward = [folder, *folder.parents]
    for height, candidate in enumerate(upward):
        for marker in markers:
            if os.path.exists(candidate / marker):  # noqa: PTH110 - Path.exists raises on a forbidden folder
                return upward[height::-1]
            consulted.add(candidate / marker)  # one that exists changes with every commit, so it is left out
    return [folder]


def trust_level(home: Home, folders: list[Path]) -> str | None:
    """`trusted`, `untrusted`, or None if the user was never asked. The working folder's level beats the root's."""
    projects = home.config.get("projects")
    if not isinstance(projects, dict):
        return None
    by_folder = {os.path.normcase(name.removeprefix("\\\\?\\")): table for name, table in projects.items()}
    for folder in (folders[-1], folders[0]):
        table = by_folder.get(os.path.normcase(folder))
        if isinstance(table, dict) and "trust_level" in table:
            return str(table["trust_level"])
    return None


def within_project(home: Home, folders: list[Path], consulted: Consulted) -> Home:
    """The home with the settings of a trusted project laid over its own."""
    if trust_level(home, folders) != "trusted":
        return home
    config = home.config
    for folder in folders:
        path = folder / ".codex" / "config.toml"
        consulted.add(path)
        with suppress(OSError, ValueError, RecursionError):
            config = _overlay(config, read_config(path))
    return replace(home, config=config)


def in_folder(home: Home, folder: Path) -> Home:
    """The settings of a task that starts in `folder`."""
    return within_project(home, folders_from_root(home, real(folder), set()), set())


def real(folder: Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(folder)))  # noqa: PTH111 - Path raises for an unknown user


def names_in(value: object) -> list[str]:
    """The plain file names in a setting's list. Codex ignores empty ones and paths."""
    names = value if isinstance(value, list) else []
    return [name for name in names if isinstance(name, str) and name and not set(name) & set("/\\\0")]


def _overlay(base: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in top.items():
        below = base.get(key)
        merged[key] = _overlay(below, value) if isinstance(below, dict) and isinstance(value, dict) else value
    return merged
