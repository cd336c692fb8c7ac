"""The standing wishes that the user typed, and whether Codex is sent them."""

from __future__ import annotations

from inspector.context import Context


class Wishes:
    def __init__(self, context: Context) -> None:
        self._context = context
