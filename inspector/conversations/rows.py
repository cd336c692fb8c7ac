"""How turns are packed into the cache's rows, and unpacked again."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable
from hashlib import blake2b
from itertools import product

from inspector.codex.reading import Row
from inspector.conversations.database import POSITION_BITS
from inspector.model import Channel, Citation, Speaker

VOICES = list(product(Speaker, Channel))
VOICE = {voice: code for code, voice in enumerate(VOICES)}
TYPED = (VOICE[Speaker.USER, Channel.MESSAGE], VOICE[Speaker.USER, Channel.ANSWER])
SEARCHED = (*TYPED, VOICE[Speaker.ASSISTANT, Channel.MESSAGE], VOICE[Speaker.ASSISTANT, Channel.PARENT_AGENT])
# The text of a row of `turns`, wherever it is kept.
TEXT = "coalesce(turns.text, (SELECT text FROM shared_texts WHERE shared_texts.id = turns.shared), '')"
_SHARED_FROM = 300  # characters
# `sqlite3` looks for an adapter for each None, which doubles the time of a row. So "" stands for the common NULLs.
_INSERT = (
    "INSERT OR REPLACE INTO turns "
    "VALUES (?, ?, ?, ?, nullif(?, ''), ?, ?, ?, nullif(?, ''), nullif(?, ''), nullif(?, ''), NULL, ?)"
)


def id_range(file_id: int) -> tuple[int, int]:
    """The first and last id that a file's turns can have."""
    return file_id << POSITION_BITS, ((file_id + 1) << POSITION_BITS) - 1


def insert(connection: sqlite3.Connection, file_id: int, rows: Iterable[Row]) -> None:
    """Injected text that comes with every thread, such as AGENTS.md and the memory, is stored once."""
    first = file_id << POSITION_BITS
    packed, searched, shared = [], [], []
    for row in rows:
        position, speaker, channel, text, partial, time, ordinal, offset, length, part, cited, layout = row
        voice = VOICE[speaker, channel]
        digest: int | str = ""
        if voice in SEARCHED:
            searched.append((first + position,))
        elif speaker is Speaker.INJECTED and (len(text) >= _SHARED_FROM or channel is Channel.MEMORY):
            digest = int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
            shared.append((digest, text))
        citation = json.dumps([cited.spans, cited.thread_ids]) if cited else ""
        place = (first + position, voice, +partial, time, "" if ordinal is None else ordinal, offset, length, part)
        packed.append((*place, citation, layout.value if layout else "", digest, text if digest == "" else None))
    connection.executemany(_INSERT, packed)
    connection.executemany("INSERT OR IGNORE INTO shared_texts VALUES (?, ?)", shared)
    connection.executemany("INSERT OR IGNORE INTO unindexed VALUES (?)", searched)


def unpack_citation(packed: str) -> Citation:
    spans, thread_ids = json.loads(packed)
    return Citation(tuple(map(tuple, spans)), tuple(thread_ids))
