"""What exposure and strength need of each entry's receipt. Tracing is slow, so it is kept in the cache."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

from inspector.history.timeline import FILES
from inspector.model import HANDBOOK_FILE, Entry, Kind, Origin, Progress, Receipt, Speaker, Store
from inspector.projects.ownership import confined_to
from inspector.storage.cache import load_cached, save_cached
from inspector.storage.files import Stamp
from inspector.text.cues import cues
from inspector.usage.survey import Survey

if TYPE_CHECKING:
    from inspector.context import Context

_FORMAT = 1  # raise it when a footing, or the way that entries are traced, changes


class Footing(NamedTuple):
    """It quotes nothing. The first four fields are the receipt's."""

    origin: Origin
    threads: int
    last_seen: datetime | None
    chain: tuple[str, ...]
    source_thread: str | None
    projects: tuple[str, ...]
    is_stressed: bool
    is_safeguard: bool
    cost_a_failure: bool
    rollouts: dict[str, Stamp]  # those of its sources, as they were when it was traced


class Footings:
    """An entry is traced again when it changes, or what lies below it. A fix to another entry leaves it alone."""

    def __init__(self, context: Context, survey: Survey) -> None:
        self._context, self._survey, store = context, survey, context.store
        self._path = context.cache / f"footings-{context.home.layout}.pickle"
        self._stamp = _FORMAT, _sources_digest(store)
        self._handbook = {entry.id for entry in store.by_file.get(HANDBOOK_FILE, ())}
        handbook, known = load_cached(self._path, self._stamp) or (self._handbook, {})
        # A new bullet in MEMORY.md may be the missing link below any entry of the summary.
        lasting = store.by_id.keys() if self._handbook <= handbook else self._handbook
        self._known: dict[str, Footing] = {key: footing for key, footing in known.items() if key in lasting}

    def of(self, entries: Sequence[Entry], progress: Progress | None = None) -> list[Footing]:
        """What is traced is saved, also on a cancel."""
        waiting = [entry for entry in entries if not self._is_current(entry)]
        try:
            for done, entry in enumerate(self._context.tracer.in_reading_order(waiting) if waiting else ()):
                if progress:
                    progress("Tracing entries", done, len(waiting))
                self._known[entry.id] = self._trace(entry)
        finally:
            if waiting:
                save_cached(self._path, (self._handbook, self._known), self._stamp)
        return [self._known[entry.id] for entry in entries]

    def _is_current(self, entry: Entry) -> bool:
        footing, by_id = self._known.get(entry.id), self._context.store.by_id
        if footing is None or not all(link in by_id for link in footing.chain):
            return False
        return footing.rollouts == self._survey.stamps(footing.rollouts)

    def _trace(self, entry: Entry) -> Footing:
        is_present = entry.id in self._context.store.by_id
        receipt = self._context.tracer.trace(entry) if is_present else Receipt(entry.id, Origin.UNAVAILABLE)
        told = [entry.text, *(report.text for report in receipt.reports[:1])]
        return Footing(
            receipt.origin,
            receipt.threads,
            receipt.last_seen,
            receipt.chain,
            source_thread=receipt.sources[0].thread_id if receipt.sources else None,
            projects=confined_to(entry, receipt),
            is_stressed=_is_stressed(receipt),
            is_safeguard=cues.has("guarding", entry.text) and not cues.has("licence", entry.text),
            cost_a_failure=entry.kind is Kind.FAILURE or any(cues.has("mishap", text) for text in told),
            rollouts=self._survey.stamps(source.thread_id for source in receipt.sources if source.thread_id),
        )


def _sources_digest(store: Store) -> str:
    """Of the summaries, raw memories and notes, and of which of them MEMORY.md points to. An id hashes its text."""
    below = [entry.id for entry in store.entries if entry.file not in FILES and not entry.is_own_note]
    pointers = [(group.projects, task.references) for group in store.groups for task in group.tasks]
    dates = [(summary.cwd, summary.updated) for summary in store.summaries]
    return blake2b(ascii((below, pointers, dates)).encode(), digest_size=16).hexdigest()


def _is_stressed(receipt: Receipt) -> bool:
    """The user asked for it to last, or had to insist on it."""
    if receipt.origin is Origin.NOTE:
        return True
    typed = [quote.text for quote in receipt.quotes if quote.speaker is Speaker.USER and not quote.withdrawn]
    if receipt.origin is Origin.USER and any(cues.has("lasting", text) for text in typed):
        return True
    reports = [report.text for report in receipt.reports[:1] if receipt.origin in (Origin.USER, Origin.UNAVAILABLE)]
    return any(cues.has(name, text) for name in ("standing", "insisting") for text in reports)
