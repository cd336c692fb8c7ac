"""How Codex can start this very installation, for a hook or an MCP server."""

from __future__ import annotations

import shlex
import subprocess
import sys
from collections.abc import Sequence


def app_arguments(module: str = "inspector") -> list[str]:
    """The program and its first arguments. `-P` keeps a project's own `inspector` folder from being imported
    instead of ours, since Codex runs hooks in the project. A bundle has only its command line."""
    return [sys.executable] if is_bundle() else [sys.executable, "-P", "-m", module]


def is_bundle() -> bool:
    return bool(getattr(sys, "frozen", False))


def shell_line(arguments: Sequence[str]) -> str:
    """One command for this system's shell."""
    return subprocess.list2cmdline(arguments) if sys.platform == "win32" else shlex.join(arguments)
