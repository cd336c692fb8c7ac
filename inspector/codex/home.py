"""Finds a Codex home, its settings and its active store."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from inspector.codex.active_store import by_settings, other_than, sent_against_settings
from inspector.codex.config import (
    MEMORY_NUMBERS,
    Layer,
    Origin,
    Table,
    feature_key,
    home_layers,
    merged,
    problems_in,
    value_at,
)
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
from inspector.storage.files import cause
from inspector.text.paths import user_path

FOLDERS = {Layout.V1: "memories", Layout.V2: "memories_v2"}
_STORE_SIGNS = (SUMMARY_FILE, HANDBOOK_FILE, RAW_MEMORIES_FILE, SUMMARIES_FOLDER)
_HOME_SIGNS = ("config.toml", "sessions", "archived_sessions")


@dataclass(frozen=True)
class Home:
    """`active` is the layout that Codex reads, and `layout` the one we show. A `bare` home is just a store.

    `sent` is when a thread was last sent the active store, if only that shows it to be the active one.
    """

    path: Path
    active: Layout
    layout: Layout
    bare: bool = False
    layers: tuple[Layer, ...] = ()
    sent: datetime | None = None

    @cached_property
    def config(self) -> Table:
        return merged(self.layers)

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """Faults in the settings. With any, Codex does not start, and `config` may be incomplete."""
        return problems_in(self.layers)

    def require_settings(self) -> None:
        """For a step that is safe only if the settings are known."""
        for problem in self.problems:
            raise InspectorError(f"{self.path / problem.file}: {problem.message}")

    def with_layers(self, more: Iterable[Layer]) -> Home:
        """The same home with more files of settings, each at its rank."""
        layers = sorted((*self.layers, *more), key=lambda layer: list(Origin).index(layer.origin))
        home = replace(self, layers=tuple(layers))
        source = home.source_of("memories", "version") or home.source_of("memories", "dual_write")
        return home if source is None or source in self.layers else replace(home, active=by_settings(home), sent=None)

    def source_of(self, *keys: str) -> Layer | None:
        """The file that decides a setting."""
        return next((layer for layer in reversed(self.layers) if value_at(layer.values, *keys) is not None), None)

    def store_path(self, layout: Layout | None = None) -> Path:
        return self.path if self.bare else self.path / FOLDERS[layout or self.layout]

    @property
    def layouts(self) -> list[Layout]:
        """The layouts whose folder exists."""
        return [self.layout] if self.bare else [layout for layout in Layout if self.store_path(layout).is_dir()]

    def setting(self, table: str, key: str, default: Any = None) -> Any:
        """A value from `[table]` of the settings."""
        value = value_at(self.config, table, key)
        return default if value is None else value

    def feature(self, name: str, default: bool = False) -> bool:
        """A switch under `[features]`, by its present name or its old one."""
        return bool(self.setting("features", feature_key(self.config, name), default))

    def number(self, key: str) -> int:
        """A number under `[memories]`, as Codex uses it."""
        default, least, most = MEMORY_NUMBERS[key]
        value = self.setting("memories", key)
        return min(max(value, least), most) if isinstance(value, int) else default

    @property
    def memory_enabled(self) -> bool:
        """Settings that cannot be read are a problem of their own, and are not taken for "off"."""
        return self.feature("memories", default=bool(self.problems))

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
    home = Home(path, Layout.V2, Layout.V2, layers=home_layers(path))
    home = replace(home, active=by_settings(home))
    sent = sent_against_settings(home)
    active = other_than(home.active) if sent else home.active
    present = [each for each in (active, *Layout) if (path / FOLDERS[each]).is_dir()]
    if layout is not None and layout not in present:
        raise InspectorError(f"{path} has no {layout} store: the folder {FOLDERS[layout]} does not exist.")
    return replace(home, active=active, layout=layout or next(iter(present), active), sent=sent)


def _require_folder(path: Path) -> None:
    try:
        os.scandir(path).close()
    except (OSError, ValueError) as error:
        known: dict[type, str] = {FileNotFoundError: "does not exist", NotADirectoryError: "is not a folder"}
        fault = known.get(type(error), f"cannot be read: {cause(error)}")
        raise InspectorError(f"The Codex home {path} {fault}. Name one with --home, or try --demo.") from error


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)
