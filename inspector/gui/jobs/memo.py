"""Keeps a job's costly groundwork in the worker until something changes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from inspector.workspace import Workspace

T = TypeVar("T")

_memos: WeakKeyDictionary[Workspace, dict[str, Any]] = WeakKeyDictionary()


def remember(workspace: Workspace, name: str, make: Callable[[], T]) -> T:
    memo = _memos.setdefault(workspace, {})
    if name not in memo:
        memo[name] = make()
    return cast(T, memo[name])


def forget(workspace: Workspace) -> None:
    _memos.pop(workspace, None)


def nothing(workspace: Workspace) -> None:
    """A job for the sake of the reload that follows it."""
