"""The audit of one home: the rules' results, with the review and the user's marks laid over them.

While nothing has changed, the saved results are given again and no rule is even imported. After a change, the rules
run with the `Memo` of their last run, so only the changed entries and what depends on them are examined again.
The result always equals that of a first audit.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from inspector.audit.queue import build_audit
from inspector.codex.store import summarised_threads
from inspector.context import Context
from inspector.extension.rule import Rule
from inspector.history.history import History
from inspector.history.marks import MarkBook
from inspector.model import MARK_ACTIONS, Audit, Entry, Progress
from inspector.model.finding import RuleResults
from inspector.model.verdict import Review
from inspector.storage.cache import drop_cached, load_cached, save_cached
from inspector.storage.files import Stamp, stamp
from inspector.trace.saved import Threads, code_stamp, digest


@dataclass(frozen=True)
class _Saved:
    """All of it is void once `threads` or `files` change. `memo` lasts as long as `ground`, `results` as `inputs`."""

    threads: Threads
    files: dict[Path, Stamp]
    ground: str
    memo: dict[object, object]
    inputs: str
    results: RuleResults


class Auditor:
    """`rules` is called only if the saved results no longer hold. `extra` is the plugins' memory."""

    def __init__(
        self, context: Context, rules: Callable[[], Sequence[Rule]], plugin_rules: Sequence[str], extra: Sequence[Entry]
    ) -> None:
        self._context, self._rules, self._plugin_rules, self._extra = context, rules, plugin_rules, extra
        self._path = context.cache / f"audit-{context.home.layout}.bin"
        self._code = code_stamp()

    def audit(self, review: Callable[[], Review], progress: Progress | None = None) -> Audit:
        context, saved = self._context, self._load()
        results = saved.results if saved and saved.inputs == self._inputs() else self._examine(saved, progress)
        found = build_audit(context, results, review(), MarkBook(context).current())
        return replace(found, problems=(*results.problems, *context.problems))

    def expire(self) -> None:
        """Drop what was saved about conversations or accounts that have changed: it may quote what the user deleted."""
        saved = self._load()
        if saved and saved.inputs == self._inputs():
            return
        ground = self._context.saved_receipts.ground  # which drops the receipts if they are outdated too
        if saved is None or saved.ground != ground:
            drop_cached(self._path)

    def _load(self) -> _Saved | None:
        saved: _Saved | None = load_cached(self._path, self._code)
        if saved is None or any(stamp(path) != was for path, was in saved.files.items()):
            return None
        return saved if saved.threads.are_unchanged(self._context.conversations) else None

    def _inputs(self) -> str:
        """Marks and verdicts are left out, since they are laid over the results later."""
        context = self._context
        return digest(
            context.home,
            context.stamps,
            [decision for decision in context.ledger.decisions() if decision.action not in MARK_ACTIONS],
            History(context).stamp(),
            context.settings.get("rules.disabled"),
            self._plugin_rules,
            self._extra,
        )

    def _examine(self, saved: _Saved | None, progress: Progress | None) -> RuleResults:
        context = self._context
        if saved is None:
            context.conversations.prefetch(summarised_threads(context.home, context.stamps))
        from inspector.audit.facts import Memo, StoreFacts
        from inspector.audit.runner import run_rules

        ground = context.saved_receipts.ground  # this loads the store, and so saves its version before `_inputs`
        inputs, files, memo = self._inputs(), {}, Memo({})
        if saved and saved.ground == ground:
            files, memo = saved.files, Memo(saved.memo)
            context.conversations.asked.update(saved.threads.ids)
        facts = StoreFacts(context, self._extra, memo)
        results = run_rules(context, facts, self._rules(), progress)
        files = {path: stamp(path) for path in facts.consulted} | files
        threads = Threads.asked_of(context.conversations)
        save_cached(self._path, _Saved(threads, files, ground, memo.used, inputs, results), self._code)
        return results
