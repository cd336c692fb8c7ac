"""Late interaction: each query token finds its best match in a passage. It needs no second model."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from inspector.plugins.recall.embedding.embedder import Embedding, Floats, token_matches
from inspector.plugins.recall.search.corpus import Corpus, Mask
from inspector.plugins.recall.search.searches import Signal, above
from inspector.plugins.recall.search.terms import terms

_CLEAR_SCORE, _CLEAR_LEAD = 0.45, 0.15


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
