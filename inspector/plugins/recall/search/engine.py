"""Keeps the index in step with the store and the model, and ranks passages with it."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Sequence, Set
from contextlib import closing
from math import log
from pathlib import Path
from typing import TypeVar

import numpy as np

from inspector.model import InspectorError, Progress
from inspector.plugins.recall import ageing
from inspector.plugins.recall.options import Options, locate
from inspector.plugins.recall.passages import Passage, now
from inspector.plugins.recall.search.answer import Query, Result
from inspector.plugins.recall.search.corpus import Corpus
from inspector.plugins.recall.search.embedder import PROBES, Embedder, Floats, LocalModel, Profile
from inspector.plugins.recall.search.fusion import Participants, score
from inspector.plugins.recall.search.index import Index
from inspector.plugins.recall.store import PassageStore

T = TypeVar("T")

_BATCH = 128  # each batch is one commit
_POOL = 60
_SMALL_STORE = 20
_SHORT_PASSAGE = 20  # characters; it bounds how many results a budget can hold


def load_embedder(options: Options, hub: Path) -> Embedder:
    if options.endpoint:
        from inspector.plugins.recall.search.endpoint import Endpoint

        return Endpoint(options.endpoint, options.model)
    return LocalModel(options.model, locate(options.model, hub))


class Engine:
    """It serves one model. Everything is loaded on first use, and `close` lets all of it go."""

    def __init__(self, store: PassageStore, cache: Path, embedder: Embedder, progress: Progress | None) -> None:
        self.embedder, self.progress = embedder, progress
        self.reranked = False  # whether the last query got past the gate
        self._store, self._index = store, Index(cache)
        self._probe: Floats | None = None
        self._loaded: tuple[object, Corpus] | None = None

    def close(self) -> None:
        self._index.close()
        self._loaded = None

    def prepare(self, passages: Sequence[Passage]) -> None:
        """Save the vectors of passages that are about to be stored."""
        self._with_index(lambda: self._embed(self._profile(), passages))

    def with_corpus(self, work: Callable[[Corpus], T], patience: int | None = None) -> T:
        """Run `work` on an up-to-date corpus. With `patience`, at most that many missing vectors are made first."""
        return self._with_index(lambda: work(self._corpus(patience)))

    def rank(self, query: Query, hidden: Set[str], options: Options) -> list[Result]:
        """The candidates, best first. A `hidden` passage adds to no score."""
        return self.with_corpus(lambda corpus: self._matches(corpus, query, hidden, options), query.patience)

    def _matches(self, corpus: Corpus, query: Query, hidden: Set[str], options: Options) -> list[Result]:
        active = ~corpus.mask(hidden)
        fewest, most = max(_POOL, query.limit or 0), 0 if query.limit else options.budget // _SHORT_PASSAGE
        among = Participants(active, active & ~corpus.mask(query.skip), fewest, most, options.threshold)
        texts, weights = zip(*query.angles(), strict=True)
        embeddings = list(self.embedder.embed(texts))
        angles = [score(corpus, among, *angle, query.method) for angle in zip(texts, embeddings, strict=True)]
        self.reranked = any(angle.reranked for angle in angles)
        totals = np.array([weight * angle.total for weight, angle in zip(weights, angles, strict=True)])
        pool = np.flatnonzero(totals.any(axis=0))
        passages, at_time, matches = self._store.by_id(corpus.ids[at] for at in pool), now(), []
        # The more passages there are, the better the best chance match.
        crowding = 1 + 0.1 * log(max(int(among.active.sum()) / _SMALL_STORE, 1))
        for at, best in zip(pool.tolist(), totals[:, pool].argmax(axis=0).tolist(), strict=True):
            passage = passages[corpus.ids[at]]
            parts = {name: weights[best] * float(values[at]) / crowding for name, values in angles[best].parts.items()}
            relevance = sum(parts.values())
            parts |= {name: relevance * share for name, share in ageing.tilts(passage, at_time).items()}
            matches.append(Result(passage, sum(parts.values()), parts))
        return sorted(matches, key=lambda match: -match.score)

    def _with_index(self, work: Callable[[], T]) -> T:
        """A damaged index is thrown away and built again. A busy or unwritable one is not damaged."""
        try:
            try:
                self._index.open()
                return work()
            except sqlite3.DatabaseError as error:
                if _is_temporary(error):
                    raise
            self._index.discard()
            self._index.open()
            return work()
        except (sqlite3.DatabaseError, OSError) as error:
            raise InspectorError(f"The recall index {self._index.path} cannot be used: {error}.") from error

    def _profile(self) -> Profile:
        """The index's profile, once it is certain to be this model's."""
        if self._probe is None or not isinstance(self.embedder, LocalModel):  # a server can swap models at any time
            self._probe = next(self.embedder.embed(PROBES[:1])).vector
        profile = self._index.profile()
        if profile is None or not profile.fits(self.embedder.name, self._probe):
            profile = Profile.of(self.embedder)
            self._index.start(profile)
        return profile

    def _corpus(self, patience: int | None) -> Corpus:
        profile = self._profile()
        corpus = self._current(profile)
        missing = corpus.rows == 0
        if not corpus.embedded.all():
            missing |= ~corpus.embedded & ~corpus.mask(self._store.private() if self.embedder.is_remote else ())
        if not missing.any():
            return corpus
        ids = [corpus.ids[at] for at in np.flatnonzero(missing)[:patience]]
        self._embed(profile, list(self._store.by_id(ids).values()))
        return self._current(profile)

    def _current(self, profile: Profile) -> Corpus:
        stamp = (self._store.count(), self._index.stamp())
        if self._loaded is None or self._loaded[0] != stamp:
            self._loaded = None  # so that two are never in memory at once
            self._loaded = stamp, Corpus(self._store.outline(), self._index, profile)
        return self._loaded[1]

    def _embed(self, profile: Profile, passages: Sequence[Passage]) -> None:
        """A passage that must not leave this machine is indexed by its words alone."""
        sent = [passage for passage in passages if not (passage.private and self.embedder.is_remote)]
        withheld = [passage for passage in passages if passage.private and self.embedder.is_remote]
        with closing(self.embedder.embed([passage.searched for passage in sent])) as embeddings:
            for start in range(0, len(sent), _BATCH):
                if self.progress:
                    self.progress("Embedding passages", start, len(sent))
                self._index.add(profile, [(passage, next(embeddings)) for passage in sent[start : start + _BATCH]])
        if withheld:
            self._index.add(profile, [(passage, None) for passage in withheld])


def _is_temporary(error: sqlite3.DatabaseError) -> bool:
    temporary = ("BUSY", "LOCKED", "FULL", "READONLY", "CANTOPEN", "IOERR")
    return any(name in getattr(error, "sqlite_errorname", "") for name in temporary)
