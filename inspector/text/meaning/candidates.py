"""Narrows down which texts are worth comparing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from typing import Generic, TypeVar

from inspector.model.weights import Weights
from inspector.text.meaning.reading import read
from inspector.text.meaning.vocabulary import as_terms, terms

T = TypeVar("T")
_CROWD = 24  # texts that `near` looks at for one word


class Candidates(Generic[T]):
    """An index of `(text, item)` pairs. `weights` says how rare each term is among them, for `compare`."""

    def __init__(self, pairs: Iterable[tuple[str, T]]) -> None:
        self._items = [(terms(text), item) for text, item in pairs]
        self._holders: dict[str, list[int]] = {}
        for position, (held, _) in enumerate(self._items):
            for term in held:
                self._holders.setdefault(term, []).append(position)
        self.weights = Weights(held for held, _ in self._items)

    def near(self, text: str) -> list[T]:
        """The few that could say the same or the opposite, in their given order. Quick enough to ask for every text."""
        held, rivals = terms(read(text).conclusion), as_terms(read(text).rivals)
        rarest = sorted(held & self._holders.keys(), key=lambda term: (len(self._holders[term]), term))[:6]
        near = chain.from_iterable(islice(self._holders.get(term, ()), _CROWD) for term in (*rarest, *sorted(rivals)))
        found = []
        for position in sorted(set(near)):
            other, item = self._items[position]
            shared = len(held & other)
            if shared >= 3 or 2 * shared >= min(len(held), len(other)) or not rivals.isdisjoint(other):
                found.append(item)
        return found

    def ranked(self, text: str, limit: int | None = None) -> list[T]:
        """All that share a term with the text, those with the most and rarest first."""
        shared = Counter[int]()
        for term in sorted(terms(text)):
            shared.update(dict.fromkeys(self._holders.get(term, ()), round(1000 * self.weights.of(term))))
        return [self._items[position][1] for position, _ in shared.most_common(limit)]
