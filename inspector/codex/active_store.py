"""Which store Codex reads. A client can choose one without writing that down, so threads beat our inference."""

from __future__ import annotations

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.codex.config import Origin, value_at
from inspector.codex.paths import local_path
from inspector.codex.project_settings import in_folder
from inspector.model import SUMMARY_FILE, Layout
from inspector.storage.files import stamp

if TYPE_CHECKING:
    from inspector.codex.home import Home


def by_settings(home: Home) -> Layout:
    version = home.setting("memories", "version")
    if version in tuple(Layout):
        return Layout(version)
    if home.setting("memories", "dual_write") is False or os.path.exists(home.store_path(Layout.V1)):  # noqa: PTH110
        return Layout.V1
    return Layout.V2


def sent_against_settings(home: Home) -> datetime | None:
    """When the newest thread was sent the store that the settings do not choose, if that still holds."""
    other = other_than(home.active)
    if not has_summary(home, other):
        return None
    from inspector.codex.recent import recent_starts

    newest = None
    for start in recent_starts(home.path):
        folder = local_path(start.cwd, home.path)
        if start.layout is None or (folder and project_store(home, folder)):
            continue
        if not start.is_scripted:  # a script may pass flags of its own
            newest = start
            break
        newest = newest or start
    if newest is None or newest.layout is not other or _is_overtaken(home, newest.time.timestamp()):
        return None
    return newest.time


def project_store(home: Home, folder: Path) -> Layout | None:
    """The store that a project's own settings choose."""
    inside = in_folder(home, folder)
    source = inside.source_of("memories", "version") or inside.source_of("memories", "dual_write")
    return inside.active if source and source.origin is Origin.PROJECT else None


def other_than(layout: Layout) -> Layout:
    return Layout.V2 if layout is Layout.V1 else Layout.V1


def has_summary(home: Home, layout: Layout) -> bool:
    return os.path.isfile(home.store_path(layout) / SUMMARY_FILE)  # noqa: PTH113 - Path raises if it is forbidden


def _is_overtaken(home: Home, sent: float) -> bool:
    """Whether a store was chosen since then: in the settings, or by an older Codex that made `memories/`."""
    source = home.source_of("memories", "version")
    if source is None and value_at(home.config, "memories", "dual_write") is False:
        source = home.source_of("memories", "dual_write")
    if source:
        return stamp(source.path)[1] / 1e9 > sent
    v1, v2 = (_oldest_time(home.store_path(layout)) for layout in (Layout.V1, Layout.V2))
    # In a copied home both folders look new, which says nothing.
    return v1 > sent and (v2 <= sent or not has_summary(home, Layout.V1))


def _oldest_time(folder: Path) -> float:
    paths = [folder]
    with suppress(OSError):
        paths += folder.iterdir()
    return min(stamp(path)[1] for path in paths) / 1e9
