"""Gathers findings into the queue: one row for each claim, on its shelf."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from inspector.model import Basis, Claim, Entry, Finding, Marks, Shelf
from inspector.model.finding import RuleResults
from inspector.model.verdict import Advice, Verdict


class Queue:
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
