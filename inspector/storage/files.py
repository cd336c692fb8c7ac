"""Reads, writes and lists files without hanging on a pipe, circling in a link loop or leaving half a file."""

from __future__ import annotations

import errno
import os
import stat
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BufferedReader, FileIO
from json import detect_encoding
from pathlib import Path

from inspector.model import InspectorError
from inspector.storage.limits import MAX_MEMORY_FILE, MB

Stamp = tuple[int, int, int, int]  # size, time of writing, inode, time of any change
MISSING: Stamp = (-1, 0, 0, 0)
_IN_USE = (5, 32, 33)  # Windows: access denied, sharing violation, lock violation
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4)  # seconds

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID

    _READ, _SHARE_READ_WRITE_DELETE, _EXISTING, _FOLDERS_TOO = 0x8000_0000, 7, 3, 0x0200_0000
    _create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    _create_file.argtypes, _create_file.restype = (LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE), HANDLE

    def _open_for_reading(path: Path | str) -> int:
        """Python's own `open` would stop everyone else from renaming or deleting the file."""
        if "\0" in (name := os.fspath(path)):
            raise ValueError("embedded null character")
        handle = _create_file(name, _READ, _SHARE_READ_WRITE_DELETE, None, _EXISTING, _FOLDERS_TOO, None)
        if handle == HANDLE(-1).value:
            code = ctypes.get_last_error()
            raise OSError(None, ctypes.FormatError(code), name, code)
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)

else:

    def _open_for_reading(path: Path | str) -> int:
        return os.open(path, os.O_RDONLY | os.O_NONBLOCK)


def stamp(path: Path | str) -> Stamp:
    """Differs whenever the file was written or replaced."""
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path for each of 50,000 files is too slow
    except (OSError, ValueError):
        return MISSING
    return status.st_size, status.st_mtime_ns, status.st_ino & 0x7FFF_FFFF_FFFF_FFFF, status.st_ctime_ns


def open_regular(path: Path | str, buffer: int = 1 << 16) -> BufferedReader:
    """Open a file for reading, while Codex stays free to rename or delete it. A pipe, device or folder raises OSError
    at once."""
    descriptor = _open_for_reading(path)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "It is not a regular file")
    return BufferedReader(FileIO(descriptor), buffer)


def read_limited(path: Path | str, limit: int = MAX_MEMORY_FILE) -> bytes:
    """A regular file's bytes. Every failure is an OSError, which `cause` puts into words."""
    with open_regular(path) as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise OSError(errno.EFBIG, f"It is larger than the limit of {limit // MB} MB")
        return file.read()


def read_file(path: Path, limit: int = MAX_MEMORY_FILE) -> bytes | None:
    """`read_limited`, with None for a missing file and an error for the user for any other failure."""
    try:
        return read_limited(path, limit)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InspectorError(f"{path} cannot be read: {cause(error)}.") from error


def decode(data: bytes, errors: str = "replace") -> str:
    """UTF-8, or UTF-16 as Notepad and PowerShell write it, without a byte-order mark."""
    return data.decode(detect_encoding(data), errors)


def is_utf16(data: bytes) -> bool:
    """Codex cannot read such a file, so we show it but never edit it."""
    return detect_encoding(data).startswith("utf-16")


def write_atomic(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Leave either the old file or the whole new one, or raise OSError. `durable` also outlasts a power cut.

    A link is followed. An existing file keeps its permissions, and a new one is private.
    """
    target = Path(os.path.realpath(path))
    descriptor, name = tempfile.mkstemp(".tmp", draft_prefix(target), target.parent)
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(descriptor)
        with suppress(FileNotFoundError, PermissionError):  # some mounted drives have no permissions to set
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        rename(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def draft_prefix(path: Path) -> str:
    """How the name of an unfinished `write_atomic` of this file starts."""
    return f".{path.name[:50]}."


def rename(source: Path, target: Path) -> None:
    """Move `source` over `target`."""
    retry_in_use(lambda: source.replace(target))


def retry_in_use(action: Callable[[], object]) -> None:
    """Run it, and again for a moment while Windows reports that a scanner or another program has the file open."""
    for pause in _PAUSES:
        try:
            action()
            return
        except OSError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        time.sleep(pause)
    action()


def cause(error: BaseException) -> str:
    """An error as a clause, without the path that a Problem already names."""
    text = str(getattr(error, "strerror", None) or error).rstrip(".") or type(error).__name__
    return text[0].lower() + text[1:] if text[1:2].islower() and not text.startswith("Codex") else text


def walk(
    root: Path, on_error: Callable[[str, OSError], None], *, links: bool = True
) -> Iterator[tuple[str, list[str]]]:
    """Each folder under `root`, ending in a separator, with its file names. Hidden folders are left out.

    With `links`, linked folders are followed, since people move large folders to another disk. Each is entered once,
    and a link that leads back up is not.
    """
    folders, linked, seen = [str(root)], list[str](), set()
    while folders or linked:
        folder = (folders or linked).pop()
        names = []
        try:
            status = os.stat(folder)  # noqa: PTH116
            identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(folder)
            if identity in seen:
                continue
            seen.add(identity)
            with os.scandir(folder) as items:
                for item in items:
                    if not _is_folder(item):
                        names.append(item.name)
                    elif item.name.startswith("."):
                        continue
                    elif not item.is_symlink():
                        folders.append(item.path)
                    elif not links:
                        on_error(item.path, OSError("It is a link to a folder, and those are not followed here"))
                    elif not root.resolve().is_relative_to(os.path.realpath(item.path)):
                        linked.append(item.path)
        except FileNotFoundError:
            continue
        except OSError as error:
            on_error(folder, error)
        yield folder + os.sep, names


def _is_folder(item: os.DirEntry[str]) -> bool:
    try:
        return item.is_dir()
    except OSError:
        return False
