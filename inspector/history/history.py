"""How the store got to be as it is."""

from __future__ import annotations

import shutil
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import groupby
from typing import TYPE_CHECKING

from inspector.codex.git_history import GitUnreadable, repository_of
from inspector.history.timeline import FILES, Timeline, from_rollout, normalised
from inspector.ledger.versions import SavedVersion, Versions, digest_of
from inspector.model import HANDBOOK_FILE, SUMMARY_FILE, InspectorError, Problem, Progress
from inspector.model.conversation import MemoryBlock
from inspector.model.history import Change, Diff, Difference, Lineage, Version, VersionSource, Wording
from inspector.storage.files import decode

if TYPE_CHECKING:
    from inspector.context import Context
    from inspector.history.graph import Graphs


class History:
    """The versions of the summary and of MEMORY.md.

    Every audit loads this module, so what links and compares entries is imported on use.
    """

    def __init__(self, context: Context) -> None:
        self._context = context

    def record(self) -> bool:
        """Save a version if the store has changed, and say whether it had. This is cheap, and never back-fills."""
        return Timeline(self._context).record()

    def backfill(self, progress: Progress | None = None) -> list[Problem]:
        """Recover older versions from git and from rollouts, which it indexes. Returns what could not be read.

        A cancelled run keeps what it found, and the next goes on from there.
        """
        context = self._context
        problems = _from_git(context, progress)
        try:
            context.conversations.index(progress)
        finally:
            save_injected(context, injected(context))  # a cancelled run keeps the months that it did reach
        graphs = self._graphs()
        for file in FILES:
            graphs.of(file, progress)
        return [*problems, *context.conversations.problems]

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

    def wordings(self) -> list[Wording]:
        """The latest wording of every entry: today's in file order, then the dropped ones, the last to go first."""
        from inspector.history.lineage import latest_wordings

        return latest_wordings(self._graphs())

    def earlier(self) -> dict[str, list[Wording]]:
        """For each of the summary's entries that took over from another: its wordings, oldest first, itself last.

        The line starts at the user's own last rewording, if there is one. Only saved versions are read.
        """
        if len(Timeline.up_to_now(self._context).revisions(SUMMARY_FILE)) < 2:
            return {}
        from inspector.history.lineage import earlier_wordings

        return earlier_wordings(self._graphs())

    def unseen(self) -> dict[str, Change]:
        """The entries that Codex added or changed since `mark_seen`, by id. Nothing is new before the first look."""
        timeline = Timeline.up_to_now(self._context)
        looked = timeline.saved.last_look()
        if looked is None or all(seen.time <= looked for seen in filter(None, map(timeline.saved.latest, FILES))):
            return {}
        from inspector.history.lineage import changed_since

        return changed_since(self._graphs(), looked)

    def mark_seen(self) -> None:
        """The user has looked at the store as it is now."""
        timeline = Timeline.up_to_now(self._context)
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

    def _graphs(self) -> Graphs:
        from inspector.history.graph import Graphs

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


def injected(context: Context) -> list[MemoryBlock]:
    """This store's summary as it was sent, in the threads read so far, oldest first."""
    home = context.home
    return [block for block in context.conversations.memory_blocks() if (block.layout or home.active) == home.layout]


def save_injected(context: Context, blocks: list[MemoryBlock]) -> None:
    """Of each run of threads that got the same text, the first is enough."""
    saved = Timeline(context).saved
    sightings = saved.sightings(SUMMARY_FILE)
    known = {(seen.time, seen.thread_id) for seen in sightings}
    ours = sorted(seen.time for seen in sightings if seen.source is not VersionSource.ROLLOUT)
    copies = []
    # A version from elsewhere ends a run, or a text that came back after it would be missed.
    for _, run in groupby(blocks, key=lambda block: (block.text, bisect_right(ours, block.time))):
        block = next(run)
        if (block.time, block.thread_id) not in known and block.text:
            text, partial = from_rollout(block.text)
            seen = SavedVersion(
                SUMMARY_FILE, block.time, VersionSource.ROLLOUT, digest_of(text), partial, block.thread_id
            )
            copies.append((seen, text))
    if copies:
        saved.add(copies)


def _from_git(context: Context, progress: Progress | None) -> list[Problem]:
    """Save the versions that the store's own repository holds."""
    saved = Timeline(context).saved
    known = {seen.time for file in FILES for seen in saved.sightings(file) if seen.source is VersionSource.GIT}
    try:
        with repository_of(context.home.store_path()) as repository:
            commits = repository.commits(FILES) if repository else []
            for position, (commit, time) in enumerate(commits):
                if repository and time not in known:
                    if progress:
                        progress("Reading the store's git history", position, len(commits))
                    texts = {file: normalised(decode(repository.read(commit, file) or b"")) for file in FILES}
                    saved.add(_worth_saving(saved, texts, time))
    except GitUnreadable as error:
        return [Problem(".git", f"The store's git history cannot be read: {error}.")]
    return []


def _worth_saving(saved: Versions, texts: dict[str, str], time: datetime) -> Iterator[tuple[SavedVersion, str]]:
    """A missing file counts only once git has held it: the repository may simply not track it."""
    for file, text in texts.items():
        if text or any(seen.source is VersionSource.GIT and seen.time < time for seen in saved.sightings(file)):
            yield SavedVersion(file, time, VersionSource.GIT, digest_of(text)), text
