"""Deletes our own files, and nothing else: `--data` may name a folder that the user also keeps other things in."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from inspector.model import InspectorError
from inspector.storage.files import cause

_HOME_FOLDER = re.compile(r".+-[0-9a-f]{12}", re.DOTALL)
_JOURNAL = "journal.json"
_SIGNS = (
    "home.path",
    "ledger.sqlite",
    "recall.sqlite",
    "fix.lock",
    "cache/conversations.sqlite",
    "cache/store-v[12].bin",
)
_SHARED = ("settings.toml", "window.ini", "errors.log", "models/models--*", "models/.locks")


def erase(data_root: Path, *, everything: bool = False) -> None:
    """Delete the cache of every home or, with `everything`, all of our data."""
    try:
        homes = list(_home_folders(data_root))
        if everything and (unfinished := [folder for folder in homes if (folder / _JOURNAL).exists()]):
            raise InspectorError(
                f"Nothing was erased: {unfinished[0]} holds a fix that is not finished. Open that home first."
            )
        for path in [*homes, *_shared(data_root)] if everything else [folder / "cache" for folder in homes]:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    except OSError as error:
        raise InspectorError(
            f"{error.filename or data_root} cannot be erased: {cause(error)}. If the app is open elsewhere, close it."
        ) from error
    for folder in (data_root / "models", data_root) if everything else ():
        with suppress(OSError):
            folder.rmdir()


def _home_folders(root: Path) -> Iterator[Path]:
    for folder in root.iterdir() if root.is_dir() else ():
        is_named_so = _HOME_FOLDER.fullmatch(folder.name) and folder.is_dir() and not folder.is_symlink()
        if is_named_so and (not any(folder.iterdir()) or any(any(folder.glob(sign)) for sign in _SIGNS)):
            yield folder


def _shared(root: Path) -> Iterator[Path]:
    for pattern in _SHARED:
        yield from root.glob(pattern)
    if (root / "demo" / "codex" / "config.toml").exists() and (root / "demo" / "projects").is_dir():
        yield root / "demo"
