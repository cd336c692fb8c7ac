"""Takes secrets out of a report's JSON values.

It walks every string, so a field that is added later is covered without anyone remembering to.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from inspector.report.serialise import Json
from inspector.text.secrets import MASK, find_secrets, mask_secrets

Edit = Callable[[str, str, Json], str]

# Ids, times and our own fixed words.
_STRUCTURE = frozenset(
    {"id", "entry", "thread_id", "twins", "fine", "chain", "rule", "confidence", "layer", "kind", "shelf", "origin"}
    | {"speaker", "channel", "store", "action", "state", "change", "source", "verdict", "suggestion", "name"}
    | {"time", "first_seen", "last_seen", "created", "version"}
)
_SHORTEST_REPEAT = 8
_MOST_REPEATS = 1000  # each costs a pass over the report


def mask_document(document: Json) -> Json:
    """A secret that is recognised in one place is masked in all, also where nothing around it gives it away."""
    texts: set[str] = set()

    def collect(text: str, _key: str, _owner: Json) -> str:
        texts.add(text)
        return text

    edit_strings(document, collect)
    found = {text: spans for text in texts if (spans := find_secrets(text))}
    if not found:
        return document
    values = {text[start:end] for text, spans in found.items() for start, end in spans}
    repeats = sorted((value for value in values if len(value) >= _SHORTEST_REPEAT), key=len, reverse=True)

    def mask(text: str, _key: str, _owner: Json) -> str:
        text = mask_secrets(text) if text in found else text
        for value in repeats[:_MOST_REPEATS]:
            text = text.replace(value, MASK)
        return text

    return edit_strings(document, mask)


def edit_strings(owner: Json, edit: Edit) -> Json:
    """A copy in which `edit(text, key, owner)` has replaced each string."""
    edited = {key: value if key in _STRUCTURE else _edit(value, key, owner, edit) for key, value in owner.items()}
    if "highlights" in edited and edited["text"] != owner["text"]:
        edited["highlights"] = []
    return edited


def _edit(value: Any, key: str, owner: Json, edit: Edit) -> Any:
    if isinstance(value, str):
        return edit(value, key, owner)
    if isinstance(value, dict):
        return edit_strings(value, edit)
    return [_edit(item, key, owner, edit) for item in value] if isinstance(value, list) else value
