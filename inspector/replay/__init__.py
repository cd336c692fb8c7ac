"""Runs a prompt with and without a memory."""

from __future__ import annotations

from inspector.context import Context


class Replay:
    def __init__(self, context: Context) -> None:
        self._context = context
