"""How much of the summary Codex is sent, and what is left out of memory."""

from __future__ import annotations

from inspector.context import Context


class Room:
    def __init__(self, context: Context) -> None:
        self._context = context
