"""Which lines of the summary can go with nothing of use lost, the safest first."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from inspector.audit.rules.stale import LEFT_DAYS
from inspector.context import Context
from inspector.fix.plan.memory_file import MemoryFile
from inspector.model import HANDBOOK_FILE, Entry, Kind, Layout
from inspector.model.weights import Weights
from inspector.text.context import in_one_line
from inspector.text.meaning import Candidates, same
from inspector.text.tokens import tokens

# The share of a line's words, by weight, that one record must hold. Codex copies a topic's keywords, but retells
# what stands under it. Any record but the right one seldom holds half.
_TOPIC_HELD, _RETOLD_HELD = 0.75, 0.6
_MOST_COMPARED = 5
_UNDATED = datetime.min.replace(tzinfo=UTC)
_CODE = re.compile(r"`[^`]+`|\d[\d.]*")
_POINTER = re.compile(r"^(?:desc|learnings):|\S*rollout_summaries/\S+|thread_id=\S+")


@dataclass(frozen=True)
class _Record:
    """What an index entry leads to: a task group of MEMORY.md or, in v2, a rollout summary."""

    name: str
    tokens: frozenset[str]
    updated: datetime
    thread_id: str | None = None


class SpareLines:
    """The lines that the user has `ticked` go anyway, so they hold nothing for another line."""

    def __init__(self, context: Context, summary: MemoryFile, ticked: Collection[Entry]) -> None:
        self._context, self._summary, self._ticked = context, summary, ticked
        self._topics = [entry for entry in summary.entries if entry.kind is Kind.TOPIC and entry.depth == 1]

    def in_order(self) -> dict[Entry, str]:
        """Each with its reason. Details go before topics: while a topic's line stands, Codex knows to look it up."""
        found: dict[Entry, str] = {}
        for entry, reason in (*self._held(), *self.repeats.items(), *self._of_dead_projects()):
            if all(each.kind is not Kind.PREFERENCE for each in (entry, *self._summary.children(entry))):
                found.setdefault(entry, reason)
        return found

    @cached_property
    def repeats(self) -> dict[Entry, str]:
        """Of lines that surely say the same, a preference stays, or else the first."""
        entries = [entry for entry in self._summary.entries if entry not in self._ticked]
        entries.sort(key=lambda entry: entry.kind is not Kind.PREFERENCE)
        rank = {entry: position for position, entry in enumerate(entries)}
        candidates = Candidates((in_one_line(entry), entry) for entry in entries)
        found: dict[Entry, str] = {}
        for entry in entries:
            words = in_one_line(entry)
            for other in candidates.ranked(words, _MOST_COMPARED):
                is_alike = (other.projects, other.nested) == (entry.projects, entry.nested)
                if rank[other] < rank[entry] and is_alike and entry.depth < 2 and same(words, in_one_line(other)):
                    found.setdefault(entry, f"repeats line {other.line}")
        return found

    def _held(self) -> Iterator[tuple[Entry, str]]:
        """Dead projects come first, then the oldest."""
        held = [(topic, record) for topic in reversed(self._topics) if (record := self._record_of(topic))]
        held.sort(key=lambda pair: (not self._death(pair[0]), pair[1].updated))
        details = {
            child: f"{record.name} still holds it"
            for topic, record in held
            for child in self._summary.children(topic)
            if not child.nested and self._holds(record, child, _RETOLD_HELD)
        }
        yield from sorted(details.items(), key=lambda pair: not _describes(pair[0]))
        for topic, record in held:
            if all(child in details for child in self._summary.children(topic)):
                yield topic, f"{record.name} still holds this topic"

    def _record_of(self, topic: Entry) -> _Record | None:
        if self._summary.layout is Layout.V2:
            named = (each for each in self._records if each.name in topic.text or each.thread_id == topic.thread_id)
            return next((each for each in named if self._holds(each, topic, _RETOLD_HELD)), None)
        words = tokens(topic.text)
        best = max(self._records, key=lambda record: self._weights.cover(words, record.tokens), default=None)
        return best if best and self._holds(best, topic, _TOPIC_HELD) else None

    def _holds(self, record: _Record, entry: Entry, share: float) -> bool:
        """Every name in backticks and every number must be there too."""
        text = _POINTER.sub(" ", entry.text)
        words = tokens(text)
        if not tokens(" ".join(_CODE.findall(text))) <= record.tokens:
            return False
        if _describes(entry):  # it adds no fact, and may be in the user's language while the record is in English
            names = frozenset(filter(str.isascii, words))
            if self._weights.cover(names, record.tokens) >= share:
                return True
        return self._weights.cover(words, record.tokens) >= share

    @cached_property
    def _records(self) -> list[_Record]:
        store = self._context.store
        if self._summary.layout is Layout.V2:
            return [
                _Record(each.name, _tokens_of(each.entries), each.updated or _UNDATED, each.thread_id or each.name)
                for each in store.summaries
                if each.on_disk and each.name
            ]
        lines: dict[int | None, list[Entry]] = {}
        for entry in store.by_file.get(HANDBOOK_FILE, ()):
            lines.setdefault(entry.group, []).append(entry)
        records = []
        for group, entries in lines.items():
            tasks = () if group is None else store.groups[group].tasks
            times = (reference.updated for task in tasks for reference in task.references)
            records.append(_Record(HANDBOOK_FILE, _tokens_of(entries), max(filter(None, times), default=_UNDATED)))
        return records

    @cached_property
    def _weights(self) -> Weights:
        return Weights(record.tokens for record in self._records)

    def _of_dead_projects(self) -> Iterator[tuple[Entry, str]]:
        return ((topic, reason) for topic in reversed(self._topics) if (reason := self._death(topic)))

    def _death(self, topic: Entry) -> str:
        """Why all of a topic's projects are over, if they are."""
        projects = [self._context.projects.of(folder) for folder in topic.projects]
        if not projects or not all(each.gone or each.idle_days >= LEFT_DAYS for each in projects):
            return ""
        first = projects[0]
        return (
            f"the folder of {first.name} is gone" if first.gone else f"{first.name} is idle for {first.idle_days} days"
        )


def _describes(entry: Entry) -> bool:
    return entry.text.startswith("desc:")


def _tokens_of(entries: Collection[Entry]) -> frozenset[str]:
    texts = {text for entry in entries for text in (entry.text, *entry.section)}
    return frozenset[str]().union(*map(tokens, texts))
