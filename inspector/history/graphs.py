"""Keeps the lineage graph of each file in the cache, and brings it up to date."""

from __future__ import annotations

from typing import TYPE_CHECKING

from inspector.history import cached
from inspector.history.edits import Edit, edits_of
from inspector.history.graph import Graph
from inspector.history.timeline import Timeline
from inspector.ledger.versions import Sighting
from inspector.model import Decision, Progress

if TYPE_CHECKING:
    from inspector.context import Context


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
        revisions = self.timeline.revisions(file)
        edits = {edit for decision in self.decisions() for edit in edits_of(decision)}
        path = self.folder / f"{self._context.home.layout}-{file}.pickle"
        stamp = self.timeline.saved.purges()
        graph: Graph = cached.load(path, stamp) or Graph()
        if not _can_grow(graph, revisions, edits):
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
            graph.extend(seen.digest, seen.time, self.timeline.copy(seen))
        if done < len(revisions):
            cached.save(path, graph, stamp)
        return graph


def _can_grow(graph: Graph, revisions: list[Sighting], edits: set[Edit]) -> bool:
    """Not if back-fill put a revision into its past, or if a fix explains a change that it has already linked."""
    past = revisions[: len(graph.digests)]
    if graph.digests != [seen.digest for seen in past]:
        return False
    return not past or all(edit.time > past[-1].time for edit in edits ^ graph.edits)
