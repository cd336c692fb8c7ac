"""Groups the passages: near duplicates, topics, and the entities that link them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from math import log

import numpy as np

from inspector.plugins.recall.memory import Recall
from inspector.plugins.recall.passages import Merge, Passage, Topic
from inspector.plugins.recall.search.corpus import Corpus
from inspector.plugins.recall.search.embedder import Floats, unit
from inspector.plugins.recall.search.index import terms
from inspector.text.meaning import LIKELY, Relation, compare

# Cosines, counted up from what unrelated texts score with the model in use.
_DUPLICATE, _SAME_TOPIC = 0.88, 0.42
_BLOCK = 256


def merges(recall: Recall) -> list[Merge]:
    active = recall.passages()
    passages, vectors, floor = _embedded(recall, sorted(active, key=lambda p: (p.importance, p.time), reverse=True))
    related = {frozenset((link.new, link.old)) for link in recall.store.links()}  # the user has decided about these
    taken, proposals = np.zeros(len(passages), bool), []
    for at, cosines in _similarities(vectors):
        if taken[at]:
            continue
        keep, close = passages[at], np.flatnonzero((cosines >= floor + _DUPLICATE * (1 - floor)) & ~taken)
        same = [n for n in close[close > at] if _agree(keep, passages[n]) and {keep.id, passages[n].id} not in related]
        if same:
            taken[same] = True
            proposals.append(Merge(keep, [passages[n] for n in same]))
    return proposals


def topics(recall: Recall) -> list[Topic]:
    """Groups of two or more, largest first. A timeline includes replaced passages, which are part of the story."""
    shown = [each for each in recall.passages(everything=True) if each.is_active or each.state == "replaced"]
    passages, vectors, floor = _embedded(recall, sorted(shown, key=lambda each: each.time))
    groups = [[passages[at] for at in members] for members in _clusters(vectors, floor + _SAME_TOPIC * (1 - floor))]
    words = {each.id: dict.fromkeys(terms(each.text.lower())) for each in passages}
    everywhere = Counter(word for held in words.values() for word in held)

    def title(group: list[Passage]) -> str:
        here = Counter(word for each in group for word in words[each.id] if not word.isdigit())
        weight = {
            word: count**2 * log(1 + len(passages) / everywhere[word]) / everywhere[word] ** 0.5
            for word, count in here.items()
        }
        return ", ".join(sorted(weight, key=lambda word: -weight[word])[:3]) or group[0].text[:40]

    return [Topic(title(group), group) for group in sorted(groups, key=len, reverse=True) if len(group) > 1]


def _embedded(recall: Recall, passages: list[Passage]) -> tuple[list[Passage], Floats, float]:
    def gather(corpus: Corpus) -> tuple[list[Passage], Floats, float]:
        kept = [each for each in passages if corpus.embedded[corpus.position[each.id]]]
        return kept, corpus.vectors[[corpus.position[each.id] for each in kept]], corpus.profile.vector_floor

    return recall.engine.with_corpus(gather) if len(passages) > 1 else ([], np.zeros((0, 1), np.float32), 0.0)


def _similarities(vectors: Floats) -> Iterator[tuple[int, Floats]]:
    for start in range(0, len(vectors), _BLOCK):
        yield from enumerate(vectors[start : start + _BLOCK] @ vectors.T, start)


def _agree(first: Passage, second: Passage) -> bool:
    """Vectors barely notice a changed number, order or "not", and each makes two passages different."""
    if (first.private, first.projects) != (second.private, second.projects):
        return False
    found = compare(first.text, second.text)
    return found.relation is Relation.SAME and found.confidence >= LIKELY and first.lead_ins == second.lead_ins


def _clusters(vectors: Floats, closeness: float) -> list[list[int]]:
    """Each passage joins the nearest group or starts one. Only a group's first few members steer it, or it drifts."""
    sums, centres = np.zeros_like(vectors), np.zeros_like(vectors)
    groups: list[list[int]] = []
    for at, vector in enumerate(vectors):
        cosines = centres[: len(groups)] @ vector
        nearest = int(cosines.argmax()) if groups and cosines.max() >= closeness else len(groups)
        if nearest == len(groups):
            groups.append([])
        groups[nearest].append(at)
        if len(groups[nearest]) <= 3:
            sums[nearest] += vector
            centres[nearest] = unit(sums[nearest])
    return groups


@dataclass(frozen=True, slots=True)
class Neighbour:
    """An entity, and the passages that link it. `first` and `last` are the days of the oldest and the newest."""

    name: str
    kind: str
    first: date
    last: date
    passages: list[str]


def neighbours(recall: Recall, entity: str | None) -> list[Neighbour]:
    """The entities named together with `entity`, or all of them. The most often named come first."""

    def gather(corpus: Corpus) -> list[Neighbour]:
        chosen = corpus.mask(passage.id for passage in recall.passages())
        if entity:
            chosen &= corpus.mask_of_rows([row for _, row in corpus.index.naming([entity.lower()])])
        places: dict[str, list[int]] = {}
        kinds: dict[str, str] = {}
        for name, row, kind in corpus.index.named_in(corpus.rows[np.flatnonzero(chosen)].tolist()):
            places.setdefault(name, []).append(int(corpus.at_rows([row])[0]))
            if kinds.get(name, "name") == "name":  # the vaguest kind
                kinds[name] = kind
        found = []
        for name, held in places.items():
            first, last = (date.fromordinal(day) for day in (corpus.days[held].min(), corpus.days[held].max()))
            found.append(Neighbour(name, kinds[name], first, last, [corpus.ids[at] for at in held]))
        return sorted(found, key=lambda each: (-len(each.passages), each.name))

    return recall.engine.with_corpus(gather) if recall.store.count() else []
