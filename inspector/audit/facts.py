"""The facts about one store that rules are handed. Each is worked out when a rule first asks."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from inspector.codex.agents_md import agents_files
from inspector.codex.databases import state_database
from inspector.codex.paths import local_path
from inspector.context import Context
from inspector.model import Conversations, Decision, Entry, Kind, Layer, Receipt, Store, Turn
from inspector.model.weights import Weights
from inspector.projects.catalogue import Activity, StoreProjects
from inspector.trace.saved import content, digest

if TYPE_CHECKING:
    from inspector.extension.facts import Facts
    from inspector.model.health import AgentsFile
    from inspector.model.history import Wording

T = TypeVar("T")
_GROUPS_IN_PART = 8  # task groups


class Memo:
    """Answers that are carried from one audit to the next. Only those that were `used` are carried further."""

    def __init__(self, last: dict[Any, Any]) -> None:
        self._last = last
        self.used: dict[Any, Any] = {}

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        try:
            answer: T = self.used[key]
        except KeyError:
            answer = self.used[key] = self._last[key] if key in self._last else compute()
        return answer


class StoreFacts:
    """`audited` holds by id the store's entries and the plugins', less our notes and the database's copies.

    `checks` is the memo for answers that may rest on conversations. It starts empty when one has changed.
    """

    def __init__(self, context: Context, extra: Sequence[Entry], memo: Memo, checks: Memo) -> None:
        self._context, self._extra, self._memo, self.checks = context, extra, memo, checks
        entries = (*context.store.entries, *extra)
        self.audited = {entry.id: entry for entry in entries if not entry.is_own_note and entry.kind is not Kind.RECORD}
        self._consulted: set[Path] = set()
        self._agents_files: dict[str | None, list[AgentsFile]] = {}
        self._built: dict[object, Any] = {}

    @property
    def consulted(self) -> set[Path]:
        """Every path outside the store that was looked at, whether or not it exists."""
        return self._consulted | (self.projects.consulted if "projects" in self.__dict__ else set())

    @property
    def store(self) -> Store:
        return self._context.store

    @property
    def conversations(self) -> Conversations:
        return self._context.conversations

    @property
    def weights(self) -> Weights:
        return self._context.tracer.weights

    @cached_property
    def projects(self) -> StoreProjects:
        return StoreProjects(self._context.home, self.store, self._activity, self.conversations, lambda: self._recent)

    @cached_property
    def decisions(self) -> Sequence[Decision]:
        return self._context.ledger.decisions()

    @property
    def with_secrets(self) -> Sequence[Entry]:
        return [entry for entry in (*self._context.with_secrets, *self._extra) if entry.id in self.audited]

    def receipt(self, entry: Entry) -> Receipt:
        return self._context.receipt(entry)

    def agents_files(self, folder: str | None = None) -> Sequence[AgentsFile]:
        if folder not in self._agents_files:
            path = self.local_path(folder) if folder else None
            found = agents_files(self._context.home, path if path and self.exists(path) else None, self._consulted)
            self._agents_files[folder] = [file for file in found if file.text]
        return self._agents_files[folder]

    def earlier(self, entry: Entry) -> Sequence[Wording]:
        return self._wordings.get(entry.id, ())

    def typed(self, phrases: Sequence[str]) -> Sequence[Turn]:
        summarised = (summary.thread_id for summary in self.store.summaries if summary.thread_id)
        thread_ids = dict.fromkeys([*summarised, *self._recent])
        typed = self._context.conversations.typed_in(
            thread_ids, lambda text: any(map(text.lower().__contains__, phrases))
        )
        return [turn for turn in typed if not turn.inherited_from]

    def local_path(self, written: str) -> Path | None:
        home = self._context.home
        # A home that names no project gives no sign of being from elsewhere.
        is_here = self.projects.local or not (home.bare or self.store.summaries or self.projects.all())
        return local_path(written, home.path) if is_here else None

    def exists(self, path: Path) -> bool:
        """What we may not look at counts as there: only a clear "no such file" shows that something is gone."""
        self._consulted.add(path)
        try:
            os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return False
        except (OSError, ValueError):
            pass
        return True

    def once(self, build: Callable[[Facts], T]) -> T:
        if build not in self._built:
            self._built[build] = build(self)
        built: T = self._built[build]
        return built

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._memo.get(key, compute)

    def select(self, key: Hashable, pick: Callable[[Sequence[Entry]], Iterable[Entry]]) -> list[Entry]:
        def picked(name: str) -> list[str]:
            return self.remember((key, name), lambda: [entry.id for entry in pick(self._parts[name])])

        return [self.audited[entry_id] for name in self._parts for entry_id in picked(name)]

    @cached_property
    def _parts(self) -> dict[str, list[Entry]]:
        """The audited entries in parts that change together, each under a digest of its content.

        The layers below the index need none: the memo is dropped when they change.
        """
        places: dict[object, list[Entry]] = {}
        below, extra = [], {entry.id for entry in self._extra}
        for entry in self.audited.values():
            if entry.layer is Layer.INDEX or entry.id in extra:
                places.setdefault((entry.file, (entry.group or 0) // _GROUPS_IN_PART), []).append(entry)
            else:
                below.append(entry)
        return {digest(list(map(content, entries))): entries for entries in places.values()} | {"": below}

    @cached_property
    def _recent(self) -> list[str]:
        return self._context.conversations.recent_threads()

    def _activity(self) -> Activity:
        """When work was done in which folder. Without a state database, only indexing would tell of older threads."""
        if state_database(self._context.home):
            return self.conversations.activity().items()
        return [(thread.cwd, thread.updated) for thread in map(self.conversations.thread, self._recent) if thread]

    @cached_property
    def _wordings(self) -> dict[str, list[Wording]]:
        from inspector.history.history import History

        return History(self._context).earlier()
