"""Where the wordings of a lineage stand in its drawing: one row each, in lanes that never overlap."""

from __future__ import annotations

from collections.abc import Sequence

from inspector.model.history import Lineage, Link, Relation, Wording

_MOST_WORDINGS = 40


def rows_of(lineage: Lineage) -> list[Wording]:
    """Oldest first, but never above a wording that led to it. Of a long lineage, those nearest to its subject."""
    wordings = sorted(lineage.wordings, key=lambda each: abs(each.key - lineage.subject.key))[:_MOST_WORDINGS]
    waiting = sorted(wordings, key=lambda each: each.key)
    rows = []
    while waiting:
        keys = {each.key for each in waiting}
        blocked = {link.new for link in lineage.links if link.old in keys}
        rows.append(next((each for each in waiting if each.key not in blocked), waiting[0]))
        waiting.remove(rows[-1])
    return rows


def lanes_of(rows: Sequence[Wording], links: Sequence[Link]) -> dict[int, int]:
    """A wording shares the lane of the one it took over from. A lane stays taken as far as any of its links reach."""
    position = {each.key: row for row, each in enumerate(rows)}
    heirs = {link.old: link.new for link in links if link.relation is Relation.TOOK_OVER}
    lanes: dict[int, int] = {}
    taken: list[list[range]] = []
    for start in rows:
        chain: list[int] = []
        key: int | None = start.key
        while key is not None and key not in lanes and key not in chain:
            chain.append(key)
            key = heirs.get(key)
        if chain:
            ends = [end for link in links if link.old in chain or link.new in chain for end in (link.old, link.new)]
            reach = [position[each] for each in (*chain, *ends)]
            span = range(min(reach), max(reach) + 1)
            free = (lane for lane, spans in enumerate(taken) if not any(set(span) & set(other) for other in spans))
            lane = next(free, len(taken))
            if lane == len(taken):
                taken.append([])
            taken[lane].append(span)
            lanes.update(dict.fromkeys(chain, lane))
    return lanes
