"""Puts findings in review order, and gathers them into one row for each claim."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from inspector.model import Claim, Confidence, Entry, Finding, Kind, Layer, Marks, Receipt, Shelf
from inspector.model.weights import Weights
from inspector.text.claims import same_claim
from inspector.text.tokens import tokens

_ON_TOP = "came-back"
_ABOUT_PROJECTS = frozenset({"project-specific", "stale"})
_ABOUT_WORDING = frozenset({"secret", "dead-path", "conflict"})  # true of one entry, and not of its twins
_SHELF_ORDER = list(Shelf)


def in_review_order(findings: Iterable[Finding], entries: Mapping[str, Entry]) -> list[Finding]:
    """By harm, then confidence. Among equals: what every task is sent, then what more signs point to."""
    findings = list(findings)
    signs: dict[str, float] = {}
    for finding in findings:
        signs[finding.entry] = signs.get(finding.entry, 0) + 1 + finding.weight

    def rank(finding: Finding) -> tuple[object, ...]:
        entry = entries[finding.entry]
        return (
            finding.rule != _ON_TOP,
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


def gather_claims(
    findings: Sequence[Finding],
    entries: Mapping[str, Entry],
    receipts: Mapping[str, Receipt],
    marks: Mapping[str, Marks],
    weights: Weights,
) -> list[Claim]:
    """`findings` are in review order, and `entries` holds the whole store. Flagged entries follow them."""
    about: dict[str, list[Finding]] = {}
    for finding in findings:
        about.setdefault(finding.entry, []).append(finding)
    for entry_id, mark in marks.items():
        if mark.flagged and entry_id in entries:
            about.setdefault(entry_id, [])
    twins = _twins([entries[entry_id] for entry_id in about], entries, receipts, weights)
    alone = {entry_id for entry_id, own in about.items() if any(f.rule in _ABOUT_WORDING for f in own)}
    folded = {twin.id for group in twins.values() for twin in group} - alone
    position = {id(finding): at for at, finding in enumerate(findings)}
    claims = []
    for entry_id in (entry_id for entry_id in about if entry_id not in folded):
        group = [twin for twin in twins.get(entry_id, ()) if twin.id in folded]
        together = [finding for each in (entry_id, *(twin.id for twin in group)) for finding in about.get(each, ())]
        together.sort(key=lambda finding: (finding.entry != entry_id, position[id(finding)]))
        project = next((finding.project for finding in together if finding.project), None)
        shelf = _shelf(together, marks.get(entry_id, Marks()), any(marks.get(t.id, Marks()).flagged for t in group))
        claims.append(Claim(entries[entry_id], tuple(group), tuple(together), shelf, project))

    def rank(claim: Claim) -> tuple[int, int]:
        return _SHELF_ORDER.index(claim.shelf), min((position[id(f)] for f in claim.findings), default=len(findings))

    return sorted(claims, key=rank)


def _twins(
    flagged: list[Entry], entries: Mapping[str, Entry], receipts: Mapping[str, Receipt], weights: Weights
) -> dict[str, list[Entry]]:
    """For each entry of the summary, those that repeat it there or in MEMORY.md. Each is a twin of one entry only."""
    sent = sorted((entry for entry in flagged if entry.is_sent), key=lambda entry: entry.kind is not Kind.PREFERENCE)
    twins: dict[str, list[Entry]] = {}
    taken: set[str] = set()
    for entry in sent:
        if entry.id in taken:
            continue
        taken.add(entry.id)
        below = [entries[link] for link in receipts[entry.id].chain if entries[link].layer is Layer.INDEX]
        if entry.kind is Kind.PROFILE:
            below = []  # a paragraph of many claims stands for none of them
        held = tokens(entry.text)
        beside = [o for o in sent[:200] if len(held & tokens(o.text)) > 1 and same_claim(entry.text, o.text, weights)]
        twins[entry.id] = [other for other in (*beside, *below) if other.id not in taken]
        taken.update(other.id for other in twins[entry.id])
    return twins


def _shelf(findings: Sequence[Finding], marks: Marks, twin_is_flagged: bool) -> Shelf:
    harm = max((finding.harm for finding in findings), default=0)
    if marks.kept:
        return Shelf.KEPT
    if marks.flagged or twin_is_flagged or harm >= 2 or any(finding.rule == _ON_TOP for finding in findings):
        return Shelf.URGENT
    worst = [finding for finding in findings if finding.harm == harm]
    surest = [finding for finding in worst if finding.confidence is Confidence.HIGH] or worst
    about_project = [finding.rule in _ABOUT_PROJECTS and bool(finding.project) for finding in surest]
    if all(about_project) or (any(about_project) and (harm == 0 or surest[0].confidence is Confidence.LOW)):
        return Shelf.PROJECT
    return Shelf.URGENT if harm else Shelf.HARMLESS
