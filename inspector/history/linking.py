"""Links the entries of one version of a file to those of the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from inspector.history.likeness import Likeness
from inspector.model import Entry, Kind
from inspector.model.history import Change, Relation
from inspector.model.memory import POINTERS
from inspector.model.weights import Weights
from inspector.text.meaning import CLOSE, compare
from inspector.text.scope import breadth_change
from inspector.text.tokens import TAG, tokens

_SURE = 0.3  # a best candidate with this score is linked on its own
_LIKELY = 0.2  # between the two, it must also stand out, or stand in the old entry's place
_IN_PLACE = 0.1
_CLEAR = 1.2  # times the next candidate's score
_MARGIN = 1.5  # times the best fresh entry's score, for an unchanged entry to be preferred
_STRICT = 0.55  # for a link that would be a coincidence: across a cut, a gap in time, or into an unchanged entry
_RETURNS_SEARCHED = 300  # the latest dropped wordings that may come back in other words


@dataclass(frozen=True, slots=True)
class Pairing:
    """`old` and `new` are positions in the two versions."""

    old: int
    new: int
    change: Change
    relation: Relation
    score: float
    by_user: bool = False


def text_key(text: str) -> str:
    """Equal for texts that differ only in spacing or tags: Codex renumbers tasks all the time."""
    return " ".join((TAG.sub("", text) if "[" in text else text).split())


def pair_unchanged(old: Sequence[Entry], new: Sequence[Entry]) -> dict[int, int]:
    """New position to old position, for entries that at most moved. A repeated text pairs within its section first."""
    same: dict[int, int] = {}
    old_keys, new_keys = ([text_key(entry.text) for entry in side] for side in (old, new))
    for depth in (None, 1, 0):
        taken = set(same.values())
        waiting: dict[tuple[str, ...], list[int]] = {}
        for position in reversed(range(len(old))):
            if position not in taken:
                waiting.setdefault((old_keys[position], *old[position].section[:depth]), []).append(position)
        for position, entry in enumerate(new):
            if position not in same and (twins := waiting.get((new_keys[position], *entry.section[:depth]))):
                same[position] = twins.pop()
    return same


def link(
    old: Sequence[Entry],
    new: Sequence[Entry],
    same: Mapping[int, int],
    edits: Mapping[str, str | None],
    hidden: Container[int] = (),
) -> list[Pairing]:
    """Successors for the old entries that are not in `same`.

    `edits` holds the outcome of each `Edit` by its text. `hidden` entries may merely be out of sight.
    """
    staying = set(same.values())
    left = [position for position in range(len(old)) if position not in staying]
    if not left:
        return []
    fresh = {text_key(entry.text): position for position, entry in enumerate(new) if position not in same}
    told: dict[tuple[int, int], float] = {}
    for position in list(left):
        outcome = edits.get(text_key(old[position].text), "")
        if outcome is None or (outcome and outcome in fresh):
            left.remove(position)
            if outcome is not None:
                told[position, fresh[outcome]] = 1.0
    likeness = Likeness(old, new)
    scores = {position: likeness.scores(position) for position in left}
    for position, row in scores.items():
        if max(row.values(), default=0) < _LIKELY:
            row.update((at, _SURE) for at in row if _share_a_clause(old[position], new[at]))
    pairs = _successors(scores, same, hidden, likeness)
    pairs |= _other_parts(pairs, scores, same, likeness)
    return _describe(pairs | told, edits, old, new, same)


def link_returns(lost: Sequence[Entry], fresh: Sequence[Entry], has_parent: Sequence[bool]) -> list[Pairing]:
    """The fresh entries that bring back a dropped one: in its very words or, lacking any other source, nearly so."""
    by_text = {text_key(entry.text): position for position, entry in enumerate(lost)}
    pairs = {}
    for position, entry in enumerate(fresh):
        if (found := by_text.pop(text_key(entry.text), None)) is not None:
            pairs[found, position] = 1.0
    returned = {new for _, new in pairs}
    orphans = {at for at in range(len(fresh)) if not has_parent[at] and at not in returned}
    if orphans and by_text:
        likeness = Likeness(lost, fresh)
        candidates = [
            (score, old, new)
            for old in sorted(by_text.values())[-_RETURNS_SEARCHED:]
            for new, score in likeness.scores(old).items()
            if score >= _STRICT
        ]
        taken = set()
        for score, old, new in sorted(candidates, reverse=True):
            if new in orphans and old not in taken:
                pairs[old, new] = score
                orphans.remove(new)
                taken.add(old)
    return [Pairing(old, new, Change.RETURNED, Relation.TOOK_OVER, score) for (old, new), score in pairs.items()]


def closest(text: str, candidates: Sequence[Entry]) -> list[Entry]:
    """The one candidate that is plainly the same entry in other words, if there is one."""
    weights = Weights(tokens(entry.text) for entry in candidates)
    scored = [(weights.similarity(tokens(text), tokens(entry.text)), entry) for entry in candidates]
    return [entry for score, entry in sorted(scored, key=lambda pair: -pair[0])[:1] if score >= _STRICT]


def _share_a_clause(old: Entry, new: Entry) -> bool:
    """A long quotation, or a second rule joined on, can drown the words of a rule that was carried over whole."""
    if not (old.kind is new.kind is Kind.PREFERENCE):
        return False
    both_ways = compare(old.text, new.text), compare(new.text, old.text)
    return any(found.holds_part and found.confidence >= CLOSE for found in both_ways)


def _successors(
    scores: Mapping[int, Mapping[int, float]], same: Mapping[int, int], hidden: Container[int], likeness: Likeness
) -> dict[tuple[int, int], float]:
    """At most one successor for each old entry. The sure links are made first, and give the others their places."""
    pairs: dict[tuple[int, int], float] = {}
    doubtful = {}
    for old, row in scores.items():
        ranked = sorted(((score, new) for new, score in row.items() if new not in same), reverse=True)
        score, new = ranked[0] if ranked else (0.0, -1)
        home = max((at for at in row if at in same), key=row.__getitem__, default=None)
        if old in hidden:
            if score >= _STRICT:
                pairs[old, new] = score
        elif home is not None and row[home] >= max(_SURE, score * _MARGIN) and likeness.absorbs(old, home):
            pairs[old, home] = row[home]
        elif score >= _SURE:
            pairs[old, new] = score
        elif ranked:
            doubtful[old] = ranked
    places = {old: new for new, old in same.items()} | dict(pairs.keys())
    taken = set(places.values())
    for old, ranked in sorted(doubtful.items(), key=lambda item: item[1][0], reverse=True):
        score, new = ranked[0]
        runner_up = next((other for other, at in ranked[1:] if at not in taken), 0.0)
        stands_out = score >= _LIKELY and (score >= _CLEAR * runner_up or likeness.takes_rest(old, ranked[1][1], [new]))
        in_place = score >= _IN_PLACE and places.get(old - 1) == new - 1 and places.get(old + 1) == new + 1
        if (stands_out or in_place) and (new not in taken or likeness.fills_gap(old, new, _sources(pairs, new))):
            pairs[old, new], places[old] = score, new
            taken.add(new)
    return pairs


def _other_parts(
    pairs: Mapping[tuple[int, int], float],
    scores: Mapping[int, Mapping[int, float]],
    same: Container[int],
    likeness: Likeness,
) -> dict[tuple[int, int], float]:
    """Where the clauses went that an entry's successor does not hold."""
    parts = {}
    for old, first in pairs:
        heirs = [first]
        for new, score in sorted(scores[old].items(), key=lambda item: -item[1])[:5]:
            if score >= _IN_PLACE and new not in same and new != first and likeness.takes_rest(old, new, heirs):
                parts[old, new] = score
                heirs.append(new)
    return parts


