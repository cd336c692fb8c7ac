"""Objects kept in the cache folder. One that is missing, damaged or outdated is simply not there."""

from __future__ import annotations

import os
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from inspector import __version__

_FORMAT = 7  # raise it whenever a cached class, or the way it is worked out, changes


def load(path: Path, stamp: object = None) -> Any:
    """What `save` put there with the same stamp, or None."""
    try:
        header, _, body = path.read_bytes().partition(b"\n")
    except OSError:
        return None
    return pickle.loads(body) if header == _header(stamp, body) else None


def save(path: Path, value: object, stamp: object = None) -> None:
    """A cache that cannot be written costs only time."""
    body, draft = pickle.dumps(value), path.with_suffix(f".{os.getpid()}.tmp")
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            draft.write_bytes(_header(stamp, body) + b"\n" + body)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _header(stamp: object, body: bytes) -> bytes:
    return ascii((_FORMAT, __version__, stamp, crc32(body))).encode()
