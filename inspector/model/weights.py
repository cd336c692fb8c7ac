"""How much each token says, within one store."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Set
from itertools import chain, repeat
from math import fsum, log, sqrt


class Weights:
    """A token weighs `ln(1 + N / (1 + df))`. No document may repeat a token. With no documents, all weigh alike."""

    def __init__(self, documents: Iterable[Collection[str]] = ()) -> None:
        sets = list(documents)
        size = max(len(sets), 1)
        self.frequency = Counter(chain.from_iterable(sets))
        by_count = {count: log(1 + size / (1 + count)) for count in set(self.frequency.values())}
        self._weights = {token: by_count[count] for token, count in self.frequency.items()}
        self._unseen = log(1 + size)

    def of(self, token: str) -> float:
        return self._weights.get(token, self._unseen)

    def total(self, tokens: Iterable[str]) -> float:
        return fsum(map(self._weights.get, tokens, repeat(self._unseen)))

    def cover(self, tokens: Set[str], other: Set[str]) -> float:
        """The share of the weight of `tokens` that `other` holds."""
        shared = tokens & other
        return self.total(shared) / self.total(tokens) if shared else 0.0

    def similarity(self, first: Set[str], second: Set[str]) -> float:
        shared = first & second
        return self.total(shared) / sqrt(self.total(first) * self.total(second)) if shared else 0.0
