"""Loads the store that a home shows, parsing only the files that changed since the last time."""

from __future__ import annotations

import marshal
import sys
import time
from contextlib import suppress
from dataclasses import fields
from operator import attrgetter
from pathlib import Path

from inspector import __version__
from inspector.codex.entries import ParsedFile
from inspector.codex.home import Home
from inspector.codex.store import Parsed, read_store
from inspector.model import OWN_NOTE_SLUG, Entry, Kind, Layer, Store
from inspector.storage.cachefile import read_cached, write_cached

# Raise the number whenever the parser changes.
_FORMAT = f"store 4 {__version__} {sys.implementation.cache_tag}\n".encode()
_REST = attrgetter(*(field.name for field in fields(Entry)[3:]))
_LAYERS, _KINDS = {each.value: each for each in Layer}, {each.value: each for each in Kind}
# A file can be written twice within one tick of its clock, and then keeps its stamp.
_SETTLED_SECONDS = 2


def load_store(home: Home, cache: Path) -> Store:
    path = cache / f"store-{home.layout}.bin"
    before = _load(path)
    known = dict(before)
    store = read_store(home, known=known)
    # Our notes quote what was demoted, and a purged claim must not come back into the cache through them.
    known = {name: parsed for name, parsed in known.items() if OWN_NOTE_SLUG not in name}
    now = time.time()
    for name in [name for name, parsed in known.items() if parsed is not before.get(name)]:
        with suppress(OSError):
            if abs(now - (store.root / name).stat().st_mtime) < _SETTLED_SECONDS:
                del known[name]
    is_same = known.keys() == before.keys() and all(parsed is before[name] for name, parsed in known.items())
    if not is_same or not path.exists():
        _save(path, known)
    return store


def _load(path: Path) -> Parsed:
    body = read_cached(path, _FORMAT)
    if body is None:
        return {}
    return {
        name: (
            stamp,
            ParsedFile([Entry(id_, _LAYERS[layer], _KINDS[kind], *rest) for id_, layer, kind, rest in entries], *more),
        )
        for name, stamp, entries, more in marshal.loads(body)
    }


def _save(path: Path, known: Parsed) -> None:
    body = marshal.dumps(
        [
            (
                name,
                stamp,
                [(entry.id, str(entry.layer), str(entry.kind), _REST(entry)) for entry in file.entries],
                (file.headers, file.titles, file.faults),
            )
            for name, (stamp, file) in known.items()
        ]
    )
    write_cached(path, _FORMAT, body)
