"""Takes what is wanted out of JSON whose shape nobody promises."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import orjson

from inspector.text.wording import well_formed


def string(value: object) -> str:
    return well_formed(value) if isinstance(value, str) else ""


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def decoded(text: str | bytes) -> object:
    try:
        return orjson.loads(text)
    except ValueError:
        return None


def strings_in(value: object, under: tuple[str, ...] = ()) -> Iterator[str]:
    """The strings in a JSON value, in order. With `under`, only those that one of these keys names."""
    stack = [("", value)]
    while stack:
        key, value = stack.pop()
        if isinstance(value, dict):
            stack += reversed(value.items())
        elif isinstance(value, list):
            stack += ((key, item) for item in reversed(value))
        elif isinstance(value, str) and value and (not under or key in under):
            yield well_formed(value)
