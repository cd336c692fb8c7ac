"""Where our own data lives, and erasing it and nothing else: `--data` may name a folder that holds other things."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from itertools import count
from pathlib import Path

from inspector.model import InspectorError
from inspector.storage.files import cause, write_atomic
from inspector.text.paths import user_path

# At the top of the data folder
SETTINGS_FILE = "settings.toml"
WINDOW_FILE = "window.ini"
LOG_FILE = "errors.log"
MODELS_FOLDER = "models"
DEMO_FOLDER = "demo"
# In a home's subfolder
LEDGER_FILE = "ledger.sqlite"
PLACE_FILE = "home.path"  # where that home was last seen
JOURNAL_FILE = "journal.json"  # a fix that is not finished
CACHE_FOLDER = "cache"
SUBFOLDERS = "*-" + "[0-9a-f]" * 12
_OLDEST_SQLITE = (3, 32)


def data_root(named: Path | None = None) -> Path:
    """The folder that holds our settings and one subfolder for each home. It is not created here."""
    chosen = named or os.environ.get("CODEX_INSPECTOR_DATA")
    if not chosen:
        from platformdirs import user_data_path

        chosen = user_data_path("codex-memory-inspector", appauthor=False)
    return user_path(chosen)


def home_folder(root: Path, home: Path) -> Path:
    """The private subfolder for one home, created if needed."""
    real = home.resolve()
    return own_folder(real, home_folders(root, home)) or private_folder(unused_name(root, real))


def home_folders(root: Path, home: Path) -> dict[Path, Path | None]:
    """Every home's subfolder, with the place of that home if it is recorded. `home` is the one being opened."""
    _require_sqlite()
    if Path(os.path.realpath(root)).is_relative_to(home.resolve()):
        raise InspectorError(f"The data folder {root} is inside the Codex home {home}. Name another with --data.")
    folders = sorted(private_folder(root).glob(SUBFOLDERS))
    return {folder: recorded_place(folder) for folder in folders if folder.is_dir()}


def _require_sqlite() -> None:
    """Before any database is opened: an old SQLite fails on our statements, which would look like a damaged file."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        needed, found = (".".join(map(str, each)) for each in (_OLDEST_SQLITE, sqlite3.sqlite_version_info))
        raise InspectorError(
            f"SQLite {needed} or later is needed, and this Python has {found}. "
            "Use a Python that brings a newer one, such as conda's or uv's."
        )


def own_folder(real: Path, folders: dict[Path, Path | None]) -> Path | None:
    recorded = (folder for folder, place in folders.items() if place == real)
    named = (folder for folder, place in folders.items() if place is None and folder.name == folder_name(real))
    return next(recorded, None) or next(named, None)


def folder_name(real: Path, attempt: int = 0) -> str:
    digest = blake2b(os.fsencode(os.path.normcase(real)) + b"\0" * attempt, digest_size=6).hexdigest()
    return f"{real.name.lstrip('.')[:40] or 'home'}-{digest}"


def unused_name(root: Path, real: Path) -> Path:
    """The usual name may belong to a home that once stood at this path."""
    folders = (root / folder_name(real, attempt) for attempt in count())
    return next(
        folder for folder in folders if not (folder / PLACE_FILE).exists() and not (folder / LEDGER_FILE).exists()
    )


def recorded_place(folder: Path) -> Path | None:
    try:
        name = (folder / PLACE_FILE).read_bytes()
    except OSError:
        return None
    return Path(os.fsdecode(name)) if name and b"\0" not in name else None


def record_place(folder: Path, real: Path) -> None:
    with suppress(OSError):  # a full disk must not stop anyone from reading
        write_atomic(folder / PLACE_FILE, os.fsencode(real), durable=False)


def private_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InspectorError(f"The data folder {folder} cannot be created: {error.strerror}.") from error
    return folder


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
