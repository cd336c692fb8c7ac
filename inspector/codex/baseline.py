"""Whether a file was part of the last good consolidation, which Codex commits to the store's `.git`."""

from __future__ import annotations

from hashlib import sha1
from pathlib import Path

from inspector.storage.files import read_limited


class Baseline:
    """Git's index holds the hash of each committed file as plain bytes, so it can be searched without being parsed."""

    def __init__(self, store: Path) -> None:
        self._store = store
        # A repository that the user keeps there themselves says nothing about what Codex has read.
        by_codex = b"codex" in _read(store / ".git" / "logs" / "HEAD")[-400:].lower().partition(b"\t")[0]
        self._index = _read(store / ".git" / "index") if by_codex else b""

    def holds(self, file: str) -> bool | None:
        """None if Codex has left no commit."""
        if not self._index:
            return None
        data = _read(self._store / file)
        return sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).digest() in self._index


def has_baseline(store: Path) -> bool:
    return (store / ".git" / "index").is_file()


def is_committed(store: Path, file: str) -> bool:
    """Whether the last commit has a file of this name, whatever it holds by now."""
    return file.encode() in _read(store / ".git" / "index")


def _read(path: Path) -> bytes:
    try:
        return read_limited(path)
    except OSError:
        return b""
