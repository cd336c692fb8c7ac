"""A claim that the user fixed stands in memory again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from inspector.extension.rule import Rule, speaks_for_user
from inspector.model import Action, Confidence, Entry, Evidence, Finding, Receipt

if TYPE_CHECKING:
    from inspector.extension.facts import Facts

_DONE = {
    Action.REWORD: "reworded",
    Action.RESTRICT: "restricted",
    Action.MOVE: "moved",
    Action.REPLACE: "replaced",
    Action.RETIRE: "retired",
}


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    if not any(decision.detail.get("claims") for decision in facts.decisions):
        return
    from inspector.text.comebacks import comebacks

    for found in list(comebacks(facts.decisions, [entry]))[-1:]:
        done, time = _DONE.get(found.decision.action, "demoted"), found.decision.time
        yield Finding(
            RULE.name,
            entry.id,
            Confidence.HIGH,
            2,
            f"You {done} this on {time.astimezone():%Y-%m-%d}, and it is back.",
            "Codex is sent it with every task again." if entry.is_sent else "Codex can find it and act on it again.",
            (Evidence(f"What you {done} (decision {found.decision.id})", found.claim.text, time=time),),
            found.spans,
        )


RULE = Rule(
    name="came-back",
    title="Came back",
    finds="A claim that you demoted, reworded, restricted or moved, which stands in memory again, in the same or "
    "other words. A line that only denies the claim does not count, nor does a twin that you chose to leave.",
    why="Codex rewrites its memory from its summaries of old threads, and those still hold the claim.",
    example='You demoted "The user prefers MongoDB for all storage". After the next consolidation the summary says '
    '"Default to MongoDB as the database".',
    fix="Apply the fix again. If it keeps returning, forget the thread that it comes from, or install the guard.",
    check=check,
    applies=lambda entry: entry.is_sent or speaks_for_user(entry),
)
