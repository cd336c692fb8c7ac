"""The lineage of a file: every wording that it has held, and which led to which. It is kept in the cache."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from inspector.history.linking import Pairing, link, link_returns, pair_unchanged, text_key
from inspector.history.timeline import Copy, Timeline
from inspector.ledger.versions import SavedVersion
from inspector.model import Action, Decision, Entry, Progress
from inspector.model.history import Change, Relation
from inspector.storage.cache import load_cached, save_cached
from inspector.text.tokens import tokens

if TYPE_CHECKING:
    from inspector.context import Context

_REWRITES = (Action.REWORD, Action.RESTRICT)
_FORMAT = 9  # raise it when the graph, or the way that links are found, changes


class Edit(NamedTuple):
    """`text` and `outcome` are `text_key`s. The outcome is None if the entry was removed, and empty if unknown."""

    time: datetime
    text: str
    outcome: str | None


def edits_of(decision: Decision) -> Iterator[Edit]:
    yield from (Edit(decision.time, text_key(text), None) for text in decision.detail.get("trimmed", ()))
    removes = decision.action not in _REWRITES
    for claim in decision.claims:
        before = text_key(claim.entry_text)
        if claim.new_text:
            after = text_key(claim.entry_text.replace(claim.text, claim.new_text, 1))
            yield Edit(decision.time, before, after)
            if decision.undone:
                yield Edit(decision.undone, after, before)
        else:
            yield Edit(decision.time, before, None if removes and text_key(claim.text) == before else "")
        yield from (Edit(decision.time, text_key(twin), None if removes else "") for twin in claim.twins)


@dataclass(slots=True)
class Node:
    """A wording that stood in the revisions `born` to `ended` - 1. `entry` is its last appearance."""

    key: int
    entry: Entry
    born: int
    change: Change = Change.ADDED
    ended: int | None = None
    dropped: bool = False
    ids: set[str] = field(default_factory=set)
    parents: list[Edge] = field(default_factory=list)
    children: list[Edge] = field(default_factory=list)

    def stands_in(self, revision: int) -> bool:
        return self.born <= revision and (self.ended is None or revision < self.ended)

    @property
    def main_parent(self) -> Edge | None:
        """The link that this wording came about by. Others may have been folded into it afterwards."""
        at_birth = [edge for edge in self.parents if edge.revision == self.born]
        return max(at_birth, key=lambda edge: (edge.relation is Relation.TOOK_OVER, edge.score), default=None)


@dataclass(frozen=True, slots=True)
class Edge:
    old: int
    new: int
    revision: int
    change: Change
    relation: Relation
    score: float
    by_user: bool = False


class Graph:
    """Grows by one revision at a time, so that a cached graph needs only the new ones."""

    def __init__(self) -> None:
        self.digests: list[str] = []
        self.nodes: list[Node] = []
        self.sizes: list[int] = []
        self.by_text: dict[str, list[int]] = {}
        self.edits: set[Edit] = set()
        self._spent: set[Edit] = set()
        self._standing: list[int] = []

    def extend(self, digest: str, time: datetime, copy: Copy) -> None:
        revision = len(self.digests)
        self.digests.append(digest)
        old = [self.nodes[key] for key in self._standing]
        old_entries = [node.entry for node in old]
        same = pair_unchanged(old_entries, copy.entries)
        edits = self._spend_edits(time, old_entries, set(same.values()))
        pairings = link(old_entries, copy.entries, same, edits, _behind_cut(old_entries, copy, same))
        new = [
            old[same[position]] if position in same else self._add_node(entry, revision)
            for position, entry in enumerate(copy.entries)
        ]
        for node, entry in zip(new, copy.entries, strict=True):
            if copy.cut is None or entry.section[:1] == node.entry.section[:1]:
                node.entry = entry  # after a cut, an entry's headings may be missing
            node.ids.add(entry.id)
        self._connect_returns([node for node in new if node.born == revision], {new[m.new].key for m in pairings})
        for pairing in pairings:
            self._connect(old[pairing.old], new[pairing.new], pairing, revision)
        staying, linked = set(same.values()), {pairing.old for pairing in pairings}
        unseen = []
        for position, node in enumerate(old):
            if position in staying:
                continue
            if position in linked or copy.cut is None:
                node.ended, node.dropped = revision, position not in linked
            else:
                unseen.append(node)
        cut = len(new) if copy.cut is None else copy.cut
        self._standing = [node.key for node in (*new[:cut], *unseen, *new[cut:])]
        self.sizes.append(len(self._standing))

    def find(self, text: str, revision: int | None = None, entry_id: str | None = None) -> Node | None:
        """The wording with this text, preferably the one with this id, standing in this revision or near it."""
        at = len(self.digests) - 1 if revision is None else revision
        found = [self.nodes[key] for key in self.by_text.get(text_key(text), ())]
        return max(
            found, key=lambda node: (node.stands_in(at), entry_id in node.ids, -abs(node.born - at)), default=None
        )

    def standing(self, revision: int) -> list[Node]:
        return [node for node in self.nodes if node.stands_in(revision)]

    def descendants(self, node: Node, until: int | None = None) -> list[Node]:
        """The node itself and all that it led to, up to a revision."""
        last = len(self.digests) if until is None else until
        return self._reach(node, lambda each: {edge.new for edge in each.children if edge.revision <= last})

    def ancestors(self, node: Node) -> list[Node]:
        """The node itself and all that it came from."""
        return self._reach(node, lambda each: {edge.old for edge in each.parents})

    def main_line(self, node: Node) -> list[Node]:
        """The wordings that led to `node`, one from each step, oldest first and ending with it."""
        line, is_part = [node], False
        while edge := line[-1].main_parent:
            if is_part:  # a part split off a merged entry leads back to the source that it resembles
                sources = [edge, *(other for other in line[-1].parents if other.revision == edge.revision)]
                edge = max(sources, key=lambda e: len(tokens(self.nodes[e.old].entry.text) & tokens(node.entry.text)))
            is_part = is_part or len(self.nodes[edge.old].children) > 1
            line.append(self.nodes[edge.old])
        return line[::-1]

    def tally(self) -> list[Counter[Change]]:
        """How many entries changed in each way, for each revision."""
        counts: list[Counter[Change]] = [Counter() for _ in self.digests]
        for node in self.nodes:
            counts[node.born][node.change] += 1
            if node.ended is not None and node.dropped:
                counts[node.ended][Change.DROPPED] += 1
            elif node.ended is not None and all(self.nodes[edge.new].born < node.ended for edge in node.children):
                counts[node.ended][Change.MERGED] += 1
        return counts

    def _reach(self, start: Node, neighbours: Callable[[Node], set[int]]) -> list[Node]:
        found, waiting = {start.key}, [start]
        while waiting:
            keys = neighbours(waiting.pop())
            waiting += [self.nodes[key] for key in keys - found]
            found |= keys
        return [self.nodes[key] for key in sorted(found)]

    def _spend_edits(self, time: datetime, old: Sequence[Entry], staying: set[int]) -> dict[str, str | None]:
        """A fix explains only the first time that its text leaves. If the text comes back, the rest is Codex's."""
        due = sorted((edit for edit in self.edits - self._spent if edit.time <= time), key=lambda edit: edit.time)
        leaving = {text_key(entry.text) for at, entry in enumerate(old) if at not in staying} if due else set()
        self._spent.update(edit for edit in due if edit.text in leaving)
        return {edit.text: edit.outcome for edit in due}

    def _add_node(self, entry: Entry, revision: int) -> Node:
        node = Node(len(self.nodes), entry, revision)
        self.nodes.append(node)
        self.by_text.setdefault(text_key(entry.text), []).append(node.key)
        return node

    def _connect(self, old: Node, new: Node, pairing: Pairing, revision: int) -> None:
        relation = Relation.CONTRIBUTED if new.change is Change.RETURNED else pairing.relation
        edge = Edge(old.key, new.key, revision, pairing.change, relation, pairing.score, pairing.by_user)
        old.children.append(edge)
        new.parents.append(edge)
        if new.born == revision and new.main_parent is edge:
            new.change = pairing.change

    def _connect_returns(self, fresh: Sequence[Node], linked: set[int]) -> None:
        lost = [node for node in self.nodes if node.dropped and not node.children]
        for pairing in link_returns(_entries(lost), _entries(fresh), [node.key in linked for node in fresh]):
            self._connect(lost[pairing.old], fresh[pairing.new], pairing, fresh[pairing.new].born)


