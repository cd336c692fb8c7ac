"""The three searches. Each scores every passage from 0 to about 1, on a scale that does not depend on the others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inspector.plugins.recall.dates import Period
from inspector.plugins.recall.embedding.embedder import Floats
from inspector.plugins.recall.search.corpus import Corpus, Mask
from inspector.plugins.recall.search.terms import possible_entities

_UNSEEN_PASSAGES = 20  # keeps rarity sensible in a store of three passages
_HUB = 30  # an entity in more passages than this is linked to everything, so no path leads through it


@dataclass(frozen=True, slots=True)
class Signal:
    """What a passage scores on its own, and together with what was said around it."""

    own: Floats
    in_context: Floats


def rarity(holders: Floats, total: int) -> Floats:
    return np.log1p((total + _UNSEEN_PASSAGES - holders + 0.5) / (holders + 0.5), dtype=np.float32)


def above(floor: float, values: Floats) -> Floats:
    return np.maximum((values - floor) / (1 - floor), 0, dtype=np.float32)


def by_meaning(corpus: Corpus, active: Mask, vector: Floats) -> Signal:
    """The cosine with the passage, and with the passage and its two neighbours."""
    cosines = corpus.vectors @ vector * active
    window = (cosines + (corpus.beside(cosines, 1) + corpus.beside(cosines, -1)) / 2) / corpus.window_lengths
    floor = corpus.profile.vector_floor
    return Signal(above(floor, cosines), above(floor, 0.3 * cosines + 0.7 * window))


def by_words(corpus: Corpus, active: Mask, terms: Sequence[str]) -> tuple[Signal, dict[str, float]]:
    """The share of the query's rare words in the passage, near it, and on its occasion. Also each word's weight."""
    if not terms:
        nothing = np.zeros(corpus.size, np.float32)
        return Signal(nothing, nothing), {}
    held = np.array([corpus.mask_of_rows(corpus.index.holding(term)) & active for term in terms], np.float32)
    weights = rarity(held.sum(axis=1), int(active.sum()))
    weights /= weights.sum()
    near = np.maximum(held, np.maximum(0.7 * corpus.nearby(held, 1), 0.5 * corpus.nearby(held, 2)))
    brevity = np.minimum(1, 1.25 / (1 + 0.25 * corpus.lengths / max(corpus.lengths.mean(), 20)))

    # BM25, with an occasion as the document.
    counts = np.add.reduceat(held, corpus.occasion_starts, axis=1)
    lengths = np.add.reduceat(corpus.lengths, corpus.occasion_starts)
    across = rarity((counts > 0).sum(axis=1, dtype=np.float32), len(lengths))
    occasions = across / across.sum() @ (counts / (counts + 0.3 + 0.9 * lengths / lengths.mean()))

    signal = Signal(weights @ held * brevity, 0.55 * (weights @ near) * brevity + 0.6 * occasions[corpus.occasion])
    return signal, dict(zip(terms, weights.tolist(), strict=True))


def by_entities(corpus: Corpus, active: Mask, query: str) -> Floats:
    """Passages that name the query's entities and, less so, those that name an entity linked to one.

    Two entities are linked by each passage that names both, and the link has that passage's date. A link counts
    for less the longer before the entity's latest mention it was made.
    """
    scores = np.zeros(corpus.size, np.float32)
    named, total = _holders(corpus, active, possible_entities(query)), int(active.sum())
    rarest = float(rarity(np.ones(1, np.float32), total)[0])
    for holders in named.values():
        count = holders.sum(keepdims=True, dtype=np.float32)
        reach = holders.astype(np.float32)
        if count[0] <= _HUB:
            latest, links = corpus.days[holders].max(), defaultdict[str, float](float)
            for name, row, _ in corpus.index.named_in(corpus.rows[holders].tolist()):
                age = latest - corpus.days[corpus.at_rows([row])[0]]
                links[name] = max(links[name], 0.5 ** (1 + age / 365))
            for name, others in _holders(corpus, active, links.keys() - named.keys()).items():
                if others.sum() <= _HUB:
                    reach = np.maximum(reach, np.float32(links[name]) * others)
        scores += reach * rarity(count, total) / rarest
    scores /= max(len(named), 1)
    return scores


def by_dates(corpus: Corpus, wanted: Sequence[Period]) -> Floats:
    """Passages from the query's days or about them. Things are told after they happen, so later days fade slowly."""
    scores = np.zeros(corpus.size, np.float32)
    for first, last in wanted:
        early, late = np.maximum(first - corpus.days, 0), np.maximum(corpus.days - last, 0)
        np.maximum(scores, np.where(late > 0, 0.8 * np.exp(-late / 10), np.exp(-early / 2)), out=scores)
        positions, firsts, lasts = corpus.periods.T
        shared = np.maximum(np.minimum(lasts, last) - np.maximum(firsts, first) + 1, 0)
        np.maximum.at(scores, positions, (shared / (lasts - firsts + 1)) ** 0.25)
    return scores


def _holders(corpus: Corpus, active: Mask, names: Iterable[str]) -> dict[str, Mask]:
    rows = defaultdict[str, list[int]](list)
    for name, row in corpus.index.naming(names):
        rows[name].append(row)
    masks = {name: corpus.mask_of_rows(found) & active for name, found in rows.items()}
    return {name: mask for name, mask in masks.items() if mask.any()}
