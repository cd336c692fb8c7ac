"""Every passage as arrays, held in memory between queries. The text stays on disk."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inspector.plugins.recall.search.embedder import Floats, Profile
from inspector.plugins.recall.search.index import Index

Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Corpus:
    """A passage's position is its place in these arrays. The passages of one occasion stand together, in order."""

    def __init__(self, outline: Sequence[tuple[str, str, str]], index: Index, profile: Profile) -> None:
        self.index, self.profile = index, profile
        self.ids = [passage_id for passage_id, _, _ in outline]
        self.size = len(self.ids)
        self.position = {passage_id: at for at, passage_id in enumerate(self.ids)}
        self.days = np.array([date.fromisoformat(day).toordinal() for _, day, _ in outline], np.intp)
        opens = np.array([at == 0 or row[2] != outline[at - 1][2] for at, row in enumerate(outline)], bool)
        self.occasion_starts = np.flatnonzero(opens)
        self.occasion = np.cumsum(opens) - 1
        self.in_company: Mask = np.bincount(self.occasion)[self.occasion] > 1

        self.rows = np.zeros(self.size, np.intp)  # in the index; 0 for a passage that is not there yet
        self.lengths = np.ones(self.size, np.float32)
        self.vectors = np.zeros((self.size, len(profile.fingerprint)), np.float32)
        for row, passage_id, length, vector in index.rows():
            if (at := self.position.get(passage_id)) is not None:
                self.rows[at], self.lengths[at] = row, length + 1
                if vector:
                    if len(vector) != self.vectors[at].nbytes:
                        raise sqlite3.DatabaseError("a vector has the wrong size")
                    self.vectors[at] = np.frombuffer(vector, np.float32)
        self.embedded: Mask = np.asarray(self.vectors.any(axis=1))
        self._at_row = np.full(self.rows.max(initial=0) + 2, -1, np.intp)
        self._at_row[self.rows] = np.arange(self.size)
        self._at_row[0] = -1

    def at_rows(self, rows: Sequence[int] | Positions) -> Positions:
        """The position of each index row, or -1 for one that belongs to no passage here."""
        return self._at_row[np.minimum(np.asarray(rows, np.intp), len(self._at_row) - 1)]

    def mask(self, ids: Iterable[str]) -> Mask:
        chosen = np.zeros(self.size, bool)
        chosen[[self.position[each] for each in ids if each in self.position]] = True
        return chosen

    def mask_of_rows(self, rows: Sequence[int]) -> Mask:
        chosen = np.zeros(self.size + 1, bool)
        chosen[self.at_rows(rows)] = True
        return chosen[:-1]

    def beside(self, values: Floats, step: int) -> Floats:
        """For each passage, the value of the one `step` places before it on the same occasion, or 0."""
        shifted = np.zeros_like(values)
        to, source = (slice(step, None), slice(-step)) if step > 0 else (slice(step), slice(-step, None))
        shifted[..., to] = values[..., source] * (self.occasion[to] == self.occasion[source])
        return shifted

    def nearby(self, values: Floats, distance: int) -> Floats:
        """The better of the two passages at that distance."""
        return np.maximum(self.beside(values, distance), self.beside(values, -distance))

    @cached_property
    def window_lengths(self) -> Floats:
        """The length of each vector plus half of each neighbour's, worked out without building those sums."""
        own = self.embedded.astype(np.float32)
        products = np.zeros((2, self.size), np.float32)
        for step in (1, 2):
            same = self.occasion[step:] == self.occasion[:-step]
            products[step - 1, step:] = np.einsum("ij,ij->i", self.vectors[step:], self.vectors[:-step]) * same
        squared = own + (self.beside(own, 1) + self.beside(own, -1)) / 4
        squared += products[0] + self.beside(products[0], -1) + self.beside(products[1], -1) / 2
        return np.sqrt(np.maximum(squared, 1e-9))

    @cached_property
    def periods(self) -> Positions:
        """Rows of position, first day and last day, for each period that a passage speaks of."""
        found = np.array(self.index.periods(), np.intp).reshape(-1, 3)
        found[:, 0] = self.at_rows(found[:, 0])
        return found[found[:, 0] >= 0]

    @cached_property
    def years(self) -> list[int]:
        return sorted({date.fromordinal(day).year for day in set(self.days.tolist())})
