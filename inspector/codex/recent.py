"""How the newest threads began. It reads only the first lines of a few rollouts, so that every start can afford it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import orjson

from inspector.codex.json_values import mapping, string
from inspector.codex.rollout_files import key_in, open_rollout
from inspector.codex.speech import said_in
from inspector.model import Layout
from inspector.storage.limits import MB

_MOST_ROLLOUTS = 40
_OPENING_LINES = 12


@dataclass(frozen=True, slots=True)
class Start:
    """`release` is that of the Codex that ran the thread, and `layout` the store whose summary it was sent."""

    time: datetime
    cwd: str
    is_scripted: bool
    release: tuple[int, int] | None
    layout: Layout | None


def recent_starts(home: Path) -> Iterator[Start]:
    """Newest first. Forks and sub-agents are left out, since they open with a copy of what an older thread got."""
    for path in islice(_newest_first(str(home / "sessions"), depth=3), _MOST_ROLLOUTS):
        with suppress(OSError, ValueError, OverflowError, RecursionError):
            if start := _start(path):
                yield start


def _newest_first(folder: str, depth: int) -> Iterator[str]:
    """Folders and files are named by date."""
    with suppress(OSError):
        for name in sorted(os.listdir(folder), reverse=True):  # noqa: PTH208 - names are all that is needed
            if key_in(name):
                yield f"{folder}{os.sep}{name}"
            elif depth and name.isdigit():
                yield from _newest_first(f"{folder}{os.sep}{name}", depth - 1)


def _start(path: str) -> Start | None:
    with open_rollout(path) as file:
        head = mapping(orjson.loads(file.readline(MB)))
        meta = mapping(head.get("payload"))
        if any(map(meta.get, ("forked_from_id", "history_base", "parent_thread_id"))):
            return None
        if "subagent" in mapping(meta.get("source")):
            return None
        lines = (file.readline(MB) for _ in range(_OPENING_LINES))
        records = (mapping(orjson.loads(line)) for line in lines if b"## Memory" in line)
        layout = next((said.layout for record in records for said in said_in(record) if said.layout), None)
    version = re.match(r"(\d{1,4})\.(\d{1,4})\.", string(meta.get("cli_version")))
    return Start(
        datetime.fromisoformat(string(head.get("timestamp"))).astimezone(UTC),
        string(meta.get("cwd")),
        meta.get("source") == "exec",
        (int(version[1]), int(version[2])) if version else None,
        layout,
    )
