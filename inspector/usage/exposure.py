"""Counts the threads that a claim reached: sent, opened and cited, each apart."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from inspector.history.linking import text_key
from inspector.history.timeline import FILES, Timeline, from_rollout, read_copy
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE, Entry, Store
from inspector.model.conversation import MemoryBlock
from inspector.model.usage import Period, PushBack, Use
from inspector.model.weights import Weights
from inspector.text.blocks import scan
from inspector.text.tokens import tokens
from inspector.usage.pushback import is_against
from inspector.usage.survey import Citing, Objecting, Survey, file_name, line_mark

if TYPE_CHECKING:
    from inspector.context import Context

_BRIEF = 60  # lines; a longer span points at a whole file, and at no entry
_LONG_AGO = datetime.min.replace(tzinfo=UTC)
_FEW_CITED = 2  # a bare "I never said that" is about a cited entry only if the reply cited hardly any other


class Citations:
    """Which entries a citation meant. Its line numbers refer to the file as it was that day."""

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


@dataclass(frozen=True, slots=True)
class Trail:
    """How to recognise one claim: its `wordings` over time, and the entries `below` that carry it in other files."""

    wordings: tuple[str, ...]
    in_summary: bool
    below: tuple[str, ...] = ()
    source_threads: frozenset[str] = frozenset()

    @property
    def marks(self) -> frozenset[int]:
        return frozenset(map(line_mark, (*self.wordings, *self.below)))


class Tally:
    """Turns the survey round, from threads to lines, so that each claim is a few look-ups."""

    def __init__(self, context: Context, timeline: Timeline, survey: Survey, blocks: list[MemoryBlock]) -> None:
        self._context, self.survey, self._blocks = context, survey, blocks
        self._citations = Citations(context.store, timeline)
        self._signs = {thread_id: thread.signs for thread_id, thread in survey.threads.items() if thread.signs}

    def sent(self, trail: Trail) -> list[Use]:
        texts = {text for wording in trail.wordings for text in self._sent_texts.get(text_key(wording), ())}
        return _once_each(use for text in texts for use in self._sent_uses[text]) if trail.in_summary else []

    def opened(self, trail: Trail) -> list[Use]:
        marks = trail.marks
        return _once_each(use for lines, uses in self._openings.items() if not marks.isdisjoint(lines) for use in uses)

    def cited(self, trail: Trail) -> list[Use]:
        """A citation whose lines cannot be placed counts for whatever came from the threads that it names."""
        keys: list[int | str] = [*trail.marks, *trail.source_threads]
        return _once_each(use for key in keys for use in self._citings.get(key, ()))

    def objections(self, trail: Trail) -> list[PushBack]:
        """Every turn that objects to the claim, newest first, whether or not the claim had reached that thread."""
        marks, found = trail.marks, []
        words = frozenset().union(*map(tokens, trail.wordings))
        for subject, turns in self._objectings.items():
            if subject and subject.isdisjoint(words):
                continue
            for thread_id, turn in turns:
                if objects_to(turn, trail.wordings, marks, self._cited_in(thread_id, turn.answers), self._weights):
                    cwd = self.survey.threads[thread_id].cwd
                    found.append(PushBack(thread_id, turn.turn, turn.time, cwd, turn.text))
        return sorted(found, key=_when, reverse=True)

    @cached_property
    def _weights(self) -> Weights:
        return claim_weights(self._context.store)

    @cached_property
    def _objectings(self) -> dict[frozenset[str], list[tuple[str, Objecting]]]:
        """By all the tokens that they object to, or by none if one objection is bare."""
        turns: dict[frozenset[str], list[tuple[str, Objecting]]] = {}
        for thread_id, signs in self._signs.items():
            for turn in signs.objectings:
                subjects = [objection.subject for objection in turn.objections]
                turns.setdefault(frozenset().union(*subjects if all(subjects) else ()), []).append((thread_id, turn))
        return turns

    @cached_property
    def _sent_uses(self) -> dict[str, list[Use]]:
        uses: dict[str, list[Use]] = {}
        for block in self._blocks:
            uses.setdefault(block.text, []).append(self._use(block.thread_id, None, block.time))
        return uses

    @cached_property
    def _sent_texts(self) -> dict[str, list[str]]:
        """The summaries that held each wording. One that the cut removed was not sent."""
        texts: dict[str, list[str]] = {}
        for text in self._sent_uses:
            for block in scan(from_rollout(text)[0].encode()):
                texts.setdefault(text_key(block.text), []).append(text)
        return texts

    @cached_property
    def _openings(self) -> dict[frozenset[int], list[Use]]:
        uses: dict[frozenset[int], list[Use]] = {}
        for thread_id, signs in self._signs.items():
            for opening in signs.openings:
                uses.setdefault(opening.lines, []).append(self._use(thread_id, opening.turn, opening.time))
        return uses

    @cached_property
    def _cited_marks(self) -> dict[tuple[str, int], frozenset[int]]:
        sent: dict[str, list[MemoryBlock]] = {}
        for block in self._blocks:
            if block.thread_id in self._signs:
                sent.setdefault(block.thread_id, []).append(block)
        marks = {}
        for thread_id, signs in self._signs.items():
            for citing in signs.citings:
                texts = [block.text for block in sent.get(thread_id, ()) if block.time <= (citing.time or block.time)]
                marks[thread_id, citing.turn] = self._citations.marks(citing, texts[-1] if texts else None)
        return marks

    @cached_property
    def _citings(self) -> dict[int | str, list[Use]]:
        uses: dict[int | str, list[Use]] = {}
        for thread_id, signs in self._signs.items():
            for citing in signs.citings:
                use = self._use(thread_id, citing.turn, citing.time)
                for key in self._cited_marks[thread_id, citing.turn] or citing.thread_ids:
                    uses.setdefault(key, []).append(use)
        return uses

    def _cited_in(self, thread_id: str, turn: int) -> frozenset[int]:
        return self._cited_marks.get((thread_id, turn), frozenset())

    def _use(self, thread_id: str, turn: int | None, time: datetime | None) -> Use:
        thread = self.survey.threads.get(thread_id)
        return Use(thread_id, turn, time, thread.cwd if thread else None, thread.title if thread else "")


def claim_weights(store: Store) -> Weights:
    """How rare each token is in the summary and MEMORY.md."""
    return Weights(tokens(entry.text) for file in FILES for entry in store.by_file.get(file, ()))


def objects_to(
    turn: Objecting, wordings: Sequence[str], marks: frozenset[int], just_cited: frozenset[int], weights: Weights
) -> bool:
    for objection in turn.objections:
        if objection.subject:
            if any(is_against(objection, wording, weights) for wording in wordings):
                return True
        elif len(just_cited) <= _FEW_CITED and not marks.isdisjoint(just_cited):
            return True
    return False


def after_reaching(objections: Iterable[PushBack], uses: Iterable[Use]) -> list[PushBack]:
    """The objections in threads that the claim had already reached."""
    reached: dict[str, datetime] = {}
    for use in uses:
        reached[use.thread_id] = min(_when(use), reached.get(use.thread_id, _when(use)))
    return [each for each in objections if each.thread_id in reached and reached[each.thread_id] <= _when(each)]


def periods(tally: Tally, trail: Trail, time: datetime) -> tuple[Period, Period]:
    """Before and after `time`. Before starts when the claim first reached a thread.

    Afterwards every objection counts: the point is whether the trouble went on without the memory.
    """
    sent, opened, cited = tally.sent(trail), tally.opened(trail), tally.cited(trail)
    uses, objections = [*sent, *opened, *cited], tally.objections(trail)
    started = {thread_id: thread.created for thread_id, thread in tally.survey.threads.items() if thread.created}
    first = min(map(_when, uses), default=time)
    earlier = {use.thread_id for use in uses if _when(use) < time}
    earlier.update(thread_id for thread_id, start in started.items() if first <= start < time)

    def period(threads: int, push_backs: Sequence[PushBack], is_before: bool) -> Period:
        events = (sent, opened, cited, push_backs)
        return Period(threads, *(sum((_when(event) < time) == is_before for event in each) for each in events))

    later = sum(start >= time for start in started.values())
    return period(len(earlier), after_reaching(objections, uses), True), period(later, objections, False)


def _once_each(uses: Iterator[Use]) -> list[Use]:
    """The first use in each thread, newest first."""
    first: dict[str, Use] = {}
    for use in sorted(uses, key=_when):
        first.setdefault(use.thread_id, use)
    return [*reversed(first.values())]


def _when(event: Use | PushBack) -> datetime:
    return event.time or _LONG_AGO
