"""Where curated files are, and the changes to them that become one plan."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.model import InspectorError, Layout
from inspector.storage.files import decode, is_utf16, read_file
from inspector.text.paths import user_path
from inspector.text.secrets import Secrets

if TYPE_CHECKING:
    from inspector.model.plan import Plan
    from inspector.workspace import Workspace

LARGEST_FILE = 8 << 20
_WIDE_TEXT = re.compile(rb"(?:[ -~]\0){8}")  # what Windows PowerShell appends with >>

GLOBAL = "global"
SETTING = "curated.global_root"
PROJECT_ROOT = (".codex", "memory")
_STORE_NAMES = ("memories", "memories_v2")


class Files:
    """Each file is read once. `read` sees what `write` was given, and nothing reaches the disk but through a plan."""

    def __init__(self) -> None:
        self._found: dict[Path, bytes | None] = {}
        self._changed: dict[Path, bytes | None] = {}

    def exists(self, path: Path) -> bool:
        return self._content(path) is not None

    def read(self, path: Path, if_missing: bytes = b"") -> bytes:
        """As UTF-8."""
        if (data := self._content(path)) is None:
            return if_missing
        if is_utf16(data):
            return decode(data).encode()
        if b"\0" in data and _WIDE_TEXT.search(data):
            raise InspectorError(f"{path} is partly UTF-16, so it cannot be read. Save it as UTF-8.")
        return data

    def write(self, path: Path, data: bytes | None, within: Path | None = None) -> None:
        """`within` is the folder that the file must really be in, so that a link cannot lead a curator out of it."""
        if within is not None and not real(path).is_relative_to(real(within)):
            raise InspectorError(f"{path} leads out of {within}, and a curator edits only its own root.")
        if is_utf16(self._content(path) or b""):
            raise InspectorError(f"{path} is UTF-16, which Codex cannot append to. Save it as UTF-8 first.")
        self._changed[path] = data

    def pretend(self, path: Path, data: bytes) -> None:
        """Take `data` for what is on disk, for a dry run. Its plan must never be applied."""
        self._found[path] = data

    def changes(self) -> dict[Path, bytes | None]:
        return dict(self._changed)

    def plan(self, workspace: Workspace, title: str, *warnings: str) -> Plan:
        """The preview shows no secret, not even one that it removes."""
        before = {path: self._found[path] for path in self._changed}
        texts = filter(None, self._found.values())
        secrets = workspace.secrets | Secrets.of(*(data.decode("utf-8", "replace") for data in texts))
        plan = workspace.fixes.plan_files(secrets.mask(title), self._changed, before)
        changes = tuple(replace(change, diff=secrets.mask(change.diff)) for change in plan.changes)
        return replace(plan, changes=changes, warnings=(*plan.warnings, *warnings))

    def _content(self, path: Path) -> bytes | None:
        if path not in self._found:
            self._found[path] = read_file(path, LARGEST_FILE)
        return self._changed.get(path, self._found[path])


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
