"""Keeps the rules' results for as long as nothing behind them changes."""

from __future__ import annotations

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import inspector
from inspector.bundled import resource
from inspector.context import Context
from inspector.model import MARK_ACTIONS, Entry
from inspector.model.finding import RuleResults
from inspector.storage.cachefile import drop_cached, read_cached, write_cached
from inspector.storage.files import Stamp, stamp

_HEADER = f"audit {inspector.__version__}\n".encode()
_JUDGING = ("audit", "audit/rules", "codex", "history", "model", "text", "trace")


@dataclass(frozen=True)
class _Saved:
    """The results stay packed until the rest has shown that they still hold."""

    home: str
    inputs: str
    threads: frozenset[str]
    threads_stamp: str
    files: dict[Path, Stamp]
    results: bytes


class AuditCache:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._path = context.cache / f"audit-{context.home.layout}.bin"

    @property
    def is_current(self) -> bool:
        """Whether there are results about the store and the conversations as they are now."""
        return self._current is not None

    def inputs(self, history: str, plugin_rules: Sequence[str], extra: Sequence[Entry]) -> str:
        """A digest of what the results depend on, apart from Codex's own files. Marks are laid over them later."""
        context = self._context
        return _digest(
            [decision for decision in context.ledger.decisions() if decision.action not in MARK_ACTIONS],
            history,
            context.settings.get("rules.disabled"),
            plugin_rules,
            extra,
            _code_stamps(),
        )

    def load(self, inputs: str) -> RuleResults | None:
        saved = self._current
        if saved is None or saved.inputs != inputs or any(stamp(path) != was for path, was in saved.files.items()):
            return None
        results: RuleResults = pickle.loads(saved.results)
        return results

    def save(self, inputs: str, results: RuleResults, consulted: set[Path]) -> None:
        threads = frozenset(self._context.conversations.asked)
        files = {path: stamp(path) for path in consulted}
        saved = _Saved(self._home(), inputs, threads, self._stamp(threads), files, pickle.dumps(results))
        write_cached(self._path, _HEADER, pickle.dumps(saved))

    def expire(self) -> None:
        """Drop results about a home that has changed since: they may quote what the user has deleted."""
        if not self.is_current:
            drop_cached(self._path)

    @cached_property
    def _current(self) -> _Saved | None:
        body = read_cached(self._path, _HEADER)
        try:
            saved: _Saved | None = pickle.loads(body) if body else None
        except (pickle.UnpicklingError, AttributeError, ImportError):  # written by other code of the same version
            return None
        if saved is None or saved.home != self._home():
            return None
        return saved if saved.threads_stamp == self._stamp(saved.threads) else None

    def _stamp(self, threads: frozenset[str]) -> str:
        return self._context.conversations.stamp(threads)

    def _home(self) -> str:
        return _digest(self._context.home, self._context.stamps)


def _digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


def _code_stamps() -> list[Stamp]:
    """In a checkout the rules change under one version number."""
    package = Path(inspector.__file__).parent
    folders = [*(package / name for name in _JUDGING), resource("cues"), resource("words")]
    return [stamp(path) for folder in folders for path in sorted(folder.glob("*.*"))]
