"""The log of unexpected errors. It says where the code failed, and holds no memory text and no user's path."""

from __future__ import annotations

import platform
from datetime import UTC, datetime
from pathlib import Path
from traceback import walk_tb

from inspector import __version__
from inspector.model import InspectorError
from inspector.storage.folders import LOG_FILE, data_root, private_folder

_MOST_BYTES = 200_000
_MOST_FRAMES = 60


def report_crash(error: BaseException, data: Path | None = None) -> str:
    """Log the error in the data folder, and return the message for the user. It never raises."""
    message = f"Something unexpected went wrong ({type(error).__name__})."
    record = _record(error)
    try:
        path = private_folder(data_root(data)) / LOG_FILE
        earlier = path.read_bytes()[-_MOST_BYTES:] if path.is_file() else b""
        path.write_bytes(earlier + record.encode())
    except (OSError, InspectorError):
        return f"{message} The log could not be written, so here it is:\n{record}"
    return f"{message} The log {path} says where, and holds no memory text: please attach it to a bug report."


def _record(error: BaseException) -> str:
    """An exception's own message is left out, because it may quote whatever was being read."""
    lines = [
        f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} version {__version__}, Python {platform.python_version()}, "
        f"{platform.system()} {platform.machine()}"
    ]
    cause: BaseException | None = error
    for depth in range(5):
        if cause is None:
            break
        code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "errno", None)
        name = f"{type(cause).__module__}.{type(cause).__qualname__}"
        lines.append(f"{'caused by ' if depth else ''}{name}{f' ({code})' if code else ''}")
        lines += [
            f"  {frame.f_globals.get('__name__')}:{number} in {frame.f_code.co_qualname}"
            for frame, number in list(walk_tb(cause.__traceback__))[-_MOST_FRAMES:]
        ]
        cause = cause.__cause__ or cause.__context__
    return "\n".join(lines) + "\n\n"
