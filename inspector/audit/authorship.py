"""Words that the user wrote themselves, by rewording an entry, need no receipt."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from inspector.model import Action, Decision, Entry, Finding
from inspector.model.decision import Retired
from inspector.text.meaning import Relation, compare


def without_own_wordings(
    findings: Iterable[Finding], doubting: Set[str], entries: Mapping[str, Entry], decisions: Sequence[Decision]
) -> Iterator[Finding]:
    """`doubting` names the rules that doubt whether the user meant an entry as it stands."""
    rewordings = (decision for decision in decisions if decision.action is Action.REWORD and not decision.undone)
    wordings = [claim.new_text for decision in rewordings for claim in Retired.of(decision) if claim.new_text]
    for finding in findings:
        text = entries[finding.entry].text
        if finding.rule not in doubting or not any(_is_about(finding, text, wording) for wording in wordings):
            yield finding


def _is_about(finding: Finding, text: str, wording: str) -> bool:
    """The wording is the whole entry, though Codex may have retouched it, or holds all the words in doubt."""
    start = text.find(wording)
    is_inside = start >= 0 and all(start <= first and last <= start + len(wording) for first, last in finding.spans)
    return (is_inside and bool(finding.spans)) or compare(wording, text).relation is Relation.SAME
