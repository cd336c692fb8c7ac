"""Deletes our own files, and nothing else: `--data` may name a folder that the user also keeps other things in."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from inspector.model import InspectorError
from inspector.storage.files import cause
from inspector.storage.folders import (
    CACHE_FOLDER,
    DEMO_FOLDER,
    JOURNAL_FILE,
    LEDGER_FILE,
    LOG_FILE,
    MODELS_FOLDER,
    PLACE_FILE,
    SETTINGS_FILE,
    SUBFOLDERS,
    WINDOW_FILE,
)

# The first release wrote no PLACE_FILE, so its subfolders are known by these. The list never grows.
_FIRST_RELEASE = ("recall.sqlite", "fix.lock", "cache/conversations.sqlite", "cache/store-v[12].bin")
_SIGNS = (PLACE_FILE, LEDGER_FILE, *_FIRST_RELEASE)
_SHARED = (SETTINGS_FILE, WINDOW_FILE, LOG_FILE, f"{MODELS_FOLDER}/models--*", f"{MODELS_FOLDER}/.locks")


def erase(data_root: Path, *, everything: bool = False) -> None:
    """Delete the cache of every home or, with `everything`, all of our data."""
    try:
        homes = list(_home_folders(data_root))
        if everything and (unfinished := [folder for folder in homes if (folder / JOURNAL_FILE).exists()]):
            raise InspectorError(
                f"Nothing was erased: {unfinished[0]} holds a fix that is not finished. Open that home first."
            )
        for path in [*homes, *_shared(data_root)] if everything else [folder / CACHE_FOLDER for folder in homes]:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    except OSError as error:
        raise InspectorError(
            f"{error.filename or data_root} cannot be erased: {cause(error)}. If the app is open elsewhere, close it."
        ) from error
    for folder in (data_root / MODELS_FOLDER, data_root) if everything else ():
        with suppress(OSError):
            folder.rmdir()


def _home_folders(root: Path) -> Iterator[Path]:
    for folder in root.glob(SUBFOLDERS):
        is_folder = folder.is_dir() and not folder.is_symlink()
        if is_folder and (not any(folder.iterdir()) or any(any(folder.glob(sign)) for sign in _SIGNS)):
            yield folder


def _shared(root: Path) -> Iterator[Path]:
    for pattern in _SHARED:
        yield from root.glob(pattern)
    demo = root / DEMO_FOLDER
    if (demo / "codex" / "config.toml").exists() and (demo / "projects").is_dir():
        yield demo
