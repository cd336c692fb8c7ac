"""Reads a SQLite database without leaving a trace, also while Codex writes to it."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from inspector.model import InspectorError, Problem
from inspector.storage.files import Stamp, cause, open_regular, stamp

T = TypeVar("T")
_ATTEMPTS = 6


class UnreadableDatabase(InspectorError):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.problem.file}: {self.problem.message}"


def database_stamp(path: Path | None) -> tuple[Stamp, ...]:
    """Differs whenever rows may have changed."""
    return (stamp(path), stamp(f"{path}-wal")) if path else ()


def read_snapshot(path: Path, read: Callable[[sqlite3.Connection], T]) -> T:
    """Run `read` on one consistent state of a database. Raises UnreadableDatabase.

    An ordinary read-only connection would leave `-wal` and `-shm` files behind. So a database with nothing in its
    log is opened as immutable, and any other is copied with its log. If Codex wrote meanwhile, we try again.
    """
    reason = "Codex kept writing to it"
    for attempt in range(_ATTEMPTS):
        time.sleep(0.02 * attempt)
        before = database_stamp(path)
        try:
            open_regular(path).close()
            if before[1][0] > 0:
                result = _read_copy(path, read)
            else:
                result = _read(f"file://{_uri_path(path)}?mode=ro&immutable=1", read)
        except (OSError, sqlite3.Error, MemoryError, UnicodeDecodeError) as error:
            if database_stamp(path) == before:
                reason = cause(error)
                break
        else:
            # A log that only grew is still a consistent copy: SQLite ignores a frame that is cut short.
            if database_stamp(path)[0] == before[0]:
                return result
    raise UnreadableDatabase(Problem(path.name, f"The database cannot be read: {reason}."))


def _uri_path(path: Path) -> str:
    """SQLite refuses a host in a URI, so a network share goes into the path."""
    uri = path.absolute().as_uri().removeprefix("file:")
    return uri[2:] if uri.startswith("///") else uri


def _read_copy(path: Path, read: Callable[[sqlite3.Connection], T]) -> T:
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory(prefix="codex-inspector-") as folder:
        copy = Path(folder, "copy.sqlite")
        for suffix in ("", "-wal"):
            with open_regular(Path(f"{path}{suffix}")) as source, Path(f"{copy}{suffix}").open("wb") as target:
                shutil.copyfileobj(source, target)
        return _read(f"file://{_uri_path(copy)}?mode=ro", read)


def _read(uri: str, read: Callable[[sqlite3.Connection], T]) -> T:
    with closing(sqlite3.connect(uri, uri=True)) as database:
        database.text_factory = lambda data: data.decode("utf-8", "replace")
        database.row_factory = sqlite3.Row
        return read(database)
