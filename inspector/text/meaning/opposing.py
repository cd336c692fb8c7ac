"""When two texts cannot both be followed."""

from __future__ import annotations

from inspector.model import Span
from inspector.text.orders import clash
from inspector.text.statements import contradicts


def contradiction(first: str, second: str, *, loosely: bool = False) -> Span | None:
    """The clause of `first` that `second` contradicts: about the same thing, in the same circumstances.

    `loosely` also counts a terse order ("Use pnpm") against a fuller one, two commands for the same job, and a ban
    in `second` that `first` breaks in some cases only.
    """
    return clash(first, second, loosely=loosely)


def at_odds(first: str, second: str) -> bool:
    """One asks for what the other rules out, or they pick rival tools. Their circumstances are not compared."""
    return contradicts(first, second)
