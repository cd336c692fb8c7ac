"""Writes up each entry as a case for the reviewer, and gathers the cases into questions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import chain, zip_longest

from inspector.judge.sendable import Sendable, covered, data_line, from_template, gives_orders, place, reach, wording
from inspector.model import Entry, Evidence, Origin, Quote, Receipt, Speaker, Store, Turn
from inspector.model.verdict import Advice, Case, Question, Verdict, estimate_tokens
from inspector.text.paths import project_name

FAULTS = ("overgeneralized", "project-specific", "stale", "inferred", "agent-habit", "task-status", "sensitive")
ABOUT_WHO_SAID_IT = ("inferred", "agent-habit")
_MEMORY_LENGTH = 4000
_NEARBY, _ACCOUNT = "user, nearby", "account"
USUAL_TOKENS = 40_000
_MOST_ENTRIES, _MOST_OF_SUMMARY = 100, 250
_BACKGROUND_TOKENS, _BACKGROUND_LENGTH, _MOST_PROJECTS = 2200, 240, 20
TEXT = {"type": "string"}
TEXTS = {"type": "array", "items": TEXT}


@dataclass(frozen=True, slots=True)
class _Room:
    """How many quotes, nearby turns and accounts an entry gets, and the most tokens in each."""

    quotes: int
    nearby: int
    accounts: int
    tokens: int


_ROOM = {"summary": _Room(5, 6, 3, 90), "index": _Room(1, 0, 0, 30), "skill": _Room(1, 0, 1, 55)}
_USUAL_ROOM = _Room(2, 3, 1, 55)


class CaseWriter:
    def __init__(self, sendable: Sendable) -> None:
        self._sendable = sendable

    def case(self, entry: Entry, receipt: Receipt) -> Case:
        room = _ROOM.get(reach(entry), _USUAL_ROOM)
        memory = self._sendable.text(wording(entry), _MEMORY_LENGTH)
        quotes = [quote for quote in _clause_by_clause(receipt) if quote.speaker is not Speaker.REPORTED]
        if reach(entry) == "index":  # it tells what was done, and only the user's part in that is in question
            quotes = [quote for quote in quotes if quote.speaker is Speaker.USER]
        kinds = (
            ([self._quoted(quote, room) for quote in quotes], room.quotes),
            (list(self._nearby(quotes[: room.quotes], receipt)), room.nearby),
            (list(_accounts(receipt)), room.accounts + (0 if quotes or not room.accounts else room.quotes - 1)),
        )
        shown: dict[str, Evidence] = {}
        is_whole = self._sendable.may_quote_for(receipt, None)
        for pieces, most in kinds:
            limit = len(shown) + most
            for piece in pieces:
                if len(shown) == limit:
                    break
                text = self._sendable.text(piece.text, _characters(piece.text, room), piece.thread_id)
                if not self._sendable.may_quote_for(receipt, piece.thread_id) or gives_orders(text):
                    is_whole = False
                elif text and not (piece.label == _ACCOUNT and text.rstrip("…") in memory):
                    shown.setdefault(text, replace(piece, text=text))
        evidence, known = tuple(shown.values()), (piece for pieces, _ in kinds for piece in pieces)
        is_checkable = is_whole and bool(evidence) and receipt.origin not in (Origin.NOTE, Origin.EXTENSION)
        is_checkable &= all(quote.speaker is not Speaker.UNKNOWN for quote in receipt.quotes)
        return Case(
            entry.id,
            wording(entry),
            place(entry),
            self._line(entry, memory, receipt, evidence, is_checkable),
            evidence,
            tuple(fault for fault in FAULTS if _can_have(entry, fault, is_checkable)),
            _digests(evidence),
            _digests(piece for piece in known if self._sendable.may_quote_for(receipt, piece.thread_id)),
            entry.is_sent,
            gives_orders(memory),
        )

    def _line(
        self, entry: Entry, memory: str, receipt: Receipt, evidence: Sequence[Evidence], is_checkable: bool
    ) -> str:
        threads: dict[str | None, list[list[str]]] = {}
        for piece in sorted(evidence, key=lambda piece: (piece.turn is None, piece.turn or 0)):
            threads.setdefault(piece.thread_id, []).append([piece.label, piece.text])
        scope, seen_in = self._names(entry.projects), self._names(receipt.projects)
        is_index = reach(entry) == "index"
        return data_line(
            id=entry.id,
            place=reach(entry),
            kind=entry.kind if reach(entry) == "summary" else None,
            scope=scope,
            memory=memory,
            threads=None if is_index else receipt.threads,
            projects=None if is_index or seen_in == scope else seen_in,
            guess=receipt.weak and bool(evidence),
            unchecked=not (is_checkable or is_index),
            evidence=list(threads.values()),
        )

    def _names(self, folders: Iterable[str]) -> list[str]:
        return sorted({self._sendable.text(project_name(folder), 60) for folder in folders})[:8]

    def _quoted(self, quote: Quote, room: _Room) -> Evidence:
        remarks = (quote.speaker, "withdrawn" if quote.withdrawn else "", "pasted" if quote.pasted else "")
        text = self._sendable.text(quote.text, _characters(quote.text, room), quote.thread_id, quote.span)
        return replace(Evidence.of(", ".join(filter(None, remarks)), quote), text=text)

    def _nearby(self, quotes: Sequence[Quote], receipt: Receipt) -> Iterator[Evidence]:
        """The user's turns before and after each quote, closest first. With no quote, those of the best source."""
        anchors = [(quote.thread_id, quote.turn or 0) for quote in quotes]
        anchors = anchors or [(source.thread_id, 0) for source in receipt.sources[:1] if source.has_conversation]
        quoted = set(anchors)
        sides: list[list[Turn]] = []
        for thread_id, number in anchors:
            typed = [turn for turn in self._sendable.typed(thread_id) if not turn.withdrawn] if thread_id else []
            sides.append([turn for turn in reversed(typed) if turn.number < number][:3])
            sides.append([turn for turn in typed if turn.number > number][:6])
        for turn in chain.from_iterable(zip_longest(*sides)):
            if turn and (turn.thread_id, turn.number) not in quoted:
                yield Evidence(_NEARBY, turn.text, Speaker.USER, turn.thread_id, turn.number, turn.time)


