"""Keeps a job's costly groundwork in the worker until something changes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from inspector.workspace import Workspace

T = TypeVar("T")

_memos: WeakKeyDictionary[Workspace, dict[tuple[str, bool], Any]] = WeakKeyDictionary()


def remember(workspace: Workspace, name: str, make: Callable[[], T], *, lasting: bool = False) -> T:
    """Kept until the next write or, if it is `lasting`, until the home is read again."""
    memo, key = _memos.setdefault(workspace, {}), (name, lasting)
    if key not in memo:
        memo[key] = make()
    return cast(T, memo[key])


def forget(workspace: Workspace, *, lasting: bool) -> None:
    memo = _memos.get(workspace, {})
    _memos[workspace] = {} if lasting else {key: value for key, value in memo.items() if key[1]}


def nothing(workspace: Workspace) -> None:
    """A job for the sake of the reload that follows it."""
