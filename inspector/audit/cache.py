"""Keeps the last audit for as long as nothing behind it changes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from inspector.context import Context
from inspector.extension.rule import Rule
from inspector.model import Audit, Entry, Progress


def cached_audit(
    context: Context,
    rules: Callable[[], Sequence[Rule]],
    plugin_rules: Sequence[str],
    extra: Sequence[Entry],
    progress: Progress | None,
) -> Audit:
    from inspector.audit.runner import run_audit
    from inspector.history.history import History

    History(context).record()
    return run_audit(context, rules(), extra, progress)[0]
