"""Takes secrets out of a report's JSON values.

It walks every string, so a field that is added later is covered without anyone remembering to.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from inspector.present.serialise import Json
from inspector.text.secrets import Secrets

Edit = Callable[[str, str, Json], str]

# Under these keys, a single word is an id, a time or a fixed word of ours.
_STRUCTURE = frozenset(
    {"id", "entry", "thread_id", "twins", "fine", "chain", "rule", "confidence", "layer", "kind", "shelf", "origin"}
    | {"speaker", "channel", "store", "action", "state", "change", "source", "verdict", "suggestion", "name"}
    | {"time", "first_seen", "last_seen", "created", "version"}
)


def mask_document(document: Json, known: Secrets) -> Json:
    """A secret that is recognised in one place is masked in all, also where nothing around it gives it away."""
    texts: set[str] = set()

    def collect(text: str, _key: str, _owner: Json) -> str:
        texts.add(text)
        return text

    edit_strings(document, collect)
    mask = cache((known | Secrets.of(*texts)).mask)
    return edit_strings(document, lambda text, _key, _owner: mask(text))


def edit_strings(owner: Json, edit: Edit) -> Json:
    """A copy in which `edit(text, key, owner)` has replaced each string."""
    edited = {key: _edit(value, key, owner, edit) for key, value in owner.items()}
    if "highlights" in edited and edited["text"] != owner["text"]:
        edited["highlights"] = []
    return edited


def _edit(value: Any, key: str, owner: Json, edit: Edit) -> Any:
    if isinstance(value, str):
        return value if key in _STRUCTURE and value.isascii() and " " not in value else edit(value, key, owner)
    if isinstance(value, dict):
        return edit_strings(value, edit)
    return [_edit(item, key, owner, edit) for item in value] if isinstance(value, list) else value