def _sources(pairs: Mapping[tuple[int, int], float], new: int) -> list[int]:
    return [old for old, target in pairs if target == new]


def _describe(
    pairs: Mapping[tuple[int, int], float],
    edits: Container[str],
    old: Sequence[Entry],
    new: Sequence[Entry],
    same: Container[int],
) -> list[Pairing]:
    """A link is a take-over if it is the strongest of both its ends."""
    heirs, sources = Counter(pair[0] for pair in pairs), Counter(pair[1] for pair in pairs)
    handed_over, taken_over, pairings = set(), set(), []
    for (before, after), score in sorted(pairs.items(), key=lambda item: -item[1]):
        is_main = after not in same and before not in handed_over and after not in taken_over
        if is_main:
            handed_over.add(before)
            taken_over.add(after)
        if sources[after] > 1 or after in same:
            change = Change.MERGED
        elif heirs[before] > 1:
            change = Change.SPLIT
        elif old[before].kind in (*POINTERS, Kind.TOPIC, Kind.PROFILE):
            change = Change.REWORDED
        else:
            breadth = breadth_change(old[before].text, new[after].text)
            change = Change.WIDENED if breadth > 0 else Change.NARROWED if breadth < 0 else Change.REWORDED
        relation = Relation.TOOK_OVER if is_main else Relation.CONTRIBUTED
        by_user = text_key(old[before].text) in edits
        pairings.append(Pairing(before, after, change, relation, round(min(score, 1.0), 3), by_user))
    return pairings
