"""What changed between two versions of a file, entry by entry and word by word."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from inspector.history.graph import Graph, Node
from inspector.model import Span
from inspector.model.history import Change, Difference, Passage
from inspector.text.word_diff import word_diff


def compare(graph: Graph, first: int, last: int) -> tuple[list[Difference], int]:
    """The differences between two revisions along the lineage, and the number of entries that did not change."""
    before, after = graph.standing(first), graph.standing(last)
    texts = {node.entry.text for node in before} & {node.entry.text for node in after}
    left = [node for node in before if not node.stands_in(last) and node.entry.text not in texts]
    came = [node for node in after if not node.stands_in(first) and node.entry.text not in texts]
    heirs = {node.key: [heir for heir in graph.descendants(node, last) if heir.stands_in(last)] for node in left}
    groups = [*_families(left, heirs)]
    explained = {node.key for _, new in groups for node in new}
    groups += [([], [node]) for node in came if node.key not in explained]
    groups.sort(key=lambda group: (group[1] or group[0])[0].entry.line)
    differences = [_difference(graph, old, new, first) for old, new in groups]
    return differences, len(after) - len(came)


def _families(left: list[Node], heirs: dict[int, list[Node]]) -> Iterator[tuple[list[Node], list[Node]]]:
    """The old entries that share an heir, together with all their heirs."""
    sources: dict[int, list[Node]] = {}
    for node in left:
        for heir in heirs[node.key]:
            sources.setdefault(heir.key, []).append(node)
    done: set[int] = set()
    for start in left:
        old, new, waiting = [], {}, [start]
        while waiting:
            node = waiting.pop()
            if node.key not in done:
                done.add(node.key)
                old.append(node)
                new.update({heir.key: heir for heir in heirs[node.key]})
                waiting += [source for heir in heirs[node.key] for source in sources[heir.key]]
        if old:
            yield sorted(old, key=lambda node: node.key), [new[key] for key in sorted(new)]


def _difference(graph: Graph, old: Sequence[Node], new: Sequence[Node], first: int) -> Difference:
    removed, inserted = word_diff(*("\n".join(node.entry.text for node in side) for side in (old, new)))
    entry = (new or old)[0].entry
    section = " › ".join(entry.section)
    return Difference(entry.file, section, _change(graph, old, new, first), _cut(old, removed), _cut(new, inserted))


def _change(graph: Graph, old: Sequence[Node], new: Sequence[Node], first: int) -> Change:
    if not new:
        return Change.DROPPED
    steps = {node.change for node in graph.main_line(new[0]) if node.born > first}
    if not old:
        return Change.RETURNED if Change.RETURNED in steps and Change.ADDED not in steps else Change.ADDED
    if len(old) > 1 or not steps:
        return Change.MERGED
    if len(new) > 1:
        return Change.SPLIT
    scope = steps & {Change.WIDENED, Change.NARROWED}
    return scope.pop() if len(scope) == 1 else Change.REWORDED


def _cut(nodes: Sequence[Node], spans: Sequence[Span]) -> tuple[Passage, ...]:
    """Share out spans of the joined texts among the texts."""
    passages, offset = [], 0
    for node in nodes:
        size = len(node.entry.text)
        own = [(max(start - offset, 0), min(end - offset, size)) for start, end in spans]
        passages.append(Passage(node.entry.id, node.entry.text, tuple(span for span in own if span[0] < span[1])))
        offset += size + 1
    return tuple(passages)
