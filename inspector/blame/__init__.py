"""What a task was sent or opened, by how well it explains a turn."""

from __future__ import annotations

from inspector.context import Context


class Blame:
    def __init__(self, context: Context) -> None:
        self._context = context
