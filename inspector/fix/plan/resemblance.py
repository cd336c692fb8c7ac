"""Ranks the lines of a store by how likely each is to state a claim in other words. It decides what is listed, and
never what is ticked."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from heapq import nlargest
from math import log

from inspector.model import Entry, Kind, Receipt, Store
from inspector.model.weights import Weights
from inspector.text.clauses import split_rule
from inspector.text.quotes import needles, quotations, squeeze
from inspector.text.tokens import tokens, words

_SHORTLIST = 150
_FAINTEST = 0.06  # below this, being the best of a poor lot does not count
_PASSAGE_END = re.compile(r"(?<=[.!?;])\s+|[。；！？]|->|→")
# A logistic regression on six published stores, model-labelled. A line is listed if its sum reaches the threshold.
_WORTH = {
    "shared words": 1.3,
    "rank": -0.7,
    "spelling": 2.7,
    "conclusion": 4.4,
    "length of the claim": 0.4,
    "closer to another rule": -5.4,
    "words of the chain": 2.4,
    "same quotation": 1.2,
    "best of its group": 2.6,
    "preference": 2.0,
    "profile": 3.0,
    "failure": 0.8,
}
_THRESHOLD = 5.3


class Resemblance:
    def __init__(self, entries: Sequence[Entry], store: Store) -> None:
        self._entries, self._store = entries, store
        self._tokens = [tokens(entry.text) for entry in entries]
        self._weights = Weights(self._tokens)
        self._rules = [entry for entry in entries if entry.is_sent and entry.kind in (Kind.PREFERENCE, Kind.TIP)]
        self._letters = cache(_letter_runs)

    def likely(self, claim: str, own: Entry | None, receipt: Receipt | None) -> dict[Entry, float]:
        """The lines worth showing, each with how far it passes the threshold. `own` is the claim's entry."""
        scores = {entry: _sum(signs) - _THRESHOLD for entry, signs in self.signs(claim, own, receipt).items()}
        return {entry: score for entry, score in scores.items() if score >= 0}

    def signs(self, claim: str, own: Entry | None, receipt: Receipt | None) -> dict[Entry, dict[str, float]]:
        """What speaks for each of the closest lines, and against it."""
        wanted, similarity = tokens(claim), self._weights.similarity
        closeness = {entry: self._closest_passage(wanted, entry) for entry in self._shortlist(wanted, own)}
        closeness = {entry: each for entry, each in closeness.items() if each >= _FAINTEST}
        if not closeness:
            return {}
        ranked = sorted(closeness, key=lambda entry: -closeness[entry])
        best_in_group = {entry.group: closeness[entry] / closeness[ranked[0]] for entry in reversed(ranked)}
        spelling = self._spelling(claim, ranked)
        conclusion = tokens(claim[slice(*split_rule(claim)[1])])
        below = (self._store.by_id[each] for each in receipt.chain if each in self._store.by_id) if receipt else ()
        chained = frozenset[str]().union(*(tokens(entry.text) for entry in below))
        said = [squeeze(quote.text) for quote in receipt.quotes] if receipt else []
        found = {}
        for rank, entry in enumerate(ranked):
            held = tokens(entry.text)
            rivals = (tokens(rule.text) for rule in self._rules if rule not in (own, entry))
            quoted = (needle for span in quotations(entry.text) for needle in needles(entry.text[slice(*span)]))
            found[entry] = {
                "shared words": log(1 + len(wanted & held)),
                "rank": log(1 + rank),
                "spelling": spelling[entry],
                "conclusion": similarity(conclusion, held),
                "length of the claim": log(1 + len(wanted)),
                "closer to another rule": max((similarity(rival, held) for rival in rivals), default=0),
                "words of the chain": self._weights.cover(held, chained),
                "same quotation": any(needle in turn for needle in quoted for turn in said),
                "best of its group": 0.7 if entry.group is None else best_in_group[entry.group],
                "preference": entry.kind is Kind.PREFERENCE and not entry.is_sent,
                "profile": entry.kind is Kind.PROFILE,
                "failure": entry.kind is Kind.FAILURE,
            }
        return found

    def _shortlist(self, wanted: frozenset[str], own: Entry | None) -> list[Entry]:
        shared = ((wanted & held, entry) for entry, held in zip(self._entries, self._tokens, strict=True))
        enough = 2 if len(wanted) > 3 else 1
        weighed = [(self._weights.total(held), entry) for held, entry in shared if len(held) >= enough and entry != own]
        return [entry for _, entry in nlargest(_SHORTLIST, weighed, key=lambda pair: pair[0])]

    def _closest_passage(self, wanted: frozenset[str], entry: Entry) -> float:
        passages = (entry.text, *_PASSAGE_END.split(entry.text))
        return max(self._weights.similarity(wanted, tokens(passage)) for passage in passages)

    def _spelling(self, claim: str, entries: Sequence[Entry]) -> dict[Entry, float]:
        """Shared runs of letters, against the best line's. They see phrases, and word forms that stems miss."""
        weights = Weights(self._letters(entry.text) for entry in entries)
        alike = {entry: weights.similarity(self._letters(claim), self._letters(entry.text)) for entry in entries}
        best = max(alike.values()) or 1
        return {entry: each / best for entry, each in alike.items()}


def _letter_runs(text: str) -> frozenset[str]:
    spaced = f" {' '.join(words(text))} "
    return frozenset(spaced[at : at + 4] for at in range(len(spaced) - 3))


def _sum(signs: Mapping[str, float]) -> float:
    return sum(worth * signs[name] for name, worth in _WORTH.items())
