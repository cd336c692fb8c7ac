"""What the `settings` command knows of a setting, ours or a plugin's."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from inspector.extension.terminal import clean


class Setting(NamedTuple):
    """`parse` turns what was typed into the stored value, or raises ValueError with what it expects."""

    default: Any
    meaning: str
    parse: Callable[[str], Any]


def number(kind: type[float], least: float, most: float) -> Callable[[str], float]:
    def parse(typed: str) -> float:
        with suppress(ValueError):
            if least <= (number := kind(typed)) <= most:
                return number
        raise ValueError(f"a {'whole ' * (kind is int)}number from {least} to {most}")

    return parse


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(typed: str) -> str:
        if typed not in choices:
            raise ValueError(f"{', '.join(choices[:-1])} or {choices[-1]}")
        return typed

    return parse


def switch(typed: str) -> bool:
    return one_of("true", "false")(typed.lower()) == "true"


def words(typed: str) -> str:
    if not typed.strip() or clean(typed) != typed:
        raise ValueError("one line of text; --reset removes it")
    return typed.strip()
