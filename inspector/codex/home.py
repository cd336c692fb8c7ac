"""Finds a Codex home, its settings and its active store."""

from __future__ import annotations

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inspector.codex.paths import local_path
from inspector.model import (
    HANDBOOK_FILE,
    RAW_MEMORIES_FILE,
    SUMMARIES_FOLDER,
    SUMMARY_FILE,
    InspectorError,
    Layout,
    Problem,
)
from inspector.storage.files import cause, read_limited
from inspector.text.paths import user_path

FOLDERS = {Layout.V1: "memories", Layout.V2: "memories_v2"}
_STORE_SIGNS = (SUMMARY_FILE, HANDBOOK_FILE, RAW_MEMORIES_FILE, SUMMARIES_FOLDER)
_HOME_SIGNS = ("config.toml", "sessions", "archived_sessions")
# Where a switch has two names, the first one here wins.
_FEATURE_KEYS = {"memories": ("memory_tool", "memories"), "hooks": ("hooks", "codex_hooks")}


@dataclass(frozen=True)
class Home:
    """`active` is the layout that Codex reads, and `layout` the one we show. A `bare` home is just a store."""

    path: Path
    active: Layout
    layout: Layout
    bare: bool = False
    config: dict[str, Any] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()

    def store_path(self, layout: Layout | None = None) -> Path:
        return self.path if self.bare else self.path / FOLDERS[layout or self.layout]

    @property
    def layouts(self) -> list[Layout]:
        """The layouts whose folder exists."""
        return [self.layout] if self.bare else [layout for layout in Layout if self.store_path(layout).is_dir()]

    def setting(self, table: str, key: str, default: Any = None) -> Any:
        """A value from `[table]` of config.toml."""
        return _setting(self.config, table, key, default)

    def feature(self, name: str, default: bool = False) -> bool:
        """A switch under `[features]`, by its present name or its old one."""
        values = (self.setting("features", key) for key in _FEATURE_KEYS.get(name, (name,)))
        return next((value for value in values if isinstance(value, bool)), default)

    @property
    def memory_enabled(self) -> bool:
        return self.feature("memories")

    @property
    def sqlite_home(self) -> Path:
        named = self.config.get("sqlite_home") or os.environ.get("CODEX_SQLITE_HOME")
        if not named:
            return self.path
        folder = local_path(str(named), self.path) or self.path / str(named).lstrip("/\\")
        return folder if os.path.isdir(folder) else self.path  # noqa: PTH112 - never raises


def default_home() -> Path:
    return user_path(os.environ.get("CODEX_HOME") or "~/.codex")


def open_home(path: Path | None = None, layout: Layout | None = None, *, may_be_absent: bool = False) -> Home:
    """Look at a home or a memory folder, without changing it."""
    path = path or default_home()
    if not os.path.lexists(path):
        path = local_path(str(path)) or path
    path = user_path(path)
    if os.path.lexists(path) or not may_be_absent:
        _require_folder(path)
    if _holds(path, _STORE_SIGNS) and not _holds(path, tuple(FOLDERS.values())):
        if path.is_symlink() and not _holds(path.parent, _HOME_SIGNS):
            path = path.resolve()
        named = next((layout for layout, name in FOLDERS.items() if name == path.name), None)
        if named is None or not _holds(path.parent, _HOME_SIGNS):
            guess = named or (Layout.V1 if _holds(path, (HANDBOOK_FILE, RAW_MEMORIES_FILE)) else Layout.V2)
            return Home(path, guess, layout or guess, bare=True)
        path, layout = path.parent, layout or named
    config, problems = _config_or_problem(path / "config.toml")
    active = _active_layout(path, config)
    present = [each for each in (active, *Layout) if (path / FOLDERS[each]).is_dir()]
    if layout is not None and layout not in present:
        raise InspectorError(f"{path} has no {layout} store: the folder {FOLDERS[layout]} does not exist.")
    return Home(path, active, layout or next(iter(present), active), config=config, problems=problems)


def _require_folder(path: Path) -> None:
    try:
        os.scandir(path).close()
    except (OSError, ValueError) as error:
        known: dict[type, str] = {FileNotFoundError: "does not exist", NotADirectoryError: "is not a folder"}
        fault = known.get(type(error), f"cannot be read: {cause(error)}")
        raise InspectorError(f"The Codex home {path} {fault}. Name one with --home, or try --demo.") from error


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def _setting(config: dict[str, Any], table: str, key: str, default: Any = None) -> Any:
    values = config.get(table)
    return values.get(key, default) if isinstance(values, dict) else default


def read_config(path: Path) -> dict[str, Any]:
    """Codex reads only UTF-8 here, so a file in another encoding must fail for us too."""
    return tomllib.loads(read_limited(path).decode("utf-8-sig"))


def _config_or_problem(path: Path) -> tuple[dict[str, Any], tuple[Problem, ...]]:
    try:
        return read_config(path), ()
    except FileNotFoundError:
        return {}, ()
    except (OSError, ValueError, RecursionError) as error:
        return {}, (Problem(path.name, f"Codex's settings cannot be read: {cause(error)}."),)


def _active_layout(path: Path, config: dict[str, Any]) -> Layout:
    version = _setting(config, "memories", "version")
    if version in tuple(Layout):
        return Layout(version)
    if _setting(config, "memories", "dual_write") is False or (path / FOLDERS[Layout.V1]).exists():
        return Layout.V1
    return Layout.V2
