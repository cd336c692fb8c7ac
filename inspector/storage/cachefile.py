"""A disposable file whose damage is noticed."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from zlib import crc32


def read_cached(path: Path, header: bytes) -> memoryview | None:
    """The body, or None if the file is missing, damaged or was written under another header."""
    try:
        data = memoryview(path.read_bytes())
    except OSError:
        return None
    body = data[len(header) + 4 :]
    return body if data[: len(header) + 4] == header + crc32(body).to_bytes(4) else None


def drop_cached(path: Path) -> None:
    """Remove the file, and any draft of it that a killed process left."""
    with suppress(OSError):
        for old in path.parent.glob(f"{path.stem}.*"):
            old.unlink(missing_ok=True)


def write_cached(path: Path, header: bytes, body: bytes) -> None:
    """A cache that cannot be written costs only time. The old one goes first, since it may hold deleted text."""
    drop_cached(path)
    draft = path.with_suffix(f".{os.getpid()}.tmp")
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            draft.write_bytes(header + crc32(body).to_bytes(4) + body)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
