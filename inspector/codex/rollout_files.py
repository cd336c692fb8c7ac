"""Finds rollouts by the ids in their names, and opens them."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from io import BufferedReader, RawIOBase
from pathlib import Path
from typing import Any

from inspector.model import Problem
from inspector.storage.files import MISSING, cause, open_regular, stamp, walk
from inspector.storage.limits import MAX_RATIO, MB, max_unpacked
from inspector.text.wording import well_formed

ARCHIVE = "archived_sessions"
_RECENT = 30  # threads that an audit reads though memory does not point to them
_NAME = re.compile(r"rollout-(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d)-([0-9A-Za-z-]+)(?:_([0-9A-Za-z-]+))?\.jsonl(?:\.zst)?")
_BUFFER = 1 << 18


class RolloutFiles:
    """The rollouts of a home at one moment.

    A file's key is its thread's id or, for the segment that a revert starts, the segment's id. A rollout that is
    there twice counts once: plain before compressed, and live before archived.
    """

    def __init__(self, home: Path) -> None:
        self.paths: dict[str, str] = {}
        self.problems: list[Problem] = []
        self.home = home
        self._owners: dict[str, str] = {}
        self._segments: dict[str, list[str]] = {}
        for top in ("sessions", ARCHIVE):
            for folder, names in walk(home / top, self._refuse):
                for name in names:
                    if found := _NAME.fullmatch(name):
                        self._add(folder + name, found[2], found[3])
                    elif name.endswith((".jsonl", ".jsonl.zst")):
                        self._add(folder + name, _id_inside(folder + name) or well_formed(name), None)

    def keys(self, thread_id: str) -> list[str]:
        """The keys of a thread's files, oldest first."""
        first = [thread_id] if thread_id in self.paths and thread_id not in self._owners else []
        return first + sorted(self._segments.get(thread_id, ()))

    def thread_of(self, key: str) -> str:
        return self._owners.get(key, key)

    def follow(self, key: str) -> bool:
        """Look for a file that has vanished where Codex moves rollouts to: compressed, or into the archive."""
        folder, name = os.path.split(self.paths[key].removesuffix(".zst"))
        for path in (f"{each}{os.sep}{name}{end}" for each in (folder, self.home / ARCHIVE) for end in ("", ".zst")):
            if path != self.paths[key] and stamp(path) != MISSING:
                self.paths[key] = path
                return True
        return False

    def recent_threads(self) -> list[str]:
        """Chosen by their files' names, so that what is indexed so far makes no difference."""
        return list(dict.fromkeys(map(self.thread_of, self.newest_first()[:_RECENT])))

    def newest_first(self) -> list[str]:
        """Every key, by the time in its file's name."""
        return sorted(self.paths, key=lambda key: self.paths[key].rpartition(os.sep)[2], reverse=True)

    def shown(self, path: str) -> str:
        """A path as a Problem names it."""
        return well_formed(path.removeprefix(f"{self.home}{os.sep}").replace(os.sep, "/"))

    def is_archived(self, path: str) -> bool:
        return path.startswith(f"{self.home}{os.sep}{ARCHIVE}{os.sep}")

    def _add(self, path: str, thread_id: str, segment: str | None) -> None:
        key = segment or thread_id
        if key not in self.paths:
            self.paths[key] = path
            if segment:
                self._owners[key] = thread_id
                self._segments.setdefault(thread_id, []).append(key)
        elif is_packed(self.paths[key]) and not is_packed(path):
            self.paths[key] = path

    def _refuse(self, folder: str, error: OSError) -> None:
        self.problems.append(Problem(self.shown(folder), f"The folder cannot be listed: {cause(error)}."))


def key_in(path: str) -> str | None:
    """The key in a path that Codex stored, on any system."""
    found = _NAME.search(path)
    return (found[3] or found[2]) if found else None


def time_in(path: str) -> datetime | None:
    """When a rollout began, going by its name, which is in the local time of the machine that wrote it."""
    found = _NAME.search(path)
    try:
        return (
            datetime.fromisoformat(found[1][:10] + found[1][10:].replace("-", ":")).astimezone(UTC) if found else None
        )
    except (ValueError, OverflowError, OSError):
        return None


def is_packed(path: str) -> bool:
    return path.endswith(".zst")


@contextmanager
def open_rollout(path: str) -> Iterator[BufferedReader]:
    """A rollout's bytes, unpacked. Seek only forward. Damage, and a `.zst` past its limit, raise OSError."""
    with open_regular(path, _BUFFER) as file:
        yield BufferedReader(_Unpacked(file), _BUFFER) if is_packed(path) else file


class _Unpacked(RawIOBase):
    """Unpacks a little at a time, across frames. The library's own stream does not notice a file that is cut short."""

    _STEP = 1024  # packed bytes, which expand to at most 32 MB

    def __init__(self, file: BufferedReader) -> None:
        import zstandard

        self._file, self._zstd = file, zstandard.ZstdDecompressor()
        self._error = zstandard.ZstdError
        self._frame = self._zstd.decompressobj()
        self._limit = max_unpacked(os.fstat(file.fileno()).st_size)
        self._ready = memoryview(b"")
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        target = offset + (self._position if whence == os.SEEK_CUR else 0)
        while self._position < target and self._take(target - self._position):
            pass
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._take(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    @cached_property
    def _is_within_limit(self) -> bool:
        """Looks ahead, since unpacking alone is a hundred times faster than reading what comes out."""
        resume, size = self._file.tell(), 0
        self._file.seek(0)
        stream = type(self._zstd)().stream_reader(self._file, read_across_frames=True, closefd=False)
        with suppress(self._error):  # reading will come to the damage
            while size <= self._limit and (piece := stream.read(MB)):
                size += len(piece)
        self._file.seek(resume)
        return size <= self._limit

    def _take(self, most: int) -> memoryview:
        if self._position > MAX_RATIO * self._file.tell() and not self._is_within_limit:
            raise OSError(f"It expands past the limit of {self._limit // MB} MB")
        while not self._ready:
            packed = (self._frame.unused_data if self._frame.eof else b"") or self._file.read(self._STEP)
            if not packed:
                if self._frame.eof:
                    break
                raise OSError("The compressed data is cut short")
            if self._frame.eof:
                self._frame = self._zstd.decompressobj()
            try:
                self._ready = memoryview(self._frame.decompress(packed))
            except self._error as error:
                raise OSError(f"The compressed data is damaged ({error})") from error
        data, self._ready = self._ready[:most], self._ready[most:]
        self._position += len(data)
        return data


def _id_inside(path: str) -> str | None:
    """The id of a rollout that someone renamed."""
    try:
        with open_rollout(path) as file:
            found = json.loads(file.readline(MB))["payload"]["id"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
    return well_formed(found) if isinstance(found, str) else None
