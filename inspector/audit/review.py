"""Lays the user's flags and keeps over the rules' verdicts, and gathers the queue: one row for each claim."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from inspector.audit.cache import AuditCache
from inspector.audit.interim import carried_over, is_worth_keeping
from inspector.codex.store import summarised_threads
from inspector.context import Context
from inspector.extension.rule import Rule
from inspector.history.history import History
from inspector.history.marks import MarkBook
from inspector.index.collector import no_collection
from inspector.model import Audit, Claim, Confidence, Entry, Finding, InspectorError, Marks, Problem, Progress, Shelf
from inspector.model.finding import ON_TOP, Verdicts
from inspector.model.verdict import Review

_ABOUT_PROJECTS = frozenset({"project-specific", "stale"})
_SHELF_ORDER = list(Shelf)
_UNMARKED = Marks()


def audit(
    context: Context,
    rules: Callable[[], Sequence[Rule]],
    plugin_rules: Sequence[str],
    extra: Sequence[Entry],
    review: Callable[[], Review],
    progress: Progress | None,
    *,
    interim: bool = False,
) -> Audit:
    """`rules` is called only if the cached verdicts no longer hold. `extra` is the plugins' memory.

    With `interim`, a large store's last verdicts are carried over instead.
    """
    cache, last = AuditCache(context), context.verdicts if interim else None
    if not (last or cache.is_current):
        context.conversations.prefetch(summarised_threads(context.home, context.stamps))
    history = History(context)
    unsaved = []
    try:
        history.record()
    except InspectorError as error:  # a full disk must not keep the user from reading
        unsaved.append(Problem("ledger.sqlite", f"This version of the memory was not saved. {error}"))
    inputs = cache.inputs(history.stamp(), plugin_rules, extra)
    verdicts = cache.load(inputs)
    is_interim = False
    if verdicts is None and last:
        verdicts, is_interim = carried_over(last, context.store.by_id | {entry.id: entry for entry in extra}), True
    elif verdicts is None:
        from inspector.audit.runner import run_rules

        with no_collection():
            verdicts, consulted = run_rules(context, rules(), extra, progress)
        cache.save(inputs, verdicts, consulted)
    if interim and not is_interim:
        context.verdicts = verdicts if is_worth_keeping(verdicts) else None
    marks = MarkBook(context).current()
    entries, receipts = dict(verdicts.entries), dict(verdicts.receipts)
    for entry_id in (entry_id for entry_id, mark in marks.items() if mark.flagged and entry_id not in entries):
        if entry := context.store.by_id.get(entry_id):
            entries[entry_id], receipts[entry_id] = entry, context.tracer.trace(entry)
    claims = _claims(verdicts, entries, marks)
    queued = {entry.id for claim in claims for entry in (claim.entry, *claim.twins)}
    fine = tuple(entry for entry in verdicts.entries.values() if entry.id in verdicts.sent and entry.id not in queued)
    return Audit(
        tuple(finding for finding in verdicts.findings if not marks.get(finding.entry, _UNMARKED).kept),
        tuple(claims),
        fine,
        {entry_id: receipts[entry_id] for entry_id in (*sorted(queued), *(entry.id for entry in fine))},
        (*verdicts.problems, *unsaved),
        verdicts.notices,
        is_interim,
    )


def _claims(verdicts: Verdicts, entries: Mapping[str, Entry], marks: Mapping[str, Marks]) -> list[Claim]:
    about: dict[str, list[tuple[int, Finding]]] = {}
    for place, finding in enumerate(verdicts.findings):
        about.setdefault(finding.entry, []).append((place, finding))
    flagged = [entry_id for entry_id, mark in marks.items() if mark.flagged and entry_id in entries]
    folded = {twin for twins in verdicts.twins.values() for twin in twins}
    ranked = []
    for entry_id in (entry_id for entry_id in dict.fromkeys([*about, *flagged]) if entry_id not in folded):
        members = (entry_id, *verdicts.twins.get(entry_id, ()))
        placed = [found for member in members for found in about.get(member, ())]
        findings = tuple(finding for _, finding in placed)
        if marks.get(entry_id, _UNMARKED).kept:
            shelf = Shelf.KEPT
        else:
            shelf = Shelf.URGENT if any(member in flagged for member in members) else _shelf(findings)
        project = next((finding.project for finding in findings if finding.project), None)
        claim = Claim(entries[entry_id], tuple(entries[twin] for twin in members[1:]), findings, shelf, project)
        first = min((place for place, _ in placed), default=len(verdicts.findings))
        ranked.append(((_SHELF_ORDER.index(shelf), first), claim))
    return [claim for _, claim in sorted(ranked, key=lambda row: row[0])]


def _shelf(findings: Sequence[Finding]) -> Shelf:
    """A mere nuisance goes with its project, unless something surer is wrong with it."""
    harm = max(finding.harm for finding in findings)
    if harm >= 2 or any(finding.rule == ON_TOP for finding in findings):
        return Shelf.URGENT
    others = [finding for finding in findings if finding.rule not in _ABOUT_PROJECTS or not finding.project]
    if len(others) < len(findings) and not any(f.harm and f.confidence is Confidence.HIGH for f in others):
        return Shelf.PROJECT
    return Shelf.URGENT if harm else Shelf.HARMLESS
