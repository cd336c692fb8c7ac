"""The one filter for passwords, keys and tokens. Whatever leaves the app passes through it.

A password is known by what stands around it in one place, and is often repeated in another with nothing to give it
away. So `Secrets` first learns the values in a body of text, and then finds them anywhere:

    secrets = Secrets.of_store(workspace.store)    # remembered for each store, so ask as often as you like
    secrets = Secrets.of(markdown, other_text)     # whole documents, with their headings and tables
    secrets = Secrets.of_store(store) | Secrets.of_decisions(decisions)    # a fix may have taken the telling line away
    secrets.mask(text), secrets.find(text)

`find_secrets` and `mask_secrets` are for a text that stands alone.
"""

from __future__ import annotations

import re
import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from inspector.model import Decision, Entry, Span, Store
from inspector.model.decision import Retired
from inspector.text.secrets.sightings import sightings, sightings_in
from inspector.text.secrets.values import SHORTEST, repeatable

MASK = "[secret]"

_FEW = 100  # up to here, one search for each value is quicker than one look-up for each character
_LONGEST_PART = 100
_PART_OF_NO_WORD = 12  # a value this long counts even with letters right beside it

_learned: dict[int, Secrets] = {}


@dataclass(frozen=True)
class Secrets:
    """`values` are all the secrets that are known. `proven` are those among them that leave no real doubt."""

    values: frozenset[str] = frozenset()
    proven: frozenset[str] = frozenset()

    @staticmethod
    def of(*texts: str) -> Secrets:
        """Learn from plain text or Markdown."""
        return _learn((text[seen.start : seen.end], seen.is_proven) for text in texts for seen in sightings(text))

    @staticmethod
    def of_entries(entries: Sequence[Entry]) -> Secrets:
        """Learn from entries, each under its headings and lead-ins."""
        found = (
            (entry.text[seen.start : seen.end], seen.is_proven) for entry in entries for seen in sightings_in(entry)
        )
        return _learn(found) | Secrets.of(*{heading for entry in entries for heading in entry.section})

    @staticmethod
    def of_store(store: Store) -> Secrets:
        """Learn from every layer of a store, once."""
        if id(store) not in _learned:
            _learned[id(store)] = Secrets.of_entries(store.entries)
            weakref.finalize(store, _learned.pop, id(store), None)
        return _learned[id(store)]

    @staticmethod
    def of_decisions(decisions: Iterable[Decision]) -> Secrets:
        """Learn from what fixes took out of memory, and from the words that it came from."""
        texts = set()
        for decision in decisions:
            texts.add(decision.text)
            for claim in Retired.of(decision):
                # Under their lead-ins as headings, as they stood.
                above = "".join(f"{'#' * level} {words}\n" for level, words in enumerate(claim.lead_ins[-6:], 1))
                texts.update(above + text for text in (claim.entry_text, *claim.twins))
                texts.update(quote.text for quote in claim.quotes)
        return Secrets.of(*texts)

    def __or__(self, other: Secrets) -> Secrets:
        return Secrets(self.values | other.values, self.proven | other.proven)

    def find(self, text: str) -> list[Span]:
        """The spans of known values, and of secrets that `text` itself gives away, in order and without overlaps."""
        seen = sightings(text)
        if not seen:
            return self.repeats(text)
        own = _learn((text[each.start : each.end], each.is_proven) for each in seen)
        return _merged([*((each.start, each.end) for each in seen), *self.repeats(text), *own.repeats(text)])

    def mask(self, text: str) -> str:
        """The text with each secret replaced by `MASK`. A name like `API_KEY=` stays."""
        return replaced(text, self.find(text), MASK)

    def within(self, *texts: str) -> Secrets:
        """Only the secrets that stand in these texts."""
        both = self | Secrets.of(*texts)
        values = frozenset(value for text in texts for value in both._likely_in(text) if any(_places(value, text)))
        return Secrets(values, both.proven & values)

    def repeats(self, text: str) -> list[Span]:
        """The spans of known values alone, also of what is left of one where the text was shortened."""
        if not self.values:
            return []
        return _merged([*(span for value in self._likely_in(text) for span in _places(value, text)), *self._cut(text)])

    def _cut(self, text: str) -> Iterator[Span]:
        for ellipsis in re.finditer("…", text):
            before, after = ellipsis.span()
            for size in range(SHORTEST, _LONGEST_PART):
                if size <= before and text[before - size : before] in self._beginnings:
                    yield before - size, before
                if after + size <= len(text) and text[after : after + size] in self._endings:
                    yield after, after + size

    @cached_property
    def _beginnings(self) -> set[str]:
        return {value[:size] for value in self.values for size in range(SHORTEST, _LONGEST_PART)}

    @cached_property
    def _endings(self) -> set[str]:
        return {value[-size:] for value in self.values for size in range(SHORTEST, _LONGEST_PART)}

    def _likely_in(self, text: str) -> Iterable[str]:
        if len(self.values) <= _FEW:
            return self.values
        pieces = {text[start : start + SHORTEST] for start in range(len(text))}
        return [value for piece in pieces for value in self._by_ending.get(piece, ())]

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        endings: dict[str, list[str]] = {}
        for value in self.values:
            endings.setdefault(value[-SHORTEST:], []).append(value)
        return endings


def find_secrets(text: str) -> list[Span]:
    return Secrets().find(text)


def mask_secrets(text: str) -> str:
    return Secrets().mask(text)


def replaced(text: str, spans: Iterable[Span], stand_in: str) -> str:
    """`spans` are in order and do not overlap."""
    parts, position = [], 0
    for start, end in spans:
        parts += [text[position:start], stand_in]
        position = end
    return "".join([*parts, text[position:]])


def _learn(seen: Iterable[tuple[str, bool]]) -> Secrets:
    found = [(value, is_proven) for whole, is_proven in set(seen) for value in repeatable(whole)]
    return Secrets(frozenset(value for value, _ in found), frozenset(value for value, is_proven in found if is_proven))


def _places(value: str, text: str) -> Iterator[Span]:
    start = text.find(value)
    while start >= 0:
        end = start + len(value)
        beside = text[max(start - 1, 0) : start] + text[end : end + 1]
        is_inside_word = any(each.isascii() and each.isalnum() for each in beside)
        if not is_inside_word or len(value) >= _PART_OF_NO_WORD or not (value.isalpha() or value.isdigit()):
            yield start, end
        start = text.find(value, end)


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
