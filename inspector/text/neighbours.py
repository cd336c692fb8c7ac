"""Narrows down which texts are worth comparing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from itertools import chain, islice
from typing import Generic, TypeVar

T = TypeVar("T")
_CROWD = 24  # entries that are looked at for one word


class Neighbours(Generic[T]):
    """Finds the few texts that could say the same as another, or the opposite, without comparing every pair."""

    def __init__(self, items: Iterable[tuple[Set[str], T]]) -> None:
        self._items = list(items)
        self._holders: dict[str, list[int]] = {}
        for position, (held, _) in enumerate(self._items):
            for token in held:
                self._holders.setdefault(token, []).append(position)

    def of(self, held: Set[str], also: Set[str] = frozenset()) -> Iterator[T]:
        """Those that share a rare token and half of the shorter text, or that hold a token of `also`."""
        rarest = sorted(held & self._holders.keys(), key=lambda token: (len(self._holders[token]), token))[:6]
        near = chain.from_iterable(islice(self._holders.get(token, ()), _CROWD) for token in (*rarest, *also))
        for position in sorted(set(near)):
            other, item = self._items[position]
            shared = len(held & other)
            if shared >= 3 or 2 * shared >= min(len(held), len(other)) or not also.isdisjoint(other):
                yield item
