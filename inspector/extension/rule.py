"""What a rule is, and what it may know."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from inspector.model import Basis, Entry, Finding, Kind, Layer, Receipt

if TYPE_CHECKING:
    from inspector.extension.facts import Facts

_RULE_KINDS = frozenset({Kind.PREFERENCE, Kind.PROFILE, Kind.TIP})


def speaks_for_user(entry: Entry) -> bool:
    """Whether Codex takes the entry as a statement of what the user wants."""
    return entry.kind in _RULE_KINDS and entry.layer is Layer.INDEX


def nothing_else(entry: Entry, facts: Facts) -> None:
    """For `depends_on`: the rule looks at no other entry of the summary or MEMORY.md, no decision and no version."""


@dataclass(frozen=True)
class Rule:
    """A pure check, with the one text that the window, `rules` and the docs show.

    `check` runs on every entry that `applies` accepts. Tracing costs about a millisecond an entry, so a rule that
    reads thousands of them does its cheap test in `applies`. A rule that needs the facts to pick its entries
    sets `concerns` instead.

    `basis` says how far its findings can be trusted, and so whether they raise an alarm and whether a verdict
    replaces them.

    A rule runs in every audit unless it sets `depends_on`, which returns all that `check` learns from other entries of
    the summary and MEMORY.md, from decisions and from versions. Its findings are then reused until that value, the
    entry, its receipt or another fact changes.
    """

    name: str
    title: str
    finds: str
    why: str
    example: str
    fix: str
    check: Callable[[Entry, Receipt, Facts], Iterable[Finding]]
    applies: Callable[[Entry], bool] = speaks_for_user
    concerns: Callable[[Facts], Iterable[Entry]] | None = None
    basis: Basis = Basis.OBSERVATION
    about_project: bool = False  # what it finds is sound in one project
    doubts_wording: bool = False  # so it is silent on words that the user wrote themselves
    own_row: bool = False  # what it finds is true of one entry, and not of its twins
    leads_queue: bool = False  # its findings come before all others
    depends_on: Callable[[Entry, Facts], object] | None = None
    listed: int = 100  # its place in lists of the rules
