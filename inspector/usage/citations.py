"""Which entries a citation meant. Its line numbers refer to the file as it was that day."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime

from inspector.history.copies import from_rollout, read_copy
from inspector.history.timeline import Timeline
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE, Entry, Store
from inspector.usage.signs import Citing, file_name, line_mark

_BRIEF = 60  # lines; a longer span points at a whole file, and at no entry


class Citations:
    def __init__(self, store: Store, timeline: Timeline) -> None:
        self._store, self._timeline = store, timeline
        self._copies: dict[str, Sequence[Entry]] = {}
        self._files = {file_name(file): file for file in store.by_file}

    def marks(self, citing: Citing, summary: str | None) -> frozenset[int]:
        """The `line_mark` of each entry cited. `summary` is the text that the thread was sent."""
        entries = (entry for span in citing.spans for entry in self._within(span, citing, summary))
        return citing.lines | {line_mark(entry.text) for entry in entries}

    def _within(self, span: tuple[str, int, int], citing: Citing, summary: str | None) -> Iterator[Entry]:
        path, first, last = span
        name = file_name(path)
        if name == SUMMARY_FILE and summary:
            entries = self._as_sent(summary)
        elif name in (SUMMARY_FILE, HANDBOOK_FILE):
            entries = self._as_saved(name, citing.time)
        else:
            whole = path.replace("\\", "/")
            entries = self._store.by_file.get(whole) or self._store.by_file.get(self._files.get(name, ""), [])
        for entry in entries if last - first < _BRIEF else ():
            if entry.line <= last and first <= entry.line + entry.text.count("\n"):
                yield entry

    def _as_sent(self, summary: str) -> Sequence[Entry]:
        if summary not in self._copies:
            copy = read_copy(SUMMARY_FILE, *from_rollout(summary))
            self._copies[summary] = copy.entries[: copy.cut]  # past a cut, line numbers are unknown
        return self._copies[summary]

    def _as_saved(self, file: str, time: datetime | None) -> Sequence[Entry]:
        """With no copy that old, today's file will do only if it has not been written since."""
        position = self._timeline.revision_at(file, time) if time else -1
        if time and time.timestamp() >= self._written(file):
            return self._store.by_file.get(file, [])
        if position < 0:
            return []
        seen = self._timeline.revisions(file)[position]
        if seen.digest not in self._copies:
            copy = self._timeline.copy(seen)
            self._copies[seen.digest] = copy.entries[: copy.cut]
        return self._copies[seen.digest]

    def _written(self, file: str) -> float:
        try:
            return (self._store.root / file).stat().st_mtime
        except OSError:
            return float("inf")
