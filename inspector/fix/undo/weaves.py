"""The ledger's undo data: a weave for each file that a standing decision changed, and the folders made for them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from inspector.fix.undo.weave import Weave
from inspector.fix.write.disk import real
from inspector.ledger.ledger import Ledger
from inspector.model import InspectorError

_MARKDOWN = (".md", ".markdown")


def new_weave(path: Path) -> Weave:
    return Weave(markdown=path.suffix.lower() in _MARKDOWN)


def load_weave(ledger: Ledger, path: Path) -> Weave:
    rows = ledger.rows("SELECT weave FROM weaves WHERE path = ?", (_keys(ledger).get(path),))
    return _parse(ledger, path, rows[0][0]) if rows else new_weave(path)


def load_weaves(ledger: Ledger, decision: str = "") -> dict[Path, Weave]:
    """The weaves of the files that a decision changed, or all of them."""
    texts = dict(ledger.rows("SELECT path, weave FROM weaves WHERE instr(weave, ?)", (decision,)))
    weaves = {path: _parse(ledger, path, texts[name]) for path, name in _keys(ledger).items() if name in texts}
    return {path: weave for path, weave in weaves.items() if not decision or decision in weave.eras}


def save_weaves(ledger: Ledger, weaves: Mapping[Path, Weave]) -> None:
    with ledger.transaction() as db:
        keys = _keys(ledger)
        for path, weave in weaves.items():
            name = keys.get(path, os.fsencode(path))
            if weave.eras:
                upsert = "INSERT INTO weaves VALUES (?, ?) ON CONFLICT (path) DO UPDATE SET weave = excluded.weave"
                db.execute(upsert, (name, weave.dumps()))
            else:
                db.execute("DELETE FROM weaves WHERE path = ?", (name,))


def _keys(ledger: Ledger) -> dict[Path, bytes]:
    """The key of each file's row, by where the file is now: a folder above it may have become a link."""
    stored = {Path(os.fsdecode(name)): name for (name,) in ledger.rows("SELECT path FROM weaves ORDER BY rowid")}
    keys: dict[Path, bytes] = {}
    for path, name in stored.items():
        now = real(path.parent) / path.name
        keys[path if now in stored or now in keys else now] = name
    return keys


def made_folders(ledger: Ledger) -> set[Path]:
    return {real(Path(os.fsdecode(name))) for (name,) in ledger.rows("SELECT path FROM made_folders")}


def save_made_folders(ledger: Ledger, folders: Iterable[Path]) -> None:
    with ledger.transaction() as db:
        db.execute("DELETE FROM made_folders")
        db.executemany("INSERT INTO made_folders VALUES (?)", [(os.fsencode(folder),) for folder in folders])


def _parse(ledger: Ledger, path: Path, text: str) -> Weave:
    try:
        return Weave.loads(text)
    except (KeyError, TypeError, ValueError) as error:
        raise InspectorError(f"The undo data for {path} in {ledger.path} is damaged ({error}).") from error
