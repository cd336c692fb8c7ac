"""Lays the review over the rules' findings."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from inspector.audit.exhibits import of_entry
from inspector.model import Basis, Confidence, Entry, Finding
from inspector.model.finding import ON_TOP, RuleResults
from inspector.model.verdict import Advice, Verdict

NO_RULE = "review"  # stands for the rule when a verdict objects to an entry and names no fault


def objects(verdict: Verdict) -> bool:
    return bool(verdict.rules or verdict.harm) or verdict.action is not Advice.KEEP


def findings_after(
    verdicts: Mapping[str, Verdict], results: RuleResults, entries: Mapping[str, Entry], disabled: Collection[str]
) -> list[Finding]:
    """In review order. Where there is a verdict, it takes the place of our guesses."""
    by_rule = {(finding.entry, finding.rule): finding for finding in results.findings}
    reviewed = [
        finding
        for verdict in verdicts.values()
        if objects(verdict)
        for finding in _findings_of(verdict, entries[verdict.entry], by_rule, results)
        if finding.rule not in disabled
    ]
    replaced = {(finding.entry, finding.rule) for finding in reviewed}
    standing = [
        finding
        for finding in results.findings
        if finding.basis is Basis.PROOF
        or not (
            (finding.basis is Basis.GUESS and finding.entry in verdicts) or (finding.entry, finding.rule) in replaced
        )
    ]
    places = {entry_id: place for place, entry_id in enumerate(results.order)}

    def rank(finding: Finding) -> tuple[float, ...]:
        if finding.is_judged and (finding.harm or finding.verdict):
            is_left_alone = finding.verdict is not None and finding.verdict.action is Advice.KEEP
            is_sent = entries[finding.entry].is_sent
            return 0, finding.rule != ON_TOP, -finding.harm, is_left_alone, not is_sent
        return 1, places[finding.entry], -finding.harm, finding.confidence is Confidence.LOW, -finding.weight

    return sorted([*standing, *reviewed], key=rank)


def _findings_of(
    verdict: Verdict, entry: Entry, by_rule: Mapping[tuple[str, str], Finding], results: RuleResults
) -> Iterator[Finding]:
    """One for each fault. Where a rule found the same, its highlights, project and evidence stay."""
    for rule in verdict.rules or (NO_RULE,):
        ours = by_rule.get((entry.id, rule)) or Finding(rule, entry.id, Confidence.HIGH, 0, "")
        if ours.basis is Basis.PROOF:
            continue
        is_local = rule in results.project_rules or verdict.action is Advice.SCOPE
        project = ours.project or results.projects.get(entry.id) or next(iter(entry.projects), None)
        yield replace(
            ours,
            confidence=Confidence.HIGH,
            harm=verdict.harm,
            message=verdict.reason,
            evidence=verdict.quotes or ours.evidence or (of_entry("The memory", entry),),
            project=project if is_local else None,
            basis=Basis.REVIEW,
            verdict=verdict,
        )
