"""The lineage of one file: every wording that it has held, and which led to which."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from inspector.history.copies import Copy
from inspector.history.edits import Edit
from inspector.history.linking import Match, link, link_returns, pair_unchanged, text_key
from inspector.model import Entry
from inspector.model.history import Change, Relation
from inspector.text.tokens import tokens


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
        matches = link(old_entries, copy.entries, same, edits, _behind_cut(old_entries, copy, same))
        new = [
            old[same[position]] if position in same else self._add_node(entry, revision)
            for position, entry in enumerate(copy.entries)
        ]
        for node, entry in zip(new, copy.entries, strict=True):
            if copy.cut is None or entry.section[:1] == node.entry.section[:1]:
                node.entry = entry  # after a cut, an entry's headings may be missing
            node.ids.add(entry.id)
        self._connect_returns([node for node in new if node.born == revision], {new[m.new].key for m in matches})
        for match in matches:
            self._connect(old[match.old], new[match.new], match, revision)
        staying, linked = set(same.values()), {match.old for match in matches}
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

    def _connect(self, old: Node, new: Node, match: Match, revision: int) -> None:
        relation = Relation.CONTRIBUTED if new.change is Change.RETURNED else match.relation
        edge = Edge(old.key, new.key, revision, match.change, relation, match.score, match.by_user)
        old.children.append(edge)
        new.parents.append(edge)
        if new.born == revision and new.main_parent is edge:
            new.change = match.change

    def _connect_returns(self, fresh: Sequence[Node], linked: set[int]) -> None:
        lost = [node for node in self.nodes if node.dropped and not node.children]
        for match in link_returns(_entries(lost), _entries(fresh), [node.key in linked for node in fresh]):
            self._connect(lost[match.old], fresh[match.new], match, fresh[match.new].born)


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
