"""Finds a home's private folder, also after the home was moved or is reached by another path."""

import os
from contextlib import suppress
from pathlib import Path

from inspector.codex.home import Home
from inspector.storage.folders import PLACE_FILE, home_folder, home_folders, own_folder, record_place


def data_folder(root: Path, home: Home) -> tuple[Path, Path]:
    """A home's private folder, and the real path of its owner: the home, or the one whose memory folder it is."""
    here, folders = home.path.resolve(), home_folders(root, home.path)
    own = own_folder(here, folders)
    # Once a home is known, only a folder whose home is lost, or has become a link, can turn out to be its own.
    is_known = own is not None and folders[own] is not None
    others = {
        folder: place
        for folder, place in folders.items()
        if folder != own and not (is_known and place is not None and _is_in_place(place))
    }
    found = None
    if others and here.is_dir():
        from inspector.ledger.homes import earlier_folder

        found = earlier_folder(root, home, own, others)
    folder, owner = found or (own or home_folder(root, here), here)
    if folders.get(folder) != owner:
        record_place(folder, owner)
    if own is not None and own != folder:
        with suppress(OSError):
            (own / PLACE_FILE).unlink()
    return folder, owner


def _is_in_place(place: Path) -> bool:
    return os.path.realpath(place) == str(place) and os.path.isdir(place)  # noqa: PTH112 - never raises