def _clause_by_clause(receipt: Receipt) -> list[Quote]:
    """Each clause's best quote before any clause's second."""
    ranks = chain.from_iterable(zip_longest(*(clause.quotes for clause in receipt.clauses)))
    order = dict.fromkeys([*(rank for rank in ranks if rank is not None), *range(len(receipt.quotes))])
    return [receipt.quotes[rank] for rank in order]


def _accounts(receipt: Receipt) -> Iterator[Evidence]:
    for report in receipt.reports:
        yield Evidence(_ACCOUNT, report.text, Speaker.REPORTED, report.thread_id)
    for quote in _clause_by_clause(receipt):
        if quote.speaker is Speaker.REPORTED:
            yield Evidence(_ACCOUNT, quote.text, Speaker.REPORTED, quote.thread_id)


def _characters(text: str, room: _Room) -> int:
    """How many characters of this text's script fill the room."""
    sample = text[:1000]
    return room.tokens * len(sample) // max(estimate_tokens(sample), 1) + 1


def _can_have(entry: Entry, fault: str, is_checkable: bool) -> bool:
    """Missing evidence never shows that the user did not say it, and a line with a scope has not lost one."""
    if fault in ABOUT_WHO_SAID_IT:
        return is_checkable and reach(entry) in ("summary", "handbook")
    if fault == "project-specific":
        return reach(entry) in ("summary", "note")
    return fault != "sensitive" or entry.is_sent


def _digests(pieces: Iterable[Evidence]) -> frozenset[str]:
    """A turn counts by its place, and an account by its thread: Codex retells those in new words."""
    places = (f"{piece.thread_id} {piece.turn}" for piece in pieces if piece.thread_id)
    return frozenset(blake2b(ascii(each).encode(), digest_size=4).hexdigest() for each in places)


