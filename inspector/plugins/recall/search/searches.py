"""The searches and the reranker. Each scores every passage from 0 to about 1, independently of the others."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from inspector.plugins.recall.dates import Period
from inspector.plugins.recall.search.corpus import Corpus, Mask
from inspector.plugins.recall.search.embedder import Embedding, Floats, token_matches
from inspector.plugins.recall.search.index import possible_entities, terms

_UNSEEN_PASSAGES = 20  # keeps rarity sensible in a store of three passages
_HUB = 30  # an entity in more passages than this is linked to everything, so no path leads through it

_CLEAR_SCORE, _CLEAR_LEAD = 0.45, 0.15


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


def is_clear(corpus: Corpus, scores: Floats) -> bool:
    """The gate: the best passage is a strong match, and far ahead of every other occasion."""
    best = int(scores.argmax())
    rival = scores[corpus.occasion != corpus.occasion[best]].max(initial=0)
    return bool(scores[best] >= _CLEAR_SCORE and scores[best] - rival >= _CLEAR_LEAD)


def rerank(
    corpus: Corpus, active: Mask, pool: Mask, text: str, query: Embedding, word_weights: Mapping[str, float]
) -> Signal | None:
    """Scores for the passages of `pool`, or None if the model gives no token vectors or no word says anything."""
    weights = _token_weights(text, query, word_weights)
    if query.tokens is None or not weights.any():
        return None
    tokens, weights = query.tokens[weights > 0], weights[weights > 0] / weights.sum()
    needed = (pool | (corpus.nearby(pool.astype(np.float32), 1) > 0)) & active
    stored = corpus.index.tokens(corpus.rows[needed].tolist())
    matches = np.zeros((len(tokens), corpus.size), np.float32)
    for at, (_, packed) in zip(corpus.at_rows([row for row, _ in stored]), stored, strict=True):
        matches[:, at] = token_matches(tokens, packed)
    own, near = weights @ matches, weights @ np.maximum(matches, 0.9 * corpus.nearby(matches, 1))
    # Among more tokens, something always matches a little better.
    chance = 0.03 * np.log(np.maximum(corpus.lengths / 10, 1))
    floor = corpus.profile.token_floor
    return Signal(above(floor, own - chance * (1 - floor)), above(floor, 0.2 * own + 0.8 * near - chance * (1 - floor)))


def _token_weights(text: str, query: Embedding, word_weights: Mapping[str, float]) -> Floats:
    """Each word's rarity, shared out among its tokens."""
    weights = np.zeros(len(query.spans), np.float32)
    ends = np.array([end for _, end in query.spans], np.intp)
    for word in re.finditer(r"\w+", text):
        inside = (ends > word.start()) & (ends <= word.end())
        if inside.any():
            weights[inside] = sum(word_weights.get(term, 0) for term in terms(word[0].lower())) / inside.sum()
    return weights
