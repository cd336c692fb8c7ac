"""What the user did about an entry."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any


class Action(StrEnum):
    FLAG = "flag"
    UNFLAG = "unflag"
    KEEP = "keep"
    NOTE = "note"
    DEMOTE = "demote"
    REWORD = "reword"
    RESTRICT = "restrict"
    RETIRE = "retire"
    MOVE = "move"
    FORGET = "forget"
    REPLACE = "replace"
    EDIT = "edit"  # a change to files outside any store, such as a plugin's or a hook's


MARK_ACTIONS = frozenset({Action.FLAG, Action.UNFLAG, Action.KEEP, Action.NOTE})
_DONE = {Action.FLAG: "flagged", Action.UNFLAG: "unflagged", Action.KEEP: "kept", Action.FORGET: "forgot"}


@dataclass(frozen=True, slots=True)
class Decision:
    """It holds the text it was about, because ids do not survive Codex's rewording.

    `detail` is JSON that belongs to the action, such as a note's words under "note".
    """

    id: str
    action: Action
    time: datetime
    text: str
    entry: str | None = None
    store: str | None = None
    file: str | None = None
    detail: Mapping[str, Any] = field(default_factory=dict)
    undone: datetime | None = None


def done(decision: Decision) -> str:
    """What the user did, in the past tense."""
    return _DONE.get(decision.action, decision.action.removesuffix("e") + "ed")


@dataclass(frozen=True, slots=True)
class Marks:
    """The flag, keep and notes that apply to one of today's entries."""

    flagged: bool = False
    kept: bool = False
    notes: tuple[str, ...] = ()
