"""Keeps a job's costly groundwork in the worker until something changes."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from inspector.gui.worker import remembered

T = TypeVar("T")
_memos: dict[bool, Any] = {each: remembered(lasting=each)(lambda _: {}) for each in (False, True)}


def remember(workspace: Any, name: str, make: Callable[[], T], *, lasting: bool = False) -> T:
    memo = _memos[lasting](workspace)
    if name not in memo:
        memo[name] = make()
    return cast(T, memo[name])
