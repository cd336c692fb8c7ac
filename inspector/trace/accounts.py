"""Codex's accounts of threads, cut into lines that can be matched against an entry."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from inspector.codex.references import parse_reference
from inspector.model import NOTES_FOLDER, RAW_MEMORIES_FILE, Entry, Kind, Reference, Store
from inspector.model.memory import NAMING_THREADS
from inspector.model.weights import Weights
from inspector.text.clauses import sentence_spans
from inspector.text.tokens import LONGEST_TEXT, tokens

Cut = tuple[str, tuple[str, ...], bool]  # a Line without its entry
Cuts = dict[str, list[Cut]]  # by the entry's id
Cutter = Callable[[Sequence[Entry]], Cuts]  # `cut_all`, or something that remembers its results

_COMMON = 300  # documents
_PROSE = frozenset({Kind.SIGNAL, Kind.TEXT, Kind.RECORD, Kind.RESOURCE})
_ABOUT_USER = re.compile(r"\buser\b|^they\b|用户|ユーザー|사용자|ผู้ใช้", re.IGNORECASE)
_SAYS_NOTHING = re.compile(r"(?:outcome|task_outcome|task_group|cwd):", re.IGNORECASE)


@dataclass(slots=True, eq=False)
class Line:
    """A bullet or a sentence. Its tokens are a tuple, which takes a tenth of the memory of a set."""

    entry: Entry
    text: str
    tokens: tuple[str, ...]
    is_signal: bool = False


@dataclass(eq=False)
class Account:
    """All that the store says of one thread. It has no lines if only a reference to it is left."""

    thread_id: str | None
    name: str | None
    cwd: str | None
    time: datetime | None
    title: str = ""
    lines: list[Line] = field(default_factory=list)

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return tuple(tokens(self.title).union(*(line.tokens for line in self.lines)))


class Postings:
    """Finds the documents that hold most of a token set, without visiting those that hold none of it."""

    def __init__(self, documents: Sequence[tuple[str, ...]], weights: Weights) -> None:
        self._documents, self._weights = documents, weights
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for position, document in enumerate(documents):
            for token in document:
                self._holders[token].append(position)

    def best(self, wanted: frozenset[str], count: int) -> dict[int, float]:
        """The positions of up to `count` documents, each with the share of `wanted` that it holds."""
        shared: defaultdict[int, float] = defaultdict(float)
        # Rare tokens pick the candidates. The commonest would only make us visit every document.
        for rank, token in enumerate(sorted(wanted, key=lambda token: (-self._weights.of(token), token))):
            if self._weights.frequency[token] > _COMMON and 2 * rank >= len(wanted):
                break
            weight = self._weights.of(token)
            for position in self._holders.get(token, ()):
                shared[position] += weight
        total = self._weights.total(wanted)
        return {
            position: self._weights.total(wanted.intersection(self._documents[position])) / total
            for position in sorted(shared, key=shared.__getitem__, reverse=True)[:count]
        }


class Accounts:
    def __init__(self, store: Store, cutter: Cutter) -> None:
        self.all: list[Account] = []
        self._by_key: dict[str, Account] = {}
        retold: defaultdict[str | None, list[Entry]] = defaultdict(list)
        for entry in store.by_file.get(RAW_MEMORIES_FILE, ()):
            retold[entry.thread_id].append(entry)
        told: dict[Account, Sequence[Entry]] = {}
        for summary in store.summaries:
            account = Account(summary.thread_id, summary.name, summary.cwd, summary.updated, summary.title)
            # raw_memories.md is no second witness, but MEMORY.md often takes its wording from there.
            entries = (*summary.entries, *(retold[summary.thread_id] if summary.thread_id else ()))
            told[account] = [*reversed({entry.text: entry for entry in reversed(entries)}.values())]
        cuts = cutter([entry for entries in told.values() for entry in entries])
        for account, distinct in told.items():
            account.lines = [Line(entry, *cut) for entry in distinct for cut in cuts[entry.id]]
            self._add(account)
        for entry in store.entries:
            if entry.thread_id and entry.kind in NAMING_THREADS:
                self._add_if_dead(entry)

    def find(self, reference: Reference) -> Account | None:
        name = (reference.file or "").rpartition("/")[2]
        return self._by_key.get(name) or self._by_key.get(reference.thread_id or "")

    @cached_property
    def lines(self) -> Sequence[tuple[Account, Line]]:
        return [(account, line) for account in self.all for line in account.lines]

    def _add(self, account: Account) -> None:
        self.all.append(account)
        for key in filter(None, (account.name, account.thread_id)):
            self._by_key.setdefault(key, account)

    def _add_if_dead(self, entry: Entry) -> None:
        """A summary that is gone may still have its rollout."""
        if entry.thread_id in self._by_key or (reference := parse_reference(entry.text)) is None:
            return
        if self.find(reference) is None and not (reference.file or "").startswith(NOTES_FOLDER):
            name = reference.file.rpartition("/")[2] if reference.file else None
            account = Account(reference.thread_id, name, reference.cwd, reference.updated)
            if entry.kind is Kind.TOPIC:
                account.lines.append(Line(entry, entry.text, tuple(tokens(entry.text))))
            self._add(account)


def lines_of(entry: Entry) -> Iterator[Line]:
    return (Line(entry, *cut) for cut in _cut(entry))


def cut_all(entries: Sequence[Entry]) -> Cuts:
    return {entry.id: list(_cut(entry)) for entry in entries}


def _cut(entry: Entry) -> Iterator[Cut]:
    text = entry.text[:LONGEST_TEXT]
    if entry.kind not in _PROSE or _is_labelled_signal(entry):
        yield text, tuple(tokens(text)), entry.kind is Kind.SIGNAL
    elif not _SAYS_NOTHING.match(text):
        for start, end in sentence_spans(text, skip_quotes=True):
            sentence = text[start:end]
            yield sentence, tuple(tokens(sentence)), bool(_ABOUT_USER.search(sentence, 0, 70))


def _is_labelled_signal(entry: Entry) -> bool:
    return entry.kind is Kind.SIGNAL and any("preference" in heading.lower() for heading in entry.section[-1:])
