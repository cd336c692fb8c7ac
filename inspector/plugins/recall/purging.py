"""Erases a purged claim from the passages. The index needs nothing: a purge deletes the whole cache."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, replace

from inspector.plugins.recall.database import FILE, Database
from inspector.plugins.recall.passages import Tier, Writer
from inspector.plugins.recall.store import PassageStore
from inspector.text.fingerprints import matches
from inspector.workspace import Workspace

_ERASED = "[purged]"


def purge(workspace: Workspace, scrub: Callable[[str], str]) -> None:
    """A copy of Codex's memory goes whole, in any wording. Any other passage loses only the claim's own words."""
    fingerprints = workspace.fixes.purged()
    with closing(Database(workspace.data / FILE)) as database:
        store = PassageStore(database)
        for passage in store.all():
            is_copy = passage.writer is Writer.CODEX_MEMORY and matches(passage.text, fingerprints)
            text = _ERASED if is_copy else scrub(passage.text)
            evidence = tuple(replace(said, text=scrub(said.text)) for said in passage.evidence)
            if (text, evidence) != (passage.text, passage.evidence):
                tier = Tier.ARCHIVED if text.rstrip(".。") == _ERASED else passage.tier
                store.update(passage.id, text=text, evidence=json.dumps(list(map(asdict, evidence))), tier=tier)
