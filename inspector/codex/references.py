"""Reads the pointers, folders and times that Codex writes into memory text."""

from __future__ import annotations

import re
from datetime import UTC, datetime

from inspector.model import Reference

TASK_HEADING = re.compile(r"Task (\d{1,6})\b[:.]? ?(.*)", re.IGNORECASE)
THREAD_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_FILE = re.compile(r"(?:rollout_summaries|extensions/ad_hoc/notes)/[^\s()`\[\],;]{1,250}\.md")
_THREAD = re.compile(r"thread_id[=:] ?`?([0-9A-Za-z][\w-]{0,80})")
_CWD = re.compile(r"cwd=(.{1,1000}?)(?:[,;] ?(?:rollout_path|updated_at|thread_id|reuse_rule)=|; |$)")
_UPDATED = re.compile(r"updated_at=([\d:TZ.+-]{10,40})")
_NOTE_TIME = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:[T_-](\d\d)-?(\d\d)-?(\d\d))?")
_PATH_START = re.compile(r"[/~\\]|\$HOME|[A-Za-z]:[\\/]")
_BETWEEN_PATHS = re.compile(r" (?:and|or|plus|[+/&|]) |[,，、] ?| \(")


def parse_time(text: str | None) -> datetime | None:
    try:
        time = datetime.fromisoformat((text or "").strip())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def note_time(file: str) -> datetime | None:
    """The time in a note's name. It has no zone, and is taken for UTC."""
    found = _NOTE_TIME.match(file.rpartition("/")[2])
    return parse_time("{}-{}-{}T{}:{}:{}".format(*found.groups("00"))) if found else None


def parse_reference(text: str) -> Reference | None:
    """The rollout summary, note or thread that a line points to."""
    file, thread = _FILE.search(text.replace("\\", "/")), _THREAD.search(text)
    if not (file or thread):
        return None
    updated = _UPDATED.search(text)
    return Reference(
        file[0] if file else None,
        thread[1] if thread else None,
        next(iter(cwd_folders(text)), None),
        parse_time(updated[1]) if updated else None,
    )


def cwd_folders(text: str) -> tuple[str, ...]:
    found = _CWD.match(text, max(text.find("cwd="), 0))
    return folders(found[1]) if found else ()


def folders(scope: str) -> tuple[str, ...]:
    """The absolute paths in a scope, which may name several, or be prose."""
    parts = (part.strip(" `.") for part in _BETWEEN_PATHS.split(scope))
    return tuple(part for part in parts if _PATH_START.match(part))
