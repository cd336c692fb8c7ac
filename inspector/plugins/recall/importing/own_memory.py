"""Passages from Codex's own memory."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from inspector.model import Entry, Kind, Layer, Store
from inspector.plugins.recall.importing.pieces import parts, pieces, without_tags
from inspector.plugins.recall.importing.source import CODEX_MEMORY, Source
from inspector.plugins.recall.passages import Passage, Writer, new_passage, now
from inspector.text.secrets import Secrets

_STATEMENTS = {Kind.PREFERENCE, Kind.PROFILE, Kind.TIP, Kind.KNOWLEDGE, Kind.FAILURE, Kind.NOTE}


def read_codex_memory(store: Store) -> Source:
    """What the summary, MEMORY.md and the notes state, once for each project. No secret is copied."""
    secrets, found = Secrets.of_store(store), dict[object, Passage]()
    for passage in _passages(store):
        if not passage.private and not secrets.repeats(passage.whole):
            found.setdefault((passage.text, passage.lead_ins, passage.projects), passage)
    return Source(CODEX_MEMORY, list(found.values()), secrets)


def stated(store: Store) -> list[Entry]:
    return [entry for entry in store.entries if entry.layer in (Layer.INDEX, Layer.NOTES) and not entry.is_own_note]


def place_of(entry: Entry) -> str:
    return " > ".join((entry.file, *entry.section))


def _passages(store: Store) -> Iterator[Passage]:
    added = now()
    for place, section in groupby(stated(store), place_of):
        for entry, whole in pieces(list(section)):
            if entry.kind not in _STATEMENTS:
                continue
            for text, lead_ins in parts(without_tags(whole), tuple(map(without_tags, entry.lead_ins))):
                yield new_passage(
                    text,
                    lead_ins=lead_ins,
                    projects=entry.projects,
                    time=(_last_updated(store, entry) or added).astimezone(),
                    added=added,
                    source=place,
                    origin=CODEX_MEMORY,
                    writer=Writer.CODEX_MEMORY,
                )


def _last_updated(store: Store, entry: Entry) -> datetime | None:
    tasks = () if entry.group is None else store.groups[entry.group].tasks
    times = [reference.updated for task in tasks for reference in task.references if reference.updated]
    return max((time.astimezone() for time in times), default=None)
