"""Finds what the text of an old decision has become."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from inspector.history.timeline import FILES
from inspector.model import SUMMARIES_FOLDER, Decision, Entry, InspectorError

if TYPE_CHECKING:
    from inspector.context import Context
    from inspector.history.graphs import Graphs


class Follower:
    """Versions are read only for a decision whose entry has changed."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_text: dict[str, dict[str, list[Entry]]] = {}

    def heirs(self, decision: Decision) -> dict[str, str]:
        """Today's entries that carry on the decision's text, as id to text. Empty if it has gone."""
        if decision.entry is None or decision.file is None:
            return {}
        if decision.store is None:  # a plugin's entry, of which we keep no versions
            return {decision.entry: decision.text}
        if entry := self._context.store.by_id.get(decision.entry):
            return {entry.id: entry.text}
        found = None
        if decision.file in FILES:
            with suppress(InspectorError):  # on a full disk the present version cannot be saved
                found = self._along_lineage(decision, decision.file)
        return {entry.id: entry.text for entry in (self._directly(decision, decision.file) if found is None else found)}

    @cached_property
    def _graphs(self) -> Graphs:
        from inspector.history.graphs import Graphs

        return Graphs(self._context)

    def _along_lineage(self, decision: Decision, file: str) -> list[Entry] | None:
        graph = self._graphs.of(file)
        start = graph.find(decision.text, self._graphs.timeline.revision_at(file, decision.time), decision.entry)
        if start is None:
            return None
        by_id = self._context.store.by_id
        heirs = [node.entry for node in graph.descendants(start) if node.ended is None]
        same_text = [] if heirs else self._holding(decision.text, file)
        return [by_id[heir.id] for heir in heirs if heir.id in by_id] or same_text[:1]

    def _directly(self, decision: Decision, file: str) -> list[Entry]:
        """For a file with no versions: the same words there, or else the closest."""
        from inspector.history.linking import closest

        by_file = self._context.store.by_file
        names = [file] if file in by_file else [name for name in by_file if _same_thread(name, file)]
        exact = [entry for name in names for entry in self._holding(decision.text, name)]
        candidates = [entry for name in names for entry in by_file[name]]
        return exact[:1] or closest(decision.text, candidates)

    def _holding(self, text: str, file: str) -> list[Entry]:
        from inspector.history.linking import text_key

        if file not in self._by_text:
            self._by_text[file] = {}
            for entry in self._context.store.by_file.get(file, ()):
                self._by_text[file].setdefault(text_key(entry.text), []).append(entry)
        return self._by_text[file].get(text_key(text), [])


def _same_thread(first: str, second: str) -> bool:
    """Codex renames a rollout summary when it extracts the thread again. The time and four letters stay."""
    stem = len(f"{SUMMARIES_FOLDER}/2026-03-02T09-15-40-aB3x")
    return first.startswith(f"{SUMMARIES_FOLDER}/") and first[:stem] == second[:stem]