def _entries(nodes: Iterable[Node]) -> list[Entry]:
    return [node.entry for node in nodes]


def _behind_cut(old: Sequence[Entry], copy: Copy, same: Mapping[int, int]) -> set[int]:
    """The old entries that the gap may hide: those between the last one seen before it and the first after it,
    unless their whole section ended before the gap."""
    if copy.cut is None:
        return set()
    before = [same[position] for position in sorted(same) if position < copy.cut]
    after = [same[position] for position in sorted(same) if position >= copy.cut]
    sections = [entry.section[:1] for entry in copy.entries[: copy.cut]]
    whole = set(sections) - set(sections[-1:])
    between = range(before[-1] + 1 if before else 0, after[0] if after else len(old))
    return {position for position in between if old[position].section[:1] not in whole}


class Graphs:
    """The graph of each file, kept in the cache and brought up to date with the saved versions."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.folder = context.cache / "lineage"
        self.timeline = Timeline.up_to_now(context)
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
        stamp = _FORMAT, self.timeline.saved.purges()
        graph: Graph = load_cached(path, stamp) or Graph()
        if not _can_grow(graph, revisions, edits):
            graph = Graph()
        graph.edits = edits
        done = len(graph.digests)
        for position, seen in enumerate(revisions[done:], done):
            try:
                if progress:
                    progress("Linking versions", position, len(revisions))
            except BaseException:
                save_cached(path, graph, stamp)  # so that a cancelled run resumes here
                raise
            graph.extend(seen.digest, seen.time, self.timeline.copy(seen))
        if done < len(revisions):
            save_cached(path, graph, stamp)
        return graph


def _can_grow(graph: Graph, revisions: list[SavedVersion], edits: set[Edit]) -> bool:
    """Not if back-fill put a revision into its past, or if a fix explains a change that it has already linked."""
    past = revisions[: len(graph.digests)]
    if graph.digests != [seen.digest for seen in past]:
        return False
    return not past or all(edit.time > past[-1].time for edit in edits ^ graph.edits)
