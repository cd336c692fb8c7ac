"""Links the entries of one version of a file to those of the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from math import sqrt

from inspector.model import Entry, Kind
from inspector.model.history import Change, Relation
from inspector.model.memory import POINTERS
from inspector.model.weights import Weights
from inspector.text.clauses import plain
from inspector.text.meaning import CLOSE, compare, read, terms
from inspector.text.meaning.vocabulary import families
from inspector.text.scope import breadth_change
from inspector.text.tokens import TAG, word_tokens, words

_SURE = 0.3  # a best candidate with this score is linked on its own
_LIKELY = 0.2  # between the two, it must also stand out, or stand in the old entry's place
_IN_PLACE = 0.1
_CLEAR = 1.2  # times the next candidate's score
_MARGIN = 1.5  # times the best fresh entry's score, for an unchanged entry to be preferred
_STRICT = 0.55  # for a link that would be a coincidence: across a cut, a gap in time, or into an unchanged entry
_RETURNS_SEARCHED = 300  # the latest dropped wordings that may come back in other words
# Factors on a score.
_ELSEWHERE = 0.8  # another section or task group
_DESCRIPTION = 0.6  # the index and the profile describe the same work as the rules, so they resemble them
_SAME_OCCASION = 0.6  # the two share their trigger, and only kindred words in what they ask for
_ONE_WORD, _ONE_WORD_AND_KIN = 0.6, 0.8
_KINDRED = 0.6  # what two words of one family count, against the same word twice

_OPENING, _SAME_OPENING = 3, 0.15  # a rewrite often keeps this many first words, which adds this much to its score

_PART = 0.3  # the share of a clause that shows where it went
_ABSORBED = 0.3  # the share of an entry that another must hold to have taken it in
_COMMON = 40  # a word in more entries than this proposes no candidates
_CANDIDATES = 12  # those that share the most words are scored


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
    likeness = _Likeness(old, new)
    scores = {position: likeness.of(position) for position in left}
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
        likeness = _Likeness(lost, fresh)
        candidates = [
            (score, old, new)
            for old in sorted(by_text.values())[-_RETURNS_SEARCHED:]
            for new, score in likeness.of(old).items()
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
    weights = Weights(map(_terms, candidates))
    scored = [(weights.similarity(terms(text), _terms(entry)), entry) for entry in candidates]
    return [entry for score, entry in sorted(scored, key=lambda pair: -pair[0])[:1] if score >= _STRICT]


def _share_a_clause(old: Entry, new: Entry) -> bool:
    """A long quotation, or a second rule joined on, can drown the words of a rule that was carried over whole."""
    if not (old.kind is new.kind is Kind.PREFERENCE):
        return False
    both_ways = compare(old.text, new.text), compare(new.text, old.text)
    return any(found.holds_part and found.confidence >= CLOSE for found in both_ways)


def _successors(
    scores: Mapping[int, Mapping[int, float]], same: Mapping[int, int], hidden: Container[int], likeness: _Likeness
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
    likeness: _Likeness,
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


class _Likeness:
    """What the entries of two versions, named by position, have in common.

    Terms weigh more the fewer entries of the two versions hold them.
    """

    def __init__(self, old: Sequence[Entry], new: Sequence[Entry]) -> None:
        self._old, self._new = old, new
        texts = [terms(text) for text in {entry.text for entry in (*old, *new)}]
        self._weights, self._family_weights = Weights(texts), Weights(map(families, texts))
        self._holders: dict[str, list[int]] = {}
        for position, entry in enumerate(new):
            for token in _terms(entry):
                self._holders.setdefault(token, []).append(position)

    def of(self, old: int) -> dict[int, float]:
        """From 0 to about 1, for the new entries that share words with this old one."""
        entry = self._old[old]
        lists = sorted(filter(None, map(self._holders.get, sorted(_terms(entry)))), key=len)
        shared = Counter(chain.from_iterable([each for each in lists if len(each) <= _COMMON] or lists[:1]))
        scores = {at: self._score(entry, self._new[at]) for at, _ in shared.most_common(_CANDIDATES)}
        return {at: score for at, score in scores.items() if score}

    def absorbs(self, old: int, new: int) -> bool:
        """Whether the new entry says much of what the old one said."""
        before, after = self._old[old], self._new[new]
        if before.kind in (*POINTERS, Kind.TOPIC) or after.kind is Kind.TOPIC or _group(before) != _group(after):
            return False
        mine, theirs = _terms(before), _terms(after)
        return len(mine & theirs) >= min(3, len(mine)) and self._weights.cover(mine, theirs) >= _ABSORBED

    def fills_gap(self, old: int, new: int, sources: Iterable[int]) -> bool:
        """Whether the old entry explains some of the new one that its other sources do not."""
        return self._adds_to(self._old[old], self._new[new], _terms(*(self._old[at] for at in sources)))

    def takes_rest(self, old: int, new: int, heirs: Iterable[int]) -> bool:
        """Whether the new entry holds a clause of the old one that its other heirs do not."""
        before, after = self._old[old], self._new[new]
        known = _terms(*(self._new[at] for at in heirs))
        if _placing(before, after) < _ELSEWHERE or before.kind in POINTERS or not self._adds_to(after, before, known):
            return False
        clauses = (clause.terms for clause in read(before.text).clauses)
        return any(self._weights.cover(clause - known, _terms(after)) >= _PART for clause in clauses)

    def _adds_to(self, part: Entry, whole: Entry, known: frozenset[str]) -> bool:
        """Whether `part` holds two words of `whole` that are not yet `known`. A kindred word counts for less."""
        mine, rest = _terms(part), _terms(whole) - known
        return len(rest & mine) + _KINDRED * len(families(rest - mine) & families(mine - _terms(whole))) >= 2

    def _score(self, old: Entry, new: Entry) -> float:
        before, after, placing = terms(old.text), terms(new.text), _placing(old, new)
        shared, score = before & after, self._weights.similarity(before, after)
        if not placing or old.kind in POINTERS:
            return score * placing
        kin = families(before - shared) & families(after - shared)
        size = sqrt(self._weights.total(before) * self._weights.total(after))
        score += _KINDRED * min(self._family_weights.total(kin) / size, score)
        if not shared & (terms(read(old.text).conclusion) | terms(read(new.text).conclusion)):
            score *= _SAME_OCCASION if kin else 0.0
        elif len(shared) == 1:
            # "Run pytest before a commit" is not "write commit messages in English", even if it stands in its place.
            is_subject = shared in (before, after) or shared <= _names(old) | _names(new)
            score *= _ONE_WORD_AND_KIN if kin else _ONE_WORD if is_subject else 0.0
        elif len(shared) >= 3:
            # Codex swaps the words that it quotes freely, and in a script without spaces they make very many terms.
            mine, theirs = terms(plain(old.text)), terms(plain(new.text))
            if len(mine & theirs) >= 3:
                score = max(score, self._weights.similarity(mine, theirs))
            if _opening(old) == _opening(new):
                score += _SAME_OPENING
        return score * placing


def _terms(*entries: Entry) -> frozenset[str]:
    return frozenset().union(*(terms(entry.text) for entry in entries))


def _names(entry: Entry) -> frozenset[str]:
    return terms(" ".join([*read(entry.text).own_names, *read(entry.text).choices]))


def _opening(entry: Entry) -> list[str]:
    return list(islice(filter(word_tokens, words(entry.text[:200])), _OPENING))


def _group(entry: Entry) -> tuple[str, ...]:
    """The heading of its task group, in MEMORY.md."""
    return () if entry.group is None else entry.section[:1]


def _placing(old: Entry, new: Entry) -> float:
    """What a score is worth, given where the two entries stand."""
    factor = 1.0 if _group(old) == _group(new) else _ELSEWHERE
    if old.kind is new.kind:
        return factor
    if old.kind in POINTERS or new.kind in POINTERS:
        return 0.0
    return factor * (_DESCRIPTION if {old.kind, new.kind} & {Kind.TOPIC, Kind.PROFILE} else _ELSEWHERE)
