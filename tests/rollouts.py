"""Writes rollouts and databases line by line, for the tests of the readers."""

import json
import sqlite3
from contextlib import closing

import zstandard

from inspector.codex.home import open_home
from inspector.conversations.cache import ConversationCache
from inspector.model import Speaker

A, B, C, D = (f"019c0000-0000-7000-8000-00000000000{letter}" for letter in "abcd")


def meta(thread_id, **more):
    return [("session_meta", {"id": thread_id, "cwd": "/srv/orchard", "source": "cli", **more})]


def typed(text):
    """A user's message in the paginated format."""
    copy = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
    item = {"type": "UserMessage", "id": "u", "content": [{"type": "text", "text": text}]}
    return [("response_item", copy), ("event_msg", {"type": "item_completed", "turn_id": "t", "item": item})]


def lines(*turns, first=None, minute=15):
    """The bytes of some records, a second apart. `first` is the first ordinal of a paginated file."""
    records = [record for turn in turns for record in turn]
    return b"".join(
        json.dumps(
            {
                "timestamp": f"2026-03-02T09:{minute + n // 60:02}:{n % 60:02}.000Z",
                **({} if first is None else {"ordinal": first + n}),
                "type": kind,
                "payload": payload,
            },
            separators=(",", ":"),
            ensure_ascii=False,
        ).encode("utf-8", "backslashreplace")
        + b"\n"
        for n, (kind, payload) in enumerate(records)
    )


def write(home, name, data, folder="sessions/2026/03/02", suffix=".jsonl"):
    path = home.path / folder / f"rollout-2026-03-02T09-15-00-{name}{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def packed(data):
    return zstandard.ZstdCompressor().compress(data)


def conversations(home):
    return ConversationCache(open_home(home.path), home.path.parent / "cache")


def spoken(cache, thread_id, speaker=Speaker.USER):
    return [turn.text for turn in cache.turns(thread_id) if turn.speaker is speaker]


def database(path, keep_open=False, **tables):
    """A database in WAL mode. While the returned connection is open, its rows are only in the log."""
    connection = sqlite3.connect(path, isolation_level=None)
    connection.execute("PRAGMA journal_mode = WAL")
    for table, rows in tables.items():
        names = list(dict.fromkeys(name for row in rows for name in row))
        connection.execute(f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(names)})")
        values = [[row.get(name) for name in names] for row in rows]
        connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(names))})", values)
    if not keep_open:
        connection.close()
    return closing(connection)


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}
