"""The audit: the rules' results, with the review and the user's marks laid over them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from inspector.audit.cache import AuditCache
from inspector.audit.interim import carried_over, is_worth_keeping
from inspector.audit.queue import Queue
from inspector.audit.verdicts import findings_after, objects
from inspector.codex.store import summarised_threads
from inspector.context import Context
from inspector.extension.rule import Rule
from inspector.history.history import History
from inspector.history.marks import MarkBook
from inspector.model import Audit, Entry, InspectorError, Problem, Progress
from inspector.model.finding import RuleResults
from inspector.model.verdict import Review
from inspector.storage.collector import no_collection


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
    """`rules` is called only if the cached results no longer hold. `extra` is the plugins' memory.

    With `interim`, a large store's last results are carried over instead.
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
    results = cache.load(inputs)
    is_interim = False
    if results is None and last:
        results, is_interim = carried_over(last, context.store.by_id | {entry.id: entry for entry in extra}), True
    elif results is None:
        from inspector.audit.runner import run_rules

        with no_collection():
            results, consulted = run_rules(context, rules(), extra, progress)
        cache.save(inputs, results, consulted)
    if interim and not is_interim:
        context.verdicts = results if is_worth_keeping(results) else None
    found = _gather(context, results, review())
    return replace(found, problems=(*results.problems, *unsaved), is_interim=is_interim)


def _gather(context: Context, results: RuleResults, review: Review) -> Audit:
    marks = MarkBook(context).current()
    named = [key for key, mark in marks.items() if mark.flagged]
    named += [key for each in review.verdicts.values() if objects(each) for key in (each.entry, *each.twins)]
    missing = (context.store.by_id.get(key) for key in named if key not in results.entries)
    entries = results.entries | {entry.id: entry for entry in missing if entry}
    verdicts = {key: verdict for key, verdict in review.verdicts.items() if key in entries}
    # Before any review nothing is called harmless, not even what a review would leave out.
    waiting = frozenset((*review.waiting, *(results.sent if verdicts else results.order))).difference(verdicts)
    findings = findings_after(verdicts, results, entries, context.settings.get("rules.disabled", ()))
    claims = Queue(findings, verdicts, waiting, marks, results, entries).claims()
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
