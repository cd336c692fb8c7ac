"""A query, and the passages that answer it."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from inspector.model import InspectorError
from inspector.plugins.recall.passages import Passage
from inspector.text.clauses import sentence_spans
from inspector.text.wording import well_formed

_SHADOW_SHARE = 0.75  # of the threshold
_MOST_SHADOWS = 5
_LONGEST_ANGLE, _LONG_QUERY, _MOST_SENTENCES = 1000, 120, 6


class Method(StrEnum):
    """The product uses GATED. The others are there to be measured."""

    MEANING = "meaning"
    WORDS = "words"
    GRAPH = "graph"
    FUSED = "fused"
    RERANKED = "reranked"
    GATED = "gated"


@dataclass(frozen=True)
class Query:
    """`text` is the object at hand, and is enough on its own."""

    text: str
    standing: str = ""  # where the question stands
    relation: str = ""  # its relation to earlier talk
    next_action: str = ""
    scope: str | None = None  # what is delivered in a scope is recorded, and never delivered there again
    moment: str = "query"  # for the scope's ledger
    limit: int | None = None  # return the best so many, whatever the threshold and the budget
    threshold: float | None = None  # this and the budget replace the settings
    budget: int | None = None
    everything: bool = False  # include replaced, outdated and archived passages
    skip: Set[str] = frozenset()  # these count as context, but are not returned
    patience: int | None = None  # make at most so many missing vectors, and search what is ready
    method: Method = Method.GATED

    def __post_init__(self) -> None:
        if not self._facets():
            raise InspectorError("A query needs some text.")

    def _facets(self) -> list[str]:
        given = (self.text, self.standing, self.relation, self.next_action)
        return [well_formed(facet).strip() for facet in given if facet.strip()]

    def angles(self) -> list[tuple[str, float]]:
        """The texts to search by, with their weights. In a long query, one sentence would be drowned by the rest."""
        pieces = facets = self._facets()
        if len(facets[0]) > _LONG_QUERY:
            # A pasted log sits in the middle, and the request at either end.
            ends = facets[0] if len(facets[0]) < 4000 else f"{facets[0][:2000]}\n{facets[0][-2000:]}"
            sentences = [ends[start:end] for start, end in sentence_spans(ends) if end - start > 20]
            half = _MOST_SENTENCES // 2
            pieces = [*sentences[:half], *sentences[-half:], *facets[1:]]
        weights = dict.fromkeys((piece[:_LONGEST_ANGLE] for piece in pieces), 0.85)
        return list((weights | {"\n".join(facets)[:_LONGEST_ANGLE]: 1.0}).items())


@dataclass(frozen=True, slots=True)
class Result:
    """`parts` add up to `score`."""

    passage: Passage
    score: float
    parts: dict[str, float]

    @property
    def explanation(self) -> str:
        ranked = sorted(self.parts.items(), key=lambda part: -abs(part[1]))
        return ", ".join(f"{name} {value:+.2f}" for name, value in ranked if abs(value) >= 0.005)

    def fields(self) -> dict[str, Any]:
        parts = {name: round(value, 4) for name, value in self.parts.items()}
        return {**self.passage.fields(), "score": round(self.score, 4), "explanation": parts}


@dataclass(frozen=True, slots=True)
class Answer:
    """`shadow` holds the near misses. `over_budget` counts the candidates that were good enough but did not fit."""

    results: list[Result]
    shadow: list[Result]
    over_budget: int = 0

    @property
    def ids(self) -> list[str]:
        return [match.passage.id for match in self.results]


def select(ranked: Sequence[Result], threshold: float, budget: int, limit: int | None = None) -> Answer:
    """Everything at or above `threshold` that fits in `budget` characters, or else just the best `limit`."""
    results, rest = ([], []) if limit is None else (list(ranked[:limit]), list(ranked[limit:]))
    over_budget = 0
    for match in ranked if limit is None else ():
        if match.score >= threshold and len(match.passage.whole) <= budget:
            results.append(match)
            budget -= len(match.passage.whole)
        else:
            over_budget += match.score >= threshold
            rest.append(match)
    near = [match for match in rest if match.score >= _SHADOW_SHARE * threshold]
    return Answer(results, near[:_MOST_SHADOWS], over_budget)