def record(**properties: object) -> dict[str, object]:
    """The JSON schema of an object with exactly these properties."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


_VERDICT = record(
    id=TEXT,
    faults={"type": "array", "items": {"type": "string", "enum": list(FAULTS)}},
    quotes=TEXTS,
    reason=TEXT,
    harm={"type": "integer", "enum": [0, 1, 2, 3]},
    action={"type": "string", "enum": list(Advice)},
    wording={"type": ["string", "null"]},
    theme=TEXT,
    twins=TEXTS,
)
_SCHEMA = record(verdicts={"type": "array", "items": _VERDICT}, sound=TEXTS)


def batches(cases: Sequence[Case], most_tokens: int) -> list[list[Case]]:
    """The summary is seen together, if it fits. A memory that speaks to the reviewer is seen alone."""
    quiet = [case for case in cases if not case.gives_orders]
    parts = [[case for case in quiet if case.is_sent], [case for case in quiet if not case.is_sent]]
    if _tokens(quiet) <= most_tokens // 2 and len(quiet) <= _MOST_ENTRIES:
        parts = [quiet]  # each question has a fixed cost
    packed = (batch for part in parts for batch in _packed(part, most_tokens))
    return [*packed, *([case] for case in cases if case.gives_orders)]


def name_of(batch: Sequence[Case]) -> str:
    """It depends only on what is asked about, so an answer that is out of date cannot pass for a fresh one."""
    digest = blake2b("\n".join(case.line for case in batch).encode(), digest_size=4).hexdigest()
    return f"{'alone' if batch[0].gives_orders else 'summary' if batch[0].is_sent else 'handbook'}-{digest}"


def question(batch: Sequence[Case], store: Store, held: Mapping[str, Verdict], sendable: Sendable) -> Question:
    asked = tuple(case.entry for case in batch)
    background = () if batch[0].gives_orders else _background(store, set(asked), held, sendable)
    lines = (_projects(store, sendable), *background, *(case.line for case in batch))
    return Question(name_of(batch), from_template("review", "\n".join(lines)), _SCHEMA, asked)


def _tokens(cases: Iterable[Case]) -> int:
    return sum(estimate_tokens(case.line) for case in cases)


def _packed(cases: Sequence[Case], most_tokens: int) -> Iterator[list[Case]]:
    batch: list[Case] = []
    for case in cases:
        is_full = len(batch) >= (_MOST_OF_SUMMARY if case.is_sent else _MOST_ENTRIES)
        if batch and (is_full or _tokens([*batch, case]) > most_tokens):
            yield batch
            batch = []
        batch.append(case)
    if batch:
        yield batch


def _projects(store: Store, sendable: Sendable) -> str:
    """The user's projects with the last day in each, which is what tells a current one from a stale one."""
    days = {project_name(folder): "" for entry in store.entries if entry.is_sent for folder in entry.projects}
    for summary in store.summaries:
        if summary.cwd and summary.updated and sendable.may_quote(summary.thread_id):
            name = project_name(summary.cwd)
            days[name] = max(days.get(name, ""), f"{summary.updated:%Y-%m-%d}")
    latest = sorted(days, key=lambda name: days[name], reverse=True)[:_MOST_PROJECTS]
    names = {sendable.text(name, 60): days[name] or None for name in latest}
    return data_line(last_worked_in={name: day for name, day in names.items() if not gives_orders(name)})


def _background(store: Store, asked: set[str], held: Mapping[str, Verdict], sendable: Sendable) -> Iterator[str]:
    """What the cases may repeat or go against: one line of each theme so far, and the rest of the summary."""
    themes = {verdict.theme: entry for entry, verdict in reversed(list(held.items())) if verdict.theme and verdict.harm}
    others = [entry for entry in covered(store) if entry.id not in asked]
    leading = set(themes.values())
    room = _BACKGROUND_TOKENS
    for entry in sorted(others, key=lambda entry: entry.id not in leading):
        if (entry.id in leading or reach(entry) == "summary") and not gives_orders(wording(entry)):
            theme = held[entry.id].theme if entry.id in leading else None
            text = sendable.text(wording(entry), _BACKGROUND_LENGTH)
            line = data_line(background=entry.id, place=reach(entry), memory=text, theme=theme)
            if (room := room - estimate_tokens(line)) < 0:
                return
            yield line
