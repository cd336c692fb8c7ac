"""Codex Memory Inspector. The public API is the names in `__all__` and what docs/api.md lists."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inspector.model import CodexBusy, InspectorError
    from inspector.workspace import Workspace

__version__ = "0.1.0"
__all__ = ["CodexBusy", "InspectorError", "Workspace"]


def __getattr__(name: str) -> Any:
    # Hooks start this package on every prompt, so importing it must cost nothing.
    if name not in __all__:
        raise AttributeError(name)
    from importlib import import_module

    return getattr(import_module("inspector.workspace" if name == "Workspace" else "inspector.model"), name)
