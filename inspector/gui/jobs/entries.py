"""All that the window shows about the selected entries."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from inspector.gui.jobs.memo import remember
from inspector.gui.jobs.review import audit_of, rule_titles
from inspector.model import Claim, Decision, Entry, Finding, Layer, Quote, Receipt
from inspector.text.wording import excerpt

if TYPE_CHECKING:
    from inspector.model.usage import Exposure, Strength
    from inspector.workspace import Workspace

_MOST_LINKS = 8
_MOST_USES = 5


class Detail(NamedTuple):
    """`entries` is the selection. All else is about the first of them, and is empty if there are several."""

    entries: tuple[Entry, ...]
    receipt: Receipt | None = None
    findings: tuple[Finding, ...] = ()
    titles: tuple[str, ...] = ()  # of each finding's rule
    project: str | None = None
    twins: tuple[Entry, ...] = ()
    below: tuple[Entry, ...] = ()
    above: tuple[Entry, ...] = ()
    marks: tuple[Decision, ...] = ()


class Reach(NamedTuple):
    """`exposure` holds only the newest few of each kind of use, and `counts` how many there are."""

    strength: Strength
    exposure: Exposure
    counts: dict[str, int]


def detail(workspace: Workspace, ids: Sequence[str]) -> Detail:
    entries = tuple(map(workspace.entry, ids))
    claims = remember(workspace, "claims", lambda: _claims_by_entry(workspace))
    if len(entries) > 1:
        projects = {claims[entry.id].project if entry.id in claims else None for entry in entries}
        return Detail(entries, project=projects.pop() if len(projects) == 1 else None)
    (entry,) = entries
    claim = claims.get(entry.id)
    receipt = audit_of(workspace).receipts.get(entry.id) or workspace.why(entry.id)
    findings = _one_for_each_rule(claim, entry) if claim else ()
    titles, known = rule_titles(workspace), workspace.store.by_id
    return Detail(
        entries,
        replace(receipt, quotes=tuple(map(_shortened, receipt.quotes)), reports=()),
        findings,
        tuple(titles.get(finding.rule, finding.rule) for finding in findings),
        claim.project if claim else None,
        tuple(each for each in (claim.entry, *claim.twins) if each != entry)[:_MOST_LINKS] if claim else (),
        tuple(known[each] for each in receipt.chain if each in known)[:_MOST_LINKS],
        () if entry.is_sent else tuple(workspace.resting_on(entry.id)[:_MOST_LINKS]),
        tuple(workspace.marks.on(entry)),
    )


def reach(workspace: Workspace, entry_id: str) -> Reach | None:
    """None for the lower layers, which are Codex's records and not something it is told."""
    if entry_id not in workspace.store.by_id or workspace.entry(entry_id).layer is not Layer.INDEX:
        return None
    usage = remember(workspace, "usage", lambda: workspace.usage, lasting=True)
    exposure = usage.exposure(entry_id)
    uses = {kind: getattr(exposure, kind) for kind in ("sent", "opened", "cited", "outside", "push_backs")}
    newest = replace(exposure, **{kind: each[:_MOST_USES] for kind, each in uses.items()})
    return Reach(usage.strength(entry_id), newest, {kind: len(each) for kind, each in uses.items()})


def _claims_by_entry(workspace: Workspace) -> dict[str, Claim]:
    return {entry.id: claim for claim in audit_of(workspace).claims for entry in (*claim.twins, claim.entry)}


def _one_for_each_rule(claim: Claim, entry: Entry) -> tuple[Finding, ...]:
    """A rule that fires on each twin is told once, by its finding about this entry if it has one."""
    chosen: dict[str, Finding] = {}
    for finding in claim.findings:
        if finding.rule not in chosen or finding.entry == entry.id != chosen[finding.rule].entry:
            chosen[finding.rule] = finding
    return tuple(chosen.values())


def _shortened(quote: Quote) -> Quote:
    text, spans = excerpt(quote.text, quote.span)
    return replace(quote, text=text, span=next(iter(spans), None))
