"""Makes the standard streams behave alike on every system."""

from __future__ import annotations

import errno
import io
import os
import sys
from pathlib import Path
from typing import Any


def prepare_streams() -> None:
    """A stream may be closed, as under a scheduler, and a terminal may be unable to show every character. A pipe or a
    file gets UTF-8, since the code page that Windows gives it would lose text."""
    if os.name == "nt" and _is_redirected(sys.stdout):
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(_WindowsPipe(sys.stdout.fileno(), "w", closefd=False)), "utf-8")
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, Path(os.devnull).open("r+", encoding="utf-8", errors="replace"))  # noqa: SIM115
        elif name != "stdin" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    if os.name == "nt" and _is_redirected(sys.stdin) and sys.stdin.isatty():  # NUL, where nobody can answer
        sys.stdin = io.TextIOWrapper(io.BytesIO(), "utf-8")


def _is_redirected(stream: object) -> bool:
    """On Windows, where a console has a class of its own. Without buffering, `buffer` is the file itself."""
    buffer = getattr(stream, "buffer", None)
    return isinstance(getattr(buffer, "raw", buffer), io.FileIO)


class _WindowsPipe(io.FileIO):
    """Windows reports a reader that has left as an invalid argument."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError from error
            raise
