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
    """`results` and `with_secrets` last as long as `threads`, `files` and `inputs`.

    The memo has a file of its own, which an audit with nothing changed never opens. It lasts as long as `files` and
    `ground`.
    """

    threads: Threads
    files: dict[Path, Stamp]
    ground: str
    inputs: str
    results: RuleResults
    with_secrets: list[Entry] | None

    @property
    def stamp(self) -> str:
        """Ties a memo to this audit, since two processes may save at once."""
        return digest(self.threads.stamp, sorted(self.files.items()), self.ground)


class Auditor:
    """`rules` is called only if the saved results no longer hold. `extra` is the plugins' memory."""

    def __init__(
        self, context: Context, rules: Callable[[], Sequence[Rule]], plugin_rules: Sequence[str], extra: Sequence[Entry]
    ) -> None:
        self._context, self._rules, self._plugin_rules, self._extra = context, rules, plugin_rules, extra
        self._path = context.cache / f"audit-{context.home.layout}.bin"
        self._memo_path = context.cache / f"memo-{context.home.layout}.bin"
        self._code = code_stamp()

    def audit(self, review: Callable[[], Review], progress: Progress | None = None) -> Audit:
        context, saved = self._context, self._load()
        if saved and saved.inputs == self._inputs() and saved.threads.are_unchanged(context.conversations):
            results = saved.results
            if saved.with_secrets is not None:
                context.with_secrets = saved.with_secrets  # so that the report is masked without loading the store
        else:
            results = self._examine(saved, progress)
        found = build_audit(context, results, review(), MarkBook(context).current())
        return replace(found, problems=(*results.problems, *context.problems))

    def expire(self) -> None:
        """Drop what was saved about conversations or accounts that have changed: it may quote what the user deleted."""
        saved = self._load()
        if saved and not saved.threads.are_unchanged(self._context.conversations):
            saved = None
        if saved and saved.inputs == self._inputs():
            return
        ground = self._context.saved_receipts.ground  # which drops the receipts if they are outdated too
        if saved is None or saved.ground != ground:
            drop_cached(self._path)
            drop_cached(self._memo_path)

    def _load(self) -> _Saved | None:
        saved: _Saved | None = load_cached(self._path, self._code)
        return saved if saved and all(stamp(path) == was for path, was in saved.files.items()) else None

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
        has_same_threads = saved is not None and saved.threads.are_unchanged(context.conversations)
        if not has_same_threads:
            summarised = summarised_threads(context.home, context.stamps)
            context.conversations.prefetch([*summarised, *context.conversations.recent_threads()])
        from inspector.audit.facts import Memo, StoreFacts
        from inspector.audit.runner import run_rules

        ground = context.saved_receipts.ground  # this loads the store, and so saves its version before `_inputs`
        inputs, files, memo, checks = self._inputs(), {}, Memo({}), Memo({})
        if saved and saved.ground == ground and (last := load_cached(self._memo_path, saved.stamp)):
            files, memo = saved.files, Memo(last[0])
            if has_same_threads:
                checks = Memo(last[1])
                context.conversations.asked.update(saved.threads.ids)
        facts = StoreFacts(context, self._extra, memo, checks)
        results = run_rules(context, facts, self._rules(), progress)
        files = {path: stamp(path) for path in facts.consulted} | files
        threads = Threads.asked_of(context.conversations)
        # Our notes quote what was demoted, and a purged claim must not come back into the cache through them.
        with_secrets = None if any(entry.is_own_note for entry in context.with_secrets) else context.with_secrets
        saved = _Saved(threads, files, ground, inputs, results, with_secrets)
        save_cached(self._memo_path, (memo.used, checks.used), saved.stamp)
        save_cached(self._path, saved, self._code)
        return results
