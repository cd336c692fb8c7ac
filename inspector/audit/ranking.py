"""Puts findings in review order, and tells which entries are one claim."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from inspector.model import Confidence, Entry, Finding, Kind, Layer, Receipt
from inspector.model.finding import ON_TOP
from inspector.model.weights import Weights
from inspector.text.claims import same_claim

_OWN_ROW = frozenset({"secret", "dead-path", "conflict", ON_TOP})  # true of one entry, and not of its twins
_MOST_COMPARED = 200  # several times what fits in a summary


def in_review_order(findings: Iterable[Finding], entries: Mapping[str, Entry]) -> list[Finding]:
    """By harm, then confidence. Among equals: what every task is sent, then what more signs point to."""
    findings = list(findings)
    signs: dict[str, float] = {}
    for finding in findings:
        signs[finding.entry] = signs.get(finding.entry, 0) + 1 + finding.weight

    def rank(finding: Finding) -> tuple[object, ...]:
        entry = entries[finding.entry]
        return (
            finding.rule != ON_TOP,
            -finding.harm,
            finding.confidence is not Confidence.HIGH,
            not entry.is_sent,
            entry.kind is not Kind.PREFERENCE,
            -signs[entry.id],
            entry.file,
            entry.line,
            -finding.weight,
        )

    return sorted(findings, key=rank)


def find_twins(
    findings: Sequence[Finding], entries: Mapping[str, Entry], receipts: Mapping[str, Receipt], weights: Weights
) -> dict[str, tuple[str, ...]]:
    """For each faulty entry of the summary, those that repeat it there or in MEMORY.md. None is a twin twice."""
    faulty = (entries[entry_id] for entry_id in dict.fromkeys(finding.entry for finding in findings))
    sent = sorted((entry for entry in faulty if entry.is_sent), key=lambda entry: entry.kind is not Kind.PREFERENCE)
    taken = {finding.entry for finding in findings if finding.rule in _OWN_ROW}
    twins: dict[str, tuple[str, ...]] = {}
    folded: set[str] = set()
    for entry in (entry for entry in sent[:_MOST_COMPARED] if entry.id not in folded):
        taken.add(entry.id)
        # A profile holds many claims, and stands for none of them.
        chain = () if entry.kind is Kind.PROFILE else receipts[entry.id].chain
        below = [link for link in chain if entries[link].layer is Layer.INDEX]
        beside = [other.id for other in sent[:_MOST_COMPARED] if same_claim(entry.text, other.text, weights)]
        twins[entry.id] = tuple(other for other in dict.fromkeys([*beside, *below]) if other not in taken)
        taken.update(twins[entry.id])
        folded.update(twins[entry.id])
    # A harmless copy of a fault names the entry that has it first.
    faults = {(finding.entry, finding.rule) for finding in findings if finding.entry not in folded}
    harmful = {finding.entry for finding in findings if finding.harm}
    for finding in (finding for finding in findings if finding.entry not in harmful):
        firsts = (e.entry for e in finding.evidence if e.entry in harmful and (e.entry, finding.rule) in faults)
        if (first := next(firsts, None)) and finding.entry not in folded and not twins.get(finding.entry):
            twins[first] = (*twins.get(first, ()), finding.entry)
            folded.add(finding.entry)
    return twins
