"""For the commands that also work where there is no Codex home."""

from __future__ import annotations

from pathlib import Path

from inspector.extension.commands import Invocation
from inspector.storage.folders import data_root
from inspector.workspace import Workspace


def has_home(call: Invocation[Workspace]) -> bool:
    return bool(call.demo or call.home or Workspace.has_default_home())


def data_folder(call: Invocation[Workspace]) -> Path:
    """Our data folder. A home that is there is still opened, so that an interrupted fix is finished first."""
    return call.workspace.data_root if has_home(call) else data_root(call.data)
