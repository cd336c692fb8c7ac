"""The old place of `load_store`."""

from inspector.codex.store import load_store

__all__ = ["load_store"]
