"""Keeps a fix and Codex's consolidation out of each other's way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from inspector.codex.databases import read_memory_database
from inspector.codex.home import Home
from inspector.model import CodexBusy, InspectorError, Layout
from inspector.storage.locks import LockHeld, locked

_WAIT_SECONDS = 0.3  # long enough for another copy of the app that is only asking `busy`


@contextmanager
def stores_held(home: Home, layouts: Iterable[Layout], *, create: bool = True) -> Iterator[None]:
    """Take each store's lock, and then look at its lease too, since Codex 0.163 ignores the lock."""
    with ExitStack() as held:
        for layout in sorted(set(layouts)):
            path = _lock_file(home, layout)
            # No Codex works on a bare copy, so nothing is created beside one.
            if path.exists() or (create and not home.bare):
                try:
                    held.enter_context(locked(path, wait=_WAIT_SECONDS))
                except LockHeld:
                    raise CodexBusy("Codex is busy consolidating its memory. Try again in a few minutes.") from None
                except OSError as error:
                    raise InspectorError(f"Codex's lock {path} cannot be taken: {error.strerror}.") from error
            _respect_lease(home, layout)
        yield


def busy(home: Home) -> str | None:
    try:
        with stores_held(home, home.layouts, create=False):
            return None
    except CodexBusy as error:
        return str(error)


def _lock_file(home: Home, layout: Layout) -> Path:
    store = home.store_path(layout)
    return store.parent / f"{store.name}.lock"


def _respect_lease(home: Home, layout: Layout) -> None:
    job = read_memory_database(home, layout, extractions=False).consolidation
    if job and job.status == "running" and job.lease_until and job.lease_until > datetime.now(UTC):
        raise CodexBusy(
            "Codex is busy consolidating its memory, or stopped in the middle of it. Try again in a few minutes; "
            f"its lease ends at {job.lease_until.astimezone():%H:%M} unless it is renewed."
        )
