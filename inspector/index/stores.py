"""Loads the store that a home shows."""

from pathlib import Path

from inspector.codex.home import Home
from inspector.codex.store import read_store
from inspector.model import Store


def load_store(home: Home, cache: Path) -> Store:
    return read_store(home)
