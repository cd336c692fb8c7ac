"""Finds the few entries of a store that give a secret away, searching only the files that changed."""

from __future__ import annotations

from hashlib import blake2b
from pathlib import Path

from inspector.model import Entry, Store
from inspector.storage.cache import load_cached, save_cached
from inspector.text.secrets.sightings import sightings, sightings_in


def entries_with_secrets(store: Store, folder: Path, code_stamp: str) -> list[Entry]:
    """Those that may hold a secret, or stand under a heading that may. Only their ids are cached."""
    path = folder / f"secrets-{store.layout}.bin"
    known: dict[bytes, set[str]] = load_cached(path, code_stamp) or {}
    found = {}
    for entries in store.by_file.values():
        # An id stands for an entry's text and headings.
        words = "".join([entry.id + "".join(entry.lead_ins) for entry in entries])
        key = blake2b(words.encode(errors="replace"), digest_size=16).digest()
        found[key] = known[key] if key in known else _search(entries)
    if found != known:
        save_cached(path, found, code_stamp)
    ids = set().union(*found.values())
    return [entry for entry in store.entries if entry.id in ids]


def _search(entries: list[Entry]) -> set[str]:
    telling = set(filter(sightings, {heading for entry in entries for heading in entry.section}))
    return {entry.id for entry in entries if sightings_in(entry) or not telling.isdisjoint(entry.section)}
