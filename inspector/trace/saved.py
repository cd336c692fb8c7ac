"""Keeps receipts from one run to the next, so that a change to one entry re-traces only what depends on it.

A receipt depends on its entry, on the *ground* and on the conversations that were read. Outside MEMORY.md it also
depends on the bullets of that file through which it was linked, and a new bullet there may link it anew.
Extensions write often, so their files are no part of the ground.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector.bundled import resource
from inspector.codex.home import Home
from inspector.conversations.cache import ConversationCache
from inspector.model import HANDBOOK_FILE, Entry, Kind, Layer, Origin, Progress, Receipt, Store
from inspector.storage.cache import drop_cached, load_cached, save_cached
from inspector.storage.cores import can_fork, on_two_cores
from inspector.storage.files import stamp

if TYPE_CHECKING:
    from inspector.trace.accounts import Cuts
    from inspector.trace.tracer import Tracer

# What an entry says and where it belongs, without its position in the file, which every fix above it moves.
content = attrgetter("id", "text", "kind", "depth", "thread_id", "projects", "group", "lead_ins")
_UNHEARD = (Origin.EXTENSION, Origin.NOT_FOUND, Origin.UNAVAILABLE)  # an extension's file may explain these
_WORTH_A_FORK = 100  # entries
_JUDGING = ("audit", "codex", "conversations", "history", "model", "projects", "text", "trace")


def digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=16).hexdigest()


@cache
def code_stamp() -> str:
    """In a checkout the code changes under one version number."""
    package = Path(__file__).parents[1]
    sources = [path for name in _JUDGING for path in (package / name).rglob("*.py")]
    return digest(sorted(map(stamp, [*sources, *resource("cues").iterdir(), *resource("words").iterdir()])))


def ground_of(home: Home, store: Store) -> str:
    """A digest of all in a store that a fix leaves alone: Codex's accounts of threads, its notes and its references."""
    summarised = {summary.thread_id for summary in store.summaries}
    index = [entry for entry in store.entries if entry.layer is Layer.INDEX]
    below = (entry for entry in store.entries if entry.layer is not Layer.INDEX)
    return digest(
        home,
        "".join(entry.id for entry in below if not entry.is_own_note and entry.kind is not Kind.RESOURCE),
        list(map(attrgetter("name", "thread_id", "cwd", "updated", "title", "rollout_path"), store.summaries)),
        store.groups,
        [entry.id for entry in index if entry.thread_id and entry.thread_id not in summarised],
        list(dict.fromkeys(folder for entry in index if entry.is_sent for folder in entry.projects)),
    )


@dataclass(frozen=True)
class Threads:
    """The conversations that a result was drawn from, and their state at that time."""

    ids: frozenset[str]
    stamp: str

    @classmethod
    def asked_of(cls, conversations: ConversationCache) -> Threads:
        return cls(frozenset(conversations.asked), conversations.stamp(conversations.asked))

    def are_unchanged(self, conversations: ConversationCache) -> bool:
        return conversations.stamp(self.ids) == self.stamp


class _Traced(NamedTuple):
    receipt: Receipt
    rests_on: frozenset[str]  # ids of other entries
    threads: frozenset[str]


@dataclass(frozen=True)
class _Saved:
    stamps: dict[str, str]  # of each thread that a receipt rests on
    resources: str
    bullets: list[object]
    receipts: dict[object, _Traced]


