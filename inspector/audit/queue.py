"""Lays the review and the marks over the rules' findings, and makes one row of the queue for each claim."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from inspector.audit.exhibits import of_entry
from inspector.context import Context
from inspector.model import Audit, Basis, Claim, Confidence, Entry, Finding, Marks, Origin, Shelf, Speaker
from inspector.model.finding import RuleResults
from inspector.model.verdict import Advice, Review, Verdict

_NO_RULE = "review"  # stands for the rule when a verdict objects to an entry and names no fault


def build_audit(context: Context, results: RuleResults, review: Review, marks: Mapping[str, Marks]) -> Audit:
    named = [key for key, mark in marks.items() if mark.flagged]
    named += [key for each in review.verdicts.values() if _objects(each) for key in (each.entry, *each.twins)]
    missing = (context.store.by_id.get(key) for key in named if key not in results.entries)
    entries = results.entries | {entry.id: entry for entry in missing if entry}
    verdicts = {key: verdict for key, verdict in review.verdicts.items() if key in entries}
    # Before any review nothing is called harmless, not even what a review would leave out.
    waiting = frozenset((*review.waiting, *(results.sent if verdicts else results.order))).difference(verdicts)
    findings = _findings_after(verdicts, results, entries, context.settings.get("rules.disabled", ()))
    claims = _Queue(findings, verdicts, waiting, marks, results, entries).claims()
    queued = {entry.id: entry for claim in claims for entry in (claim.entry, *claim.twins)}
    fine = {key: entry for key, entry in entries.items() if key in results.sent and key not in queued}
    return Audit(
        tuple(finding for finding in findings if not (finding.entry in marks and marks[finding.entry].kept)),
        tuple(claims),
        tuple(fine.values()),
        {key: results.receipts.get(key) or context.receipt(entry) for key, entry in (queued | fine).items()},
        reviewed=len(review.verdicts),
        waiting=len(results.sent.union(review.waiting).difference(review.verdicts)),
        is_sample=review.is_sample,
    )


def _objects(verdict: Verdict) -> bool:
    return bool(verdict.rules or verdict.harm) or verdict.action is not Advice.KEEP


def _findings_after(
    verdicts: Mapping[str, Verdict], results: RuleResults, entries: Mapping[str, Entry], disabled: Collection[str]
) -> list[Finding]:
    """In review order. Where there is a verdict, it takes the place of our guesses."""
    by_rule = {(finding.entry, finding.rule): finding for finding in results.findings}
    reviewed = [
        finding
        for verdict in verdicts.values()
        if _objects(verdict)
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
            return 0, finding.rule not in results.leading_rules, -finding.harm, is_left_alone, not is_sent
        return 1, places[finding.entry], -finding.harm, finding.confidence is Confidence.LOW, -finding.weight

    return sorted([*standing, *reviewed], key=rank)


def _findings_of(
    verdict: Verdict, entry: Entry, by_rule: Mapping[tuple[str, str], Finding], results: RuleResults
) -> Iterator[Finding]:
    """One for each fault. Where a rule found the same, its highlights, project and evidence stay."""
    reason, receipt = verdict.reason, results.receipts.get(entry.id)
    is_unchecked = receipt is not None and receipt.origin is Origin.UNAVAILABLE
    if (
        "inferred" in verdict.rules
        and is_unchecked
        and all(each.speaker is not Speaker.USER for each in verdict.quotes)
    ):
        reason = f"Going only by Codex’s own account: {reason}"
    for rule in verdict.rules or (_NO_RULE,):
        ours = by_rule.get((entry.id, rule)) or Finding(rule, entry.id, confidence=Confidence.HIGH, harm=0, message="")
        if ours.basis is Basis.PROOF:
            continue
        is_local = rule in results.project_rules or verdict.action is Advice.SCOPE
        project = ours.project or results.projects.get(entry.id) or next(iter(entry.projects), None)
        yield replace(
            ours,
            confidence=Confidence.HIGH,
            harm=verdict.harm,
            message=reason,
            evidence=verdict.quotes or ours.evidence or (of_entry("The memory", entry),),
            project=project if is_local else None,
            basis=Basis.REVIEW,
            verdict=verdict,
        )


class _Queue:
    """`findings` are in review order. `entries` holds all that they, the verdicts and the flags name."""

    def __init__(
        self,
        findings: Sequence[Finding],
        verdicts: Mapping[str, Verdict],
        waiting: frozenset[str],
        marks: Mapping[str, Marks],
        results: RuleResults,
        entries: Mapping[str, Entry],
    ) -> None:
        self._verdicts, self._waiting, self._results, self._entries = verdicts, waiting, results, entries
        self._flagged = [key for key, mark in marks.items() if mark.flagged and key in entries]
        self._kept = {key for key, mark in marks.items() if mark.kept}
        self._about: dict[str, list[Finding]] = {}
        for finding in findings:
            self._about.setdefault(finding.entry, []).append(finding)
        self._twins = self._find_twins()

    def claims(self) -> list[Claim]:
        judged = [key for key, found in self._about.items() if _is_alarm(found[0]) or found[0].verdict]
        unjudged = [key for key in self._results.order if key in self._about or key in self._waiting]
        claims, taken = [], set()
        for key in dict.fromkeys([*judged, *unjudged, *self._flagged]):
            if key not in taken:
                members = [each for each in dict.fromkeys([key, *self._twins.get(key, ())]) if each not in taken]
                taken.update(members)
                claims.append(self._claim(members))
        return sorted(claims, key=_place)

    def _find_twins(self) -> dict[str, list[str]]:
        twins = {key: list(others) for key, others in self._results.twins.items()}
        # A verdict's twins may share no more than a theme, so keeping one of them must not hide the others.
        apart = self._kept.union(filter(self._needs_own_row, self._about))
        for verdict in (verdict for key, verdict in self._verdicts.items() if key not in apart):
            for twin in (twin for twin in verdict.twins if twin in self._entries and twin not in apart):
                twins.setdefault(verdict.entry, []).append(twin)
        twins = {key: [twin for twin in others if not self._needs_own_row(twin)] for key, others in twins.items()}
        # A harmless copy of a secret names the entry that has it first.
        for key, found in self._about.items():
            for copy in (finding for finding in found if finding.basis is Basis.PROOF and not finding.harm):
                for first in (evidence.entry for evidence in copy.evidence if evidence.entry):
                    twins.setdefault(first, []).append(key)
        return twins

    def _needs_own_row(self, key: str) -> bool:
        return any(finding.rule in self._results.own_row_rules for finding in self._about.get(key, ()))

    def _claim(self, members: Sequence[str]) -> Claim:
        findings = tuple(finding for member in members for finding in self._about.get(member, ()))
        entry, *twins = (self._entries[member] for member in members)
        project = next((finding.project for finding in findings if finding.project), None)
        return Claim(entry, tuple(twins), findings, self._shelf(members, findings), project)

    def _shelf(self, members: Sequence[str], findings: Sequence[Finding]) -> Shelf:
        if members[0] in self._kept:
            return Shelf.KEPT
        if any(map(_is_alarm, findings)) or any(member in self._flagged for member in members):
            return Shelf.URGENT
        own = self._about.get(members[0], ())
        if members[0] in self._waiting or any(finding.harm for finding in own):
            return Shelf.UNREVIEWED
        advice = {finding.verdict.action for finding in own if finding.verdict}
        is_local = Advice.SCOPE in advice or any(finding.rule in self._results.project_rules for finding in own)
        return Shelf.PROJECT if is_local else Shelf.HARMLESS


def _is_alarm(finding: Finding) -> bool:
    return finding.is_judged and finding.harm > 0


def _place(claim: Claim) -> int:
    """By shelf, except that whatever the review advises to fix comes straight after what could hurt."""
    is_advised = claim.verdict is not None and claim.verdict.action is not Advice.KEEP
    if is_advised and claim.shelf not in (Shelf.URGENT, Shelf.KEPT):
        return 1
    return 2 * list(Shelf).index(claim.shelf)
