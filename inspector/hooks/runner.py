"""Runs a hook for Codex. Whatever goes wrong, it prints nothing and exits with 0, within seconds."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

Event = Mapping[str, Any]
Say = Callable[[str], None]


def run_hook(
    name: str, seconds: float, arguments: Sequence[str], respond: Callable[[Event, Sequence[str], Say], None]
) -> NoReturn:
    """Read the event called `name` from Codex, and call `respond(event, arguments, say)`. The first argument is the
    Codex home. `say` gives text to the model, and may be called once."""

    def say(text: str) -> None:
        output = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
        print(json.dumps(output), flush=True)

    threading.Timer(seconds, os._exit, [0]).start()
    with suppress(BaseException):
        event = json.loads(sys.stdin.buffer.read())
        if not _is_consolidation(event, Path(arguments[0])):
            respond(event, arguments, say)
    os._exit(0)  # unloading the libraries would only keep the user waiting


def _is_consolidation(event: Event, home: Path) -> bool:
    """Codex's consolidation agent works in the memory folder, and would turn a hook's words into memory."""
    folder = _real(event.get("cwd") or home)
    return any(folder.is_relative_to(_real(store)) for store in home.glob("memories*"))


def _real(path: Path | str) -> Path:
    """Without Windows' prefix for long paths, which `resolve` keeps."""
    return Path(str(path).replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\")).resolve()
