"""Which entries a review covers, and what a verdict knows each by."""

from __future__ import annotations

from inspector.model import HANDBOOK_FILE, Entry, Kind, Layer, Store
from inspector.text.context import in_one_line
from inspector.text.paths import project_name
from inspector.text.unicode import well_formed

_LOOKED_UP = (Kind.PREFERENCE, Kind.NOTE, Kind.SKILL)


def covered(store: Store) -> list[Entry]:
    """All that is sent to every task, then the preferences of MEMORY.md, the notes and the skills."""
    others = (each for each in store.entries if each.layer in (Layer.INDEX, Layer.NOTES) and not each.is_sent)
    return [
        *(entry for entry in store.entries if entry.is_sent),
        *(entry for entry in others if entry.kind in _LOOKED_UP and not entry.is_own_note),
    ]


def reach(entry: Entry) -> str:
    """How it gets to Codex, as the rubric names it."""
    if entry.is_sent:
        return "index" if entry.kind is Kind.TOPIC else "summary"
    return "handbook" if entry.file == HANDBOOK_FILE else "note" if entry.layer is Layer.NOTES else "skill"


def place(entry: Entry) -> str:
    """The same words do other harm in another place, so a verdict stays within this."""
    return well_formed(" ".join([reach(entry), *sorted(map(project_name, entry.projects))]))


def wording(entry: Entry) -> str:
    """With what governs it, since a line under "Never:" says the opposite alone. An index line needs no topic."""
    return well_formed(entry.text if entry.kind is Kind.TOPIC else in_one_line(entry))
