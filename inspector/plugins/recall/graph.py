"""One entity's corner of the graph, for people to look at."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

import numpy as np

from inspector.plugins.recall.memory import Recall
from inspector.plugins.recall.search.corpus import Corpus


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
