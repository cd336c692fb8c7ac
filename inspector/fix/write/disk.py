"""Reading and writing whole files, exactly and durably."""

from __future__ import annotations

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

from inspector.model import InspectorError

LARGEST_FILE = 64 * 1024 * 1024


def decode(data: bytes) -> str:
    """Text from which `encode` gives back the same bytes, valid or not."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def read(path: Path) -> bytes | None:
    """A file's bytes, or None if there is no such file."""
    try:
        facts = path.stat()
        if not stat.S_ISREG(facts.st_mode):
            raise InspectorError(f"{path} is not an ordinary file, so it cannot be edited.")
        if facts.st_size > LARGEST_FILE:
            raise InspectorError(f"{path} is larger than {LARGEST_FILE >> 20} MB, so it cannot be edited.")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InspectorError(f"{path} cannot be read: {error.strerror}.") from error


def write_new(path: Path, data: bytes, *, like: Path | None = None, mode: int | None = None) -> None:
    """Create a file and wait until it is on the disk. It gets the owner and permissions of `like`, or `mode`."""
    private = like is not None or mode is not None
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if like is not None:
        if sys.platform != "win32":
            facts = like.stat()
            with suppress(PermissionError):  # only root may give a file away
                os.chown(path, facts.st_uid, facts.st_gid)
        with suppress(PermissionError):  # some mounted drives have no permissions to set
            shutil.copystat(like, path)
        os.utime(path)
    elif mode is not None:
        with suppress(PermissionError):
            path.chmod(mode)


def sync_folder(folder: Path) -> None:
    """Make a rename durable. Windows and some network folders cannot, and that is no reason to stop."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
