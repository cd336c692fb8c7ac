"""Finds a home's data folder again after the home was moved or linked, or when only its memory folder is named.

Nothing is written into a home, so a moved one is known by what it holds. The data folder keeps its name, since
installed hooks refer to it. It changes hands only when the home is no longer at its old place. Where that is in
doubt, the folder is copied, so that a copy of a home never takes anything from the original.
"""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from inspector.codex.home import FOLDERS, Home, default_home
from inspector.codex.references import THREAD_ID
from inspector.ledger.ledger import Ledger
from inspector.ledger.versions import Versions
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE, InspectorError, Layout
from inspector.storage.database import copy_database
from inspector.storage.files import decode, read_limited, rename
from inspector.storage.folders import CACHE_FOLDER, LEDGER_FILE, PLACE_FILE, folder_name, unused_name

_NOT_USER_DATA = (CACHE_FOLDER, f"{PLACE_FILE}*", "*.lock", "journal.*", ".*.tmp", "*-journal", "*-wal", "*-shm")
_MAIN_FILES = (SUMMARY_FILE, HANDBOOK_FILE)


def earlier_folder(
    root: Path, home: Home, own: Path | None, others: dict[Path, Path | None]
) -> tuple[Path, Path] | None:
    """The folder that holds what the user decided about this home under another path, and the home that owns it now.

    `own` is the folder that the home already has, and `others` has the recorded place of each other folder.
    """
    if own is not None and _holds_decisions(own):
        return None
    here = home.path.resolve()
    for folder in sorted(others, key=_last_change, reverse=True):
        with suppress(OSError, InspectorError, sqlite3.Error):  # another home's trouble must not stop this one
            old = others[folder] or _place_by_name(folder, home)
            is_alias = old is not None and _is_same(old, home)
            if (own is not None or not is_alias) and not _holds_decisions(folder):
                continue
            if old is not None and is_alias and home.bare and old.resolve() != here:
                return folder, old.resolve()  # the memory folder of a known home
            if is_alias or _has_left(folder, old, home):
                is_sure = is_alias or (old is not None and not old.exists())
                found = folder if is_sure else _copy(folder, unused_name(root, here))
                if old is not None:
                    _move_undo_data(found, old, home)
                return found, here
    return None


def _is_same(old: Path, home: Home) -> bool:
    """Whether a path leads to this home, to its memory folder, or to the home whose memory folder this is."""
    then, here = old.resolve(), home.path.resolve()
    inner, outer = (here, then) if home.bare else (then, here)
    return then == here or inner in (store.resolve() for store in _stores(outer))


def _stores(place: Path) -> list[Path]:
    return [place / name for name in FOLDERS.values()]


def _has_left(folder: Path, old: Path | None, home: Home) -> bool:
    """Whether this is the folder's home, and no mere copy of one that is still in its place."""
    here = home.path.resolve()
    with closing(Ledger(folder / LEDGER_FILE)) as ledger:
        if not _describes(ledger, here):
            return False
        is_back = folder.name == folder_name(here)
        return is_back or old is None or not _describes(ledger, old)


def _describes(ledger: Ledger, place: Path) -> bool:
    """Whether a store there has a note of one of the fixes, or a thread or most lines of the latest saved version."""
    stores = [store for store in (place, *_stores(place)) if store.is_dir()]
    notes = [made.detail["note_file"] for made in ledger.decisions() if made.detail.get("note_file")]
    if any((store / note).is_file() for store in stores for note in notes):
        return True
    now = "\n".join(_text(store / file) for store in stores for file in _MAIN_FILES)
    then = "\n".join(_latest_versions(ledger)) or "\n".join(made.text for made in ledger.decisions())
    if set(THREAD_ID.findall(then)).intersection(THREAD_ID.findall(now)):
        return True
    lines = _claims(then)
    return len(lines & _claims(now)) * 2 > len(lines)


def _latest_versions(ledger: Ledger) -> Iterator[str]:
    for versions in (Versions(ledger, layout) for layout in Layout):
        yield from (versions.text(seen.digest) for seen in map(versions.latest, _MAIN_FILES) if seen)


def _claims(text: str) -> set[str]:
    return {line.strip("-* \t") for line in text.splitlines() if not line.startswith("#")} - {"", "v1"}


def _text(path: Path) -> str:
    try:
        return decode(read_limited(path))
    except OSError:
        return ""


def _place_by_name(folder: Path, home: Home) -> Path | None:
    """Where a folder with no record had its home: a likely path that gives the folder's name."""

    def likely() -> Iterator[Path]:
        near = (home.path, home.path.parent, home.path.resolve().parent)
        usual = (default_home(), Path.home() / ".codex")
        for place in (*near, *usual, *map(Path.resolve, usual)):
            yield from (place, place.parent.resolve() / place.name, *_stores(place))
        with closing(Ledger(folder / LEDGER_FILE)) as ledger:
            for path in _stored_paths(ledger, "weaves"):
                yield from path.parents
        with suppress(OSError):
            yield from home.path.resolve().parent.iterdir()

    return next((place for place in likely() if folder_name(place) == folder.name), None)


def _holds_decisions(folder: Path) -> bool:
    """Also true of a plugin's data. Saved versions do not count: merely opening a home makes them."""
    if any(not path.name.startswith("ledger.") for path in _user_data(folder)):
        return True
    try:
        with closing(Ledger(folder / LEDGER_FILE)) as ledger:
            return bool(ledger.rows("SELECT 1 FROM decisions LIMIT 1"))
    except InspectorError:
        return True  # the damage is reported when the ledger is used


def _user_data(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if not any(map(path.match, _NOT_USER_DATA))]


def _last_change(folder: Path) -> float:
    try:
        return (folder / LEDGER_FILE).stat().st_mtime
    except OSError:
        return 0


def _copy(folder: Path, target: Path) -> Path:
    with TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, "draft")
        shutil.copytree(folder, draft, ignore=shutil.ignore_patterns(*_NOT_USER_DATA))
        for path in draft.glob("*.sqlite"):
            copy_database(folder / path.name, path)
        rename(draft, target)
    return target


def _move_undo_data(folder: Path, old: Path, home: Home) -> None:
    """Undo must write where the home is now. Files outside the home keep their paths."""
    with closing(Ledger(folder / LEDGER_FILE)) as ledger:
        moves = [
            (table, os.fsencode(_moved(path.relative_to(old), home)), os.fsencode(path))
            for table in ("weaves", "made_folders")
            for path in _stored_paths(ledger, table)
            if path.is_relative_to(old)
        ]
        if moves:
            with ledger.transaction() as db:
                for table, new, stored in moves:
                    db.execute(f"UPDATE OR IGNORE {table} SET path = ? WHERE path = ?", (new, stored))


def _moved(inside: Path, home: Home) -> Path:
    first = inside.parts[0] if inside.parts else ""
    if home.bare and first in FOLDERS.values():
        return home.path.resolve() / inside.relative_to(first)
    is_in_store = first in (*_MAIN_FILES, "extensions") or (first == "skills" and (home.store_path() / inside).exists())
    return (home.store_path() if is_in_store else home.path).resolve() / inside


def _stored_paths(ledger: Ledger, table: str) -> list[Path]:
    return [Path(os.fsdecode(name)) for (name,) in ledger.rows(f"SELECT path FROM {table}")]
