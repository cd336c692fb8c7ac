"""Saves what the store holds now, and puts all saved copies of a file in order."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from inspector.codex.entries import parse_entries
from inspector.ledger.versions import SavedVersion, Versions, digest_of
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE, Entry, Kind
from inspector.model.history import VersionSource
from inspector.storage.files import decode, read_limited

if TYPE_CHECKING:
    from inspector.context import Context

_CODEX_CUT = re.compile(r"…\d{1,12} (?:tokens|chars) truncated…")
_GAP = "\n\n…\n\n"
_OPENS_BLOCK = re.compile(r"^[ \t]*+(?:[-*+] |#{1,6} |$)", re.MULTILINE)
FILES = (SUMMARY_FILE, HANDBOOK_FILE)
_NOTHING = digest_of("")
_LONGEST_CONSOLIDATION = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Copy:
    """`cut` is the number of entries before the gap of a partial copy."""

    entries: list[Entry]
    cut: int | None = None


def normalised(text: str) -> str:
    """One spelling for a file on disk, in git and in a rollout, where Codex trims it."""
    text = text.replace("\r\n" if "\n" in text else "\r", "\n").strip().lstrip("\ufeff \n")
    return f"{text}\n" if text else ""


def from_rollout(injected: str) -> tuple[str, bool]:
    """An injected summary, and whether it is partial. The entries that the cut tore are left out."""
    text = normalised(injected)
    marker = min(_CODEX_CUT.finditer(text), key=lambda found: abs(found.start() - len(text) // 2), default=None)
    if marker is None:
        return text, False
    return _whole_blocks_before(text[: marker.start()]) + _GAP + _whole_blocks_after(text[marker.end() :]), True


def is_cut_from(partial: str, whole: str) -> bool:
    head, _, tail = partial.rpartition(_GAP)
    return whole.startswith(head) and whole.endswith(tail)


def read_copy(file: str, text: str, partial: bool) -> Copy:
    if not partial:
        return Copy(parse_entries(file, text.encode()))
    head, _, tail = text.rpartition(_GAP)
    before = parse_entries(SUMMARY_FILE, head.encode())
    # Only the index has headings below the second level, so one of those tells where the cut ended.
    heading = next((line for line in tail.split("\n") if line.startswith("#")), "")
    in_index = heading.startswith("###") or (not heading and bool(before) and before[-1].kind is Kind.TOPIC)
    after = parse_entries(SUMMARY_FILE, tail.encode())
    if in_index:
        after = [replace(entry, kind=Kind.TOPIC) if entry.kind is Kind.TEXT else entry for entry in after]
    return Copy(before + after, len(before))


def _whole_blocks_before(head: str) -> str:
    starts = [found.start() for found in _OPENS_BLOCK.finditer(head)]
    return head[: starts[-1] if starts else 0].rstrip("\n")


def _whole_blocks_after(tail: str) -> str:
    rest = tail.partition("\n")[2]
    found = _OPENS_BLOCK.search(rest)
    return rest[found.start() :].lstrip("\n") if found else ""


@dataclass(frozen=True, slots=True)
class Moment:
    """A version: the sightings that make it one, and the position of each file's revision at that time."""

    sightings: tuple[SavedVersion, ...]
    changed: tuple[str, ...]
    revisions: dict[str, int]


class Timeline:
    """A revision is the first of a run of sightings with the same text. All is read once, on first use."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.saved = Versions(context.ledger, context.home.layout)
        self._revisions: dict[str, list[SavedVersion]] = {}

    @classmethod
    def up_to_now(cls, context: Context) -> Timeline:
        _ = context.store  # loading it saves the present version
        return cls(context)

    def record(self) -> bool:
        """Save the files that differ from their last sighting, or that we have not yet seen ourselves."""
        latest = {file: self.saved.latest(file) for file in FILES}
        times = [seen.time + timedelta(microseconds=1) for seen in latest.values() if seen]
        now = max([datetime.now(UTC), *times])  # the present comes last, even after a clock that ran ahead
        copies = []
        for file, last in latest.items():
            text = self._on_disk(file)
            if text is None or (not text and last is None):
                continue
            if last is None or not self._is_known(last, text):
                copies.append((SavedVersion(file, now, VersionSource.SEEN, digest_of(text)), text))
        return bool(copies) and self.saved.add(copies) > 0

    def revisions(self, file: str) -> list[SavedVersion]:
        if file not in self._revisions:
            runs: list[SavedVersion] = []
            for seen in self.saved.sightings(file):
                refilled = bool(runs) and runs[-1].digest == _NOTHING != seen.digest
                if refilled and seen.time - runs[-1].time < _LONGEST_CONSOLIDATION:
                    runs.pop()  # we caught Codex between deleting the file and writing it anew
                if not runs or not self._repeats(seen, runs[-1]):
                    runs.append(seen)
            self._revisions[file] = runs
        return self._revisions[file]

    def revision_at(self, file: str, time: datetime) -> int:
        """The position of the revision in force at `time`, or -1 before the first."""
        return bisect_right(self.revisions(file), time, key=lambda seen: seen.time) - 1

    def copy(self, seen: SavedVersion) -> Copy:
        return read_copy(seen.file, self.saved.text(seen.digest), seen.partial)

    @cached_property
    def moments(self) -> list[Moment]:
        """Every change of either file, and every version that we saw ourselves, so that back-fill hides none."""
        changes = {seen for file in FILES for seen in self.revisions(file)}
        ours: set[SavedVersion] = set()
        for file in FILES:  # two copies of the app may have saved the same text at once
            seen_by_us = (seen for seen in self.saved.sightings(file) if seen.source is VersionSource.SEEN)
            ours.update(next(run) for _, run in groupby(seen_by_us, key=lambda seen: seen.digest))
        together: dict[tuple[datetime, str], list[SavedVersion]] = {}
        for seen in sorted(changes | ours, key=lambda seen: (seen.time, seen.source, FILES.index(seen.file))):
            together.setdefault((seen.time, seen.source), []).append(seen)
        moments = []
        for (time, _), sightings in together.items():
            positions = {file: self.revision_at(file, time) for file in FILES}
            changed = tuple(seen.file for seen in sightings if seen in changes)
            moments.append(Moment(tuple(sightings), changed, {f: at for f, at in positions.items() if at >= 0}))
        return moments

    @cached_property
    def numbers(self) -> dict[SavedVersion, int]:
        return {seen: number for number, moment in enumerate(self.moments, 1) for seen in moment.sightings}

    def _on_disk(self, file: str) -> str | None:
        """Empty for a missing file. None for an unreadable one, which has lost nothing."""
        try:
            return normalised(decode(read_limited(self._context.home.store_path() / file)))
        except FileNotFoundError:
            return ""
        except OSError:
            return None

    def _is_known(self, last: SavedVersion, text: str) -> bool:
        if last.source is VersionSource.SEEN:
            return last.digest == digest_of(text)
        # Back-fill found later sightings than ours. They are no news if they all show what we saw.
        sightings = self.saved.sightings(last.file)
        ours = [at for at, seen in enumerate(sightings) if seen.source is VersionSource.SEEN]
        if not ours or sightings[ours[-1]].digest != digest_of(text):
            return False
        return all(self._repeats(seen, sightings[ours[-1]]) for seen in sightings[ours[-1] + 1 :])

    def _repeats(self, seen: SavedVersion, before: SavedVersion) -> bool:
        if seen.digest == before.digest:
            return True
        if not seen.partial or before.partial:
            return False
        return is_cut_from(self.saved.text(seen.digest), self.saved.text(before.digest))
