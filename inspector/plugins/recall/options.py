"""The `[recall]` table of the settings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from inspector.model import InspectorError

KEY_VARIABLE = "CODEX_INSPECTOR_RECALL_KEY"  # an endpoint's key is never written to the settings


@dataclass(frozen=True)
class Options:
    """`model` is a name on the Hugging Face hub or a folder; with an `endpoint`, it is that server's name for one."""

    model: str = "Xenova/all-MiniLM-L6-v2"
    endpoint: str = ""
    threshold: float = 0.2
    budget: int = 6000  # characters

    @classmethod
    def read(cls, settings: Mapping[str, Any]) -> Options:
        table = settings.get("recall", {})
        if not isinstance(table, dict):
            raise InspectorError("In the settings, `recall` must be a table.")
        chosen = {}
        for field in fields(cls):
            value = chosen[field.name] = table.get(field.name, field.default)
            kinds, name = _KINDS[str(field.type)]
            if type(value) not in kinds:
                raise InspectorError(f"The setting recall.{field.name} must be {name}, not {value!r}.")
        options = cls(**chosen)
        if not 0 <= options.threshold <= 1 or options.budget < 1:
            raise InspectorError("The setting recall.threshold runs from 0 to 1, and recall.budget is at least 1.")
        return options


_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "str": ((str,), "text"),
    "float": ((float, int), "a number"),
    "int": ((int,), "a whole number"),
}
