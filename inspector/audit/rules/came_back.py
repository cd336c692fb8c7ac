"""A claim that the user fixed stands in memory again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from inspector.extension.rule import Rule
from inspector.model import Basis, Confidence, Entry, Evidence, Finding, Receipt
from inspector.model.decision import done
from inspector.text.wording import day

if TYPE_CHECKING:
    from inspector.extension.facts import Facts
    from inspector.model.decision import Comeback


def _returned(facts: Facts, entries: Iterable[Entry]) -> list[Comeback]:
    if not any(decision.detail.get("claims") for decision in facts.decisions):
        return []
    from inspector.history.comebacks import comebacks

    return list(comebacks(facts.decisions, entries))


def concerns(facts: Facts) -> Iterable[Entry]:
    return dict.fromkeys(found.entry for found in _returned(facts, facts.store.entries))


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    for found in _returned(facts, [entry])[-1:]:  # the latest fix speaks for the earlier ones
        did, time = done(found.decision), found.decision.time
        yield Finding(
            RULE.name,
            entry.id,
            Confidence.HIGH,
            2,
            f"You {did} this on {day(time)}, and it is back.",
            "Codex is sent it with every task again." if entry.is_sent else "Codex can find it and act on it again.",
            (Evidence(f"What you {did}", found.claim.text, time=time),),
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
    basis=Basis.PROOF,
    own_row=True,
    concerns=concerns,
)
