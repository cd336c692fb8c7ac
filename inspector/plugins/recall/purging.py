"""Erases a purged claim from the passages. The index needs nothing: a purge deletes the whole cache."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from inspector.plugins.recall.passages import Passage, Tier, Writer
from inspector.plugins.recall.store import PassageStore
from inspector.text.meaning import matches
from inspector.workspace import Workspace

_ERASED = "[purged]"


def purge(workspace: Workspace, scrub: Callable[[str], str]) -> None:
    """A copy of Codex's memory goes whole, in any wording. Any other passage loses only the claim's own words."""
    fingerprints = workspace.fixes.purged()

    def scrubbed(passage: Passage) -> Passage:
        is_copy = passage.writer is Writer.CODEX_MEMORY and matches(passage.text, fingerprints)
        text, lead_ins = _ERASED if is_copy else scrub(passage.text), tuple(map(scrub, passage.lead_ins))
        # Without its lead-in, a passage may say the opposite of what was meant.
        is_spent = text.rstrip(".。") == _ERASED or lead_ins != passage.lead_ins
        return replace(
            passage,
            text=text,
            lead_ins=lead_ins,
            source=scrub(passage.source) if isinstance(passage.source, str) else passage.source,
            occasion=passage.occasion and scrub(passage.occasion),
            tier=Tier.ARCHIVED if is_spent else passage.tier,
        )

    store = PassageStore(workspace)
    with closing(store.database):
        if store.count():
            with store.database.transaction():
                store.save([after for before in store.all() if (after := scrubbed(before)) != before])
