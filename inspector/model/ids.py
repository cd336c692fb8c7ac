"""Finds a thing by the start of its id, as the user types it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import TypeVar

from inspector.model.errors import InspectorError

T = TypeVar("T")


def find_by_id(items: Iterable[T], prefix: str, plural: str, id_of: Callable[[T], str] = attrgetter("id")) -> T | None:
    """The item with this id, or the only one whose id starts so, or None. `plural` names the items if several fit."""
    wanted = prefix.strip().casefold()
    fitting = [item for item in items if wanted and id_of(item).casefold().startswith(wanted)]
    for item in fitting:
        if id_of(item).casefold() == wanted:
            return item
    if len(fitting) > 1:
        raise InspectorError(f"The id {prefix!r} fits {len(fitting)} {plural}. Give more of it.")
    return fitting[0] if fitting else None
