"""Objects kept in the cache folder. One that is missing, damaged or outdated is simply not there."""

from __future__ import annotations

import glob
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from inspector import __version__
from inspector.storage.files import draft_prefix, write_atomic


def load_cached(path: Path, stamp: object = None) -> Any:
    """What this release saved there with a stamp of the same `repr`, or None."""
    try:
        header, _, body = path.read_bytes().partition(b"\n")
        return pickle.loads(body) if header == _header(stamp, body) else None
    except (OSError, pickle.UnpicklingError, AttributeError, ImportError):  # a plugin's classes may have changed
        return None


def save_cached(path: Path, value: object, stamp: object = None) -> None:
    """A cache that cannot be written costs only time. The old one goes first, since it may hold deleted text."""
    body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    drop_cached(path)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomic(path, _header(stamp, body) + b"\n" + body, durable=False)


def drop_cached(path: Path) -> None:
    """Remove the file, and any draft of it that a killed process left."""
    with suppress(OSError):
        for old in [path, *path.parent.glob(glob.escape(draft_prefix(path)) + "*")]:
            old.unlink(missing_ok=True)


def drop_every_cached(folder: Path) -> None:
    """Remove the files directly in a cache folder, since any may quote deleted text. Databases and locks stay."""
    for path in folder.glob("*"):
        if path.is_file() and not path.suffix.startswith((".sqlite", ".lock")):
            drop_cached(path)


def _header(stamp: object, body: bytes) -> bytes:
    return ascii((__version__, stamp, crc32(body))).encode()
