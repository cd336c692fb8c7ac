"""How the store got to be as it is."""

from __future__ import annotations

import shutil
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from inspector.history.timeline import FILES, Timeline
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE, InspectorError, Problem, Progress
from inspector.model.history import Change, Diff, Difference, Lineage, Step, Version, Wording

if TYPE_CHECKING:
    from inspector.context import Context
    from inspector.history.graphs import Graphs


class History:
    """The versions of the summary and of MEMORY.md. Every method first saves the present one."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def record(self) -> bool:
        """Save a version if the store has changed, and say whether it had. This is cheap, and never back-fills."""
        return Timeline(self._context).record()

    def backfill(self, progress: Progress | None = None) -> list[Problem]:
        """Recover older versions from git and from rollouts, which it indexes. Returns what could not be read.

        A cancelled run keeps what it found, and the next goes on from there.
        """
        from inspector.history.backfill import backfill

        problems = backfill(self._context, progress)
        graphs = self._graphs()
        for file in FILES:
            graphs.of(file, progress)
        return problems

    def stamp(self) -> str:
        """A value that changes whenever the saved versions do."""
        saved = Timeline(self._context).saved
        return f"{saved.count()}-{len(saved.purges())}"

    def versions(self) -> list[Version]:
        """Oldest first."""
        return _versions(self._graphs())

    def diff(self, old: int, new: int) -> Diff:
        """What changed between two versions, given by their numbers in either order."""
        from inspector.history.diff import compare

        graphs = self._graphs()
        versions, moments = _versions(graphs), graphs.timeline.moments
        first, last = sorted(_position(number, len(versions)) for number in (old, new))
        differences: list[Difference] = []
        unchanged = 0
        notices = [
            f"Codex cut the middle out of version {at + 1}. Entries that it does not show count as unchanged."
            for at in sorted({first, last})
            if versions[at].partial
        ]
        for file, revision in moments[last].revisions.items():
            if file not in moments[first].revisions:
                notices.append(f"No copy of {file} is as old as version {first + 1}, so it is not compared.")
                continue
            found, same = compare(graphs.of(file), moments[first].revisions[file], revision)
            differences += found
            unchanged += same
        return Diff(versions[first], versions[last], tuple(differences), unchanged, tuple(notices))

    def text(self, number: int, file: str = SUMMARY_FILE) -> str:
        """A file as it stood in a version. In a partial one, a line with an ellipsis marks the cut."""
        timeline = self._graphs().timeline
        revisions = timeline.moments[_position(number, len(timeline.moments))].revisions
        if file not in revisions:
            raise InspectorError(f"No copy of {file} is as old as version {number}.")
        return timeline.saved.text(timeline.revisions(file)[revisions[file]].digest)

    def lineage(self, entry_id: str) -> Lineage:
        """Where an entry came from. The id, or its unique prefix, may be one that the entry had in any version."""
        from inspector.history.lineage import lineage_of

        return lineage_of(self._context, self._graphs(), entry_id)

    def steps(self, entry_id: str) -> list[Step]:
        """The changes along an entry's main line, oldest first."""
        return list(self.lineage(entry_id).steps)

    def wordings(self) -> list[Wording]:
        """The latest wording of every entry: today's in file order, then the dropped ones, the last to go first."""
        from inspector.history.lineage import latest_wordings

        return latest_wordings(self._graphs())

    def earlier(self) -> dict[str, list[Wording]]:
        """For each of the summary's entries that took over from another: its wordings, oldest first, itself last.

        The line starts at the user's own last rewording, if there is one. Only saved versions are read.
        """
        timeline = self._up_to_date()
        if timeline is None or len(timeline.revisions(SUMMARY_FILE)) < 2:
            return {}
        from inspector.history.lineage import earlier_wordings

        return earlier_wordings(self._graphs())

    def unseen(self) -> dict[str, Change]:
        """The entries that Codex added or changed since `mark_seen`, by id. Nothing is new before the first look."""
        timeline = self._up_to_date()
        if timeline is None:
            return {}
        looked = timeline.saved.last_look()
        if looked is None or all(seen.time <= looked for seen in filter(None, map(timeline.saved.latest, FILES))):
            return {}
        from inspector.history.lineage import changed_since

        return changed_since(self._graphs(), looked)

    def last_look(self) -> datetime | None:
        return Timeline(self._context).saved.last_look()

    def mark_seen(self) -> None:
        """The user has looked at the store as it is now."""
        timeline = Timeline(self._context)
        timeline.record()
        times = [seen.time for seen in map(timeline.saved.latest, FILES) if seen]
        timeline.saved.set_last_look(max([datetime.now(UTC), *times]))

    def purge(self, texts: Iterable[str]) -> int:
        """Erase these claims and their earlier wordings from every version, for good. Returns the passages erased."""
        graphs, claims = self._graphs(), set(texts)
        for graph in map(graphs.of, FILES):
            for node in filter(None, map(graph.find, list(claims))):
                claims.update(earlier.entry.text for earlier in graph.main_line(node))
        erased = graphs.timeline.saved.purge(claims)
        shutil.rmtree(graphs.folder, ignore_errors=True)
        return erased

    def _up_to_date(self) -> Timeline | None:
        """None if the present version cannot be saved, as on a full disk. The audit reports that, and goes on."""
        timeline = Timeline(self._context)
        try:
            timeline.record()
        except InspectorError:
            return None
        return timeline

    def _graphs(self) -> Graphs:
        from inspector.history.graphs import Graphs

        return Graphs(self._context)


def _position(number: int, count: int) -> int:
    if not 1 <= number <= count:
        known = f"The versions run from 1 to {count}." if count else "No version is saved."
        raise InspectorError(f"There is no version {number}. {known}")
    return number - 1


def _versions(graphs: Graphs) -> list[Version]:
    tallies = {file: graphs.of(file).tally() for file in FILES}
    sizes, versions = graphs.of(SUMMARY_FILE).sizes, []
    for number, moment in enumerate(graphs.timeline.moments, 1):
        changes: Counter[Change] = Counter()
        for file in moment.changed:
            # MEMORY.md is not in rollouts, so its first copy tells nothing about when its entries came.
            if file != HANDBOOK_FILE or moment.revisions[file] or number == 1:
                changes += tallies[file][moment.revisions[file]]
        first = moment.sightings[0]
        entries = sizes[moment.revisions[SUMMARY_FILE]] if SUMMARY_FILE in moment.revisions else 0
        counts = {change: changes[change] for change in Change if changes[change]}
        versions.append(
            Version(number, first.time, first.source, moment.changed, first.partial, first.thread_id, entries, counts)
        )
    return versions
