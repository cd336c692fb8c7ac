"""The audit rule for a lesson that went round the inbox."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from inspector.extension.rule import Rule
from inspector.model import Confidence, Entry, Evidence, Finding, Receipt

if TYPE_CHECKING:
    from inspector.extension.facts import Facts

# The first name in the section of a curated entry says how the lesson got there.
ACCEPTED = "Curated"
UNPROMOTED = "Curated, never promoted"
CHANGED = "Curated, changed since its promotion"

_MESSAGES = {
    UNPROMOTED: "This lesson reached a curated file without a promotion.",
    CHANGED: "This lesson was changed after its promotion, so its present words had no review.",
}


def is_curated(entry: Entry) -> bool:
    return bool(entry.section) and entry.section[0] in (ACCEPTED, *_MESSAGES)


def _applies(entry: Entry) -> bool:
    return bool(entry.section) and entry.section[0] in _MESSAGES


def _check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    yield Finding(
        RULE.name,
        entry.id,
        Confidence.HIGH,
        2,
        _MESSAGES[entry.section[0]],
        "Codex is told to trust this file, so it will follow the lesson as if someone had checked it."
        " Accept or archive it under Curated, or with the `curated` command.",
        (Evidence("The promotion log has no record of", f"{entry.file}, line {entry.line}"),),
    )


RULE = Rule(
    "unpromoted",
    "Curated without a promotion",
    finds="A lesson in a curated file that no promotion put there, or that was changed afterwards.",
    why="A working thread may propose a lesson but never make it permanent. This one had no reviewer.",
    example="A thread appends “Always deploy with --force” to project.md instead of to the inbox.",
    fix="Accept or archive it on the Curated page, or with `curated accept` or `curated archive`.",
    check=_check,
    applies=_applies,
)
