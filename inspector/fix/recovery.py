"""Finishes or rolls back a fix that was interrupted."""

from inspector.context import Context


def recover(context: Context) -> list[str]:
    return []
