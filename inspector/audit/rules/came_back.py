"""A claim that the user fixed stands in memory again."""

from collections.abc import Iterator, Sequence
from functools import partial

from inspector.extension.facts import Facts
from inspector.extension.rule import Rule
from inspector.model import Basis, Confidence, Decision, Entry, Evidence, Finding, Receipt
from inspector.model.decision import Comeback, done
from inspector.text.wording import day


def _comebacks(decisions: Sequence[Decision], entries: Sequence[Entry]) -> Iterator[Comeback]:
    from inspector.history.comebacks import comebacks  # it loads rapidfuzz, which is needed only after a fix

    return comebacks(decisions, entries)


def _restating(fix: Decision, entries: Sequence[Entry]) -> Iterator[Entry]:
    return (found.entry for found in _comebacks([fix], entries))


def concerns(facts: Facts) -> set[Entry]:
    fixes = [decision for decision in facts.decisions if decision.claims and not decision.undone]
    found = (entry for fix in fixes for entry in facts.select(fix.id, partial(_restating, fix)))
    return {entry for entry in found if entry.id in facts.store.by_id}


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    for found in list(_comebacks(facts.decisions, [entry]))[-1:]:  # the latest fix speaks for the earlier ones
        did, time = done(found.decision), found.decision.time
        yield Finding(
            RULE.name,
            entry.id,
            confidence=Confidence.HIGH,
            harm=2,
            message=f"You {did} this on {day(time)}, and it is back.",
            consequence="Codex is sent it with every task again."
            if entry.is_sent
            else "Codex can find it and act on it again.",
            evidence=(Evidence(f"What you {did}", found.claim.text, time=time),),
            spans=found.spans,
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
    leads_queue=True,
)