class SavedReceipts:
    def __init__(
        self, home: Home, store: Store, conversations: ConversationCache, folder: Path, tracer: Callable[[], Tracer]
    ) -> None:
        self._store, self._conversations, self._tracer = store, conversations, tracer
        self._path = folder / f"receipts-{home.layout}.bin"
        self._lines_path = folder / f"lines-{home.layout}.bin"
        self._key = digest(code_stamp(), ground_of(home, store))
        self._resources = digest([entry.id for entry in store.entries if entry.kind is Kind.RESOURCE])
        self.ground = self._key + self._resources
        self._bullets = list[object](map(content, store.by_file.get(HANDBOOK_FILE, ())))
        self._is_saved = True
        self._relatives = cache(conversations.relatives)
        self._stamps: dict[str, str] = {}
        self._receipts: dict[object, _Traced] = {}
        self._last_cuts: Cuts = {}  # from an outdated file, which is gone
        self._load()

    def has(self, entry: Entry) -> bool:
        return content(entry) in self._receipts

    def of(self, entry: Entry) -> Receipt:
        if not self.has(entry):
            self._keep(entry, self._trace(entry))
        return self._receipts[content(entry)].receipt

    def of_all(self, entries: Sequence[Entry], progress: Progress | None) -> dict[str, Receipt]:
        untraced = [entry for entry in dict.fromkeys(entries) if not self.has(entry)]
        for done, (entry, traced) in enumerate(self._trace_all(untraced) if untraced else ()):
            if progress and done % 20 == 0:
                progress("Tracing memories", done, len(untraced))
            self._keep(entry, traced)
        self.save()
        return {entry.id: self.of(entry) for entry in entries}

    def cut_all(self, entries: Sequence[Entry]) -> Cuts:
        """Codex's accounts as lines and tokens. Only the entries that are new since the last run are cut."""
        from inspector.trace.accounts import cut_all

        known = self._last_cuts or load_cached(self._lines_path, code_stamp()) or {}
        cuts = {entry.id: known[entry.id] for entry in entries if entry.id in known}
        cuts |= cut_all([entry for entry in entries if entry.id not in known])
        if self._last_cuts or cuts.keys() != known.keys():
            save_cached(self._lines_path, cuts, code_stamp())
        self._last_cuts = {}
        return cuts

    def _trace_all(self, entries: list[Entry]) -> Iterator[tuple[Entry, _Traced]]:
        entries = self._tracer().in_reading_order(entries)
        if len(entries) >= _WORTH_A_FORK and can_fork() and self._conversations.disconnect():
            return on_two_cores(self._trace, entries)
        return zip(entries, map(self._trace, entries), strict=True)

    def _trace(self, entry: Entry) -> _Traced:
        tracer = self._tracer()
        receipt = tracer.trace(entry)
        threads = frozenset[str]().union(*map(self._relatives, tracer.threads_read[entry.id]))
        return _Traced(receipt, tracer.bullets_read(entry), threads)

    def _keep(self, entry: Entry, traced: _Traced) -> None:
        self._stamps |= {each: self._conversations.thread_stamp(each) for each in traced.threads - self._stamps.keys()}
        self._conversations.asked.update(traced.threads)
        self._receipts[content(entry)] = traced
        self._is_saved = False

    def save(self) -> None:
        if not self._is_saved:
            save_cached(self._path, _Saved(self._stamps, self._resources, self._bullets, self._receipts), self._key)
            self._is_saved = True

    def _load(self) -> None:
        saved: _Saved | None = load_cached(self._path, self._key)
        if saved is None:
            self._last_cuts = load_cached(self._lines_path, code_stamp()) or {}
            drop_cached(self._path)  # they may quote what the user has deleted
            drop_cached(self._lines_path)
            return
        self._stamps = {
            each: was for each, was in saved.stamps.items() if self._conversations.thread_stamp(each) == was
        }
        self._conversations.asked.update(self._stamps)
        present, by_id = set(self._bullets), self._store.by_id
        has_new_bullet = [bullet for bullet in saved.bullets if bullet in present] != self._bullets
        for key, traced in saved.receipts.items():
            entry = by_id.get(traced.receipt.entry)
            is_linked_alike = entry and (entry.file == HANDBOOK_FILE or not has_new_bullet)
            has_footing = traced.rests_on <= by_id.keys() and traced.threads <= self._stamps.keys()
            if saved.resources != self._resources and any(each.origin in _UNHEARD for each in traced.receipt.clauses):
                continue
            if is_linked_alike and content(entry) == key and has_footing:
                self._receipts[key] = traced
        self._is_saved = len(self._receipts) == len(saved.receipts)
        if self._stamps != saved.stamps:
            drop_cached(self._path)
            self._is_saved = False
            self.save()
