"""One text against the corpus: the searches, their weighted sum, the gate and the reranker."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date

import numpy as np

from inspector.plugins.recall.dates import periods, undated
from inspector.plugins.recall.search.answer import Method
from inspector.plugins.recall.search.corpus import Corpus, Mask
from inspector.plugins.recall.search.embedder import Embedding, Floats
from inspector.plugins.recall.search.index import terms
from inspector.plugins.recall.search.searches import (
    Signal,
    by_dates,
    by_entities,
    by_meaning,
    by_words,
    is_clear,
    rerank,
)

_FUSED = {"meaning": 0.55, "words": 0.45}
_RERANKED = {"meaning": 0.3, "words": 0.2, "rerank": 0.5}
_WORDS_ALONE = 0.7
_ENTITIES, _DATE = 0.05, 0.28
# Context and dates count in full only for a passage that itself scores this much. They cannot make a match alone.
_OWN_MERIT = 0.2
_MOST_TERMS = 48
# A query is about something stored if a passage has this much of its meaning, or this share of its words.
_ON_TOPIC, _NAMED = 0.23, 0.3
_LEAST_SCALE, _MOST_SCALE = 0.3, 1.1
# With a date, these ask for everything from that time.
_OPEN_QUESTION = re.compile(
    r"(?:happen|work|discuss|talk|decide|learn|note|remember|recall|tell|show|go)(?:e?d|s|t|ing)?|went|发生|做了|讨论"
)


@dataclass(frozen=True)
class Scores:
    """The named parts of every passage's score. They add up to `total`, which is 0 outside the pool."""

    parts: dict[str, Floats]
    total: Floats
    reranked: bool = False

    def scaled(self, by: float) -> Scores:
        return Scores({name: part * by for name, part in self.parts.items()}, self.total * by, self.reranked)


@dataclass(frozen=True)
class Participants:
    """Who takes part in a search. An `active` passage counts as context, and a `wanted` one may be returned.

    The pool is the `fewest` best candidates, widened up to `most` to hold all that score `threshold`.
    """

    active: Mask
    wanted: Mask
    fewest: int
    most: int
    threshold: float


def score(corpus: Corpus, among: Participants, text: str, query: Embedding, method: Method) -> Scores:
    asked, today = list(dict.fromkeys(terms(undated(text))))[:_MOST_TERMS], date.today()
    words, word_weights = by_words(corpus, among.active, asked)
    signals = {"meaning": by_meaning(corpus, among.active, query.vector), "words": words}
    entities = by_entities(corpus, among.active, text)
    only_dates, days = all(map(_OPEN_QUESTION.fullmatch, asked)), periods(text, today, corpus.years)
    dates = by_dates(corpus, days)
    if not only_dates and all(first <= today.toordinal() <= last for first, last in days):
        dates /= 3  # beside a topic, "today" is mostly filler
    if method is Method.GRAPH:
        return _pooled({"entities": _ENTITIES * entities, "date": _DATE * dates}, among)
    if method in (Method.MEANING, Method.WORDS):
        return _pooled({method: signals[method].in_context}, among)

    if not corpus.profile.reads(text):
        return _pooled(_fuse(corpus, {"words": words}, {"words": _WORDS_ALONE}, entities, dates, only_dates), among)
    fused = _pooled(_fuse(corpus, signals, _FUSED, entities, dates, only_dates), among)
    shared = float(words.own.max())
    scale = _topicality(signals["meaning"], is_doubtful=shared > 0 and (not days if only_dates else shared < _NAMED))
    if method is Method.FUSED or (method is Method.GATED and is_clear(corpus, fused.total)):
        return fused.scaled(scale)
    pool = fused.total > 0
    late = rerank(corpus, among.active, pool, text, query, word_weights)
    if late is None:
        return fused.scaled(scale)
    parts = _fuse(corpus, {**signals, "rerank": late}, _RERANKED, entities, dates, only_dates)
    return Scores(parts, np.maximum(_sum(parts), 1e-6) * pool, reranked=True).scaled(scale)


def _topicality(meaning: Signal, *, is_doubtful: bool) -> float:
    """One factor for all of a query's scores, so it decides what passes the threshold but never the order.

    When no passage is close in meaning, a word that one of them shares with the query is a coincidence.
    """
    return float(np.clip(meaning.own.max() / _ON_TOPIC, _LEAST_SCALE if is_doubtful else 1, _MOST_SCALE))


def _fuse(
    corpus: Corpus,
    signals: dict[str, Signal],
    weights: dict[str, float],
    entities: Floats,
    dates: Floats,
    only_dates: bool,
) -> dict[str, Floats]:
    parts = {name: weights[name] * signal.own for name, signal in signals.items()}
    # A private passage has no vector when the model is remote. Its words then stand for the rest.
    parts["words"] = np.where(corpus.embedded, parts["words"], _WORDS_ALONE * signals["words"].own)
    merit = np.minimum(_sum(parts) / _OWN_MERIT, 1) ** 2
    lifts = {name: weights[name] * (signal.in_context - signal.own) for name, signal in signals.items()}
    parts["context"] = merit * _sum(lifts) * (corpus.embedded & corpus.in_company)
    parts["entities"] = _ENTITIES * entities
    parts["date"] = _DATE * dates * (1 if only_dates else merit)
    return parts


def _pooled(parts: dict[str, Floats], among: Participants) -> Scores:
    total = np.maximum(_sum(parts), 1e-6) * among.wanted
    size = max(among.fewest, min(int((total >= among.threshold).sum()), among.most))
    if size < len(total):
        total[np.argpartition(-total, size)[size:]] = 0
    return Scores(parts, total)


def _sum(parts: dict[str, Floats]) -> Floats:
    return np.asarray(sum(parts.values()), np.float32)
