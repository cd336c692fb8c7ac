"""Keeps the lineage graph of each file in the cache, and brings it up to date."""

from __future__ import annotations

from typing import TYPE_CHECKING

from inspector.history import cached
from inspector.history.graph import Edits, Graph
from inspector.history.linking import text_key
from inspector.history.timeline import Timeline
from inspector.model import Action, Decision, Progress

if TYPE_CHECKING:
    from inspector.context import Context

_REMOVALS = (Action.DEMOTE, Action.RETIRE, Action.MOVE, Action.REPLACE)


class Graphs:
    """The graphs as of now: it starts by saving the present version."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.folder = context.cache / "lineage"
        self.timeline = Timeline(context)
        self.timeline.record()
        self._loaded: dict[str, Graph] = {}

    def of(self, file: str, progress: Progress | None = None) -> Graph:
        if file not in self._loaded:
            self._loaded[file] = self._update(file, progress)
        return self._loaded[file]

    def decisions(self) -> list[Decision]:
        return [each for each in self._context.ledger.decisions() if each.store == self._context.home.layout]

    def _update(self, file: str, progress: Progress | None) -> Graph:
        revisions, edits = self.timeline.revisions(file), _edits(self.decisions())
        path = self.folder / f"{self._context.home.layout}-{file}.pickle"
        stamp = self.timeline.saved.purges()
        graph: Graph = cached.load(path, stamp) or Graph()
        if not _can_grow(graph, [seen.digest for seen in revisions], edits):
            graph = Graph()
        graph.edits = edits
        done = len(graph.digests)
        for position, seen in enumerate(revisions[done:], done):
            try:
                if progress:
                    progress("Linking versions", position, len(revisions))
            except BaseException:
                cached.save(path, graph, stamp)  # so that a cancelled run resumes here
                raise
            graph.extend(seen.digest, self.timeline.copy(seen))
        if done < len(revisions):
            cached.save(path, graph, stamp)
        return graph


def claims_of(decision: Decision) -> list[tuple[str, str | None]]:
    """The text of each entry that a decision was about, and the text that the decision gave it, if any."""
    claims = decision.detail.get("claims") or [{**decision.detail, "entry_text": decision.text}]
    return [(claim["entry_text"], claim.get("new_text")) for claim in claims]


def _edits(decisions: list[Decision]) -> dict[str, str | None]:
    edits: dict[str, str | None] = {}
    for decision in decisions:
        for text, new_text in claims_of(decision):
            if new_text:
                edits[text_key(text)] = text_key(new_text)
                if decision.undone:
                    edits[text_key(new_text)] = text_key(text)
            elif decision.action in _REMOVALS and not decision.undone:
                edits[text_key(text)] = None
    return edits


def _can_grow(graph: Graph, digests: list[str], edits: Edits) -> bool:
    """Not if back-fill put a revision into its past, or if a fix explains a change that it has already linked."""
    news = (key for text, _ in edits.items() - graph.edits.items() for key in graph.by_text.get(text, ()))
    return graph.digests == digests[: len(graph.digests)] and all(graph.nodes[key].ended is None for key in news)
