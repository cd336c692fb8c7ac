"""What the window and a worker say to each other."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple


class Target(NamedTuple):
    """What to open: the arguments of a Workspace."""

    home: Path | None = None
    data: Path | None = None
    store: str | None = None
    demo: bool = False


class Request(NamedTuple):
    """Call `function(workspace, *arguments)`. A worker has one request at a time."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    writes: bool = False
    reloads: bool = False


class Step(NamedTuple):
    label: str
    done: int
    total: int


class Reply(NamedTuple):
    """The last word on a request. `error` is an InspectorError."""

    value: Any = None
    error: Exception | None = None


# Sent in place of a request. A worker that has already answered ignores it.
CANCEL = b""
