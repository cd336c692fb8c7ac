"""How much an entry of one version has in common with the entries of another."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from math import sqrt

from inspector.model import Entry, Kind
from inspector.model.weights import Weights
from inspector.text.claims import conclusion
from inspector.text.clauses import clause_spans
from inspector.text.tokens import tokens
from inspector.text.words import word_lines

POINTERS = (Kind.REFERENCE, Kind.KEYWORDS, Kind.SCOPE)  # lines that claim nothing; they only ever become their own kind
_ELSEWHERE = 0.8  # another section
_DESCRIPTION = 0.6  # the index and the profile describe the same work as the rules, so they resemble them
_SAME_OCCASION = 0.6  # the two share their trigger, and only kindred words in what they ask for
_ONE_WORD = 0.6
_HELD = 0.7  # what it counts that a longer entry holds all of a shorter one, or of one clause
_KINDRED = 0.6  # what two words of one family count, against the same word twice
_PART = 0.3  # the share of a clause that shows where it went
_COMMON = 40  # a word in more entries than this proposes no candidates


class Likeness:
    """Entries are named by position. Words weigh more the fewer entries of the two versions hold them."""

    def __init__(self, old: Sequence[Entry], new: Sequence[Entry]) -> None:
        self._old, self._new = old, new
        texts = {entry.text for entry in (*old, *new)}
        self._weights = Weights(map(tokens, texts))
        self._family_weights = Weights(_families(tokens(text)) for text in texts)
        self._holders: dict[str, list[int]] = {}
        for position, entry in enumerate(new):
            for token in tokens(entry.text):
                self._holders.setdefault(token, []).append(position)

    def scores(self, old: int) -> dict[int, float]:
        """From 0 to 1, for each new entry that shares a word with this old one."""
        entry = self._old[old]
        lists = sorted(filter(None, map(self._holders.get, sorted(tokens(entry.text)))), key=len)
        candidates = {at for holders in [each for each in lists if len(each) <= _COMMON] or lists[:1] for at in holders}
        scores = {at: self._score(entry, self._new[at]) for at in sorted(candidates)}
        return {at: score for at, score in scores.items() if score}

    def absorbs(self, old: int, new: int) -> bool:
        """Whether the new entry says most of what the old one said."""
        before, after = self._old[old], self._new[new]
        if before.kind in (*POINTERS, Kind.TOPIC) or after.kind is Kind.TOPIC or _group(before) != _group(after):
            return False
        mine, theirs = tokens(before.text), tokens(after.text)
        return len(mine & theirs) >= min(3, len(mine)) and self._weights.cover(mine, theirs) >= 0.4

    def fills_gap(self, old: int, new: int, sources: Iterable[int]) -> bool:
        """Whether the old entry explains some of the new one that its other sources do not."""
        return self._unexplained(self._old[old], self._new[new], [self._old[at] for at in sources]) >= 2

    def takes_rest(self, old: int, new: int, heirs: Iterable[int]) -> bool:
        """Whether the new entry holds a clause of the old one that its other heirs do not."""
        before, after = self._old[old], self._new[new]
        if _placing(before, after) < _ELSEWHERE or before.kind in POINTERS:
            return False
        others = [self._new[at] for at in heirs]
        known = frozenset().union(*(tokens(other.text) for other in others))
        held = (self._weights.cover(clause - known, tokens(after.text)) for clause in _clauses(before.text))
        return self._unexplained(after, before, others) >= 2 and max(held, default=0) >= _PART

    def _unexplained(self, part: Entry, whole: Entry, others: Iterable[Entry]) -> float:
        """How many words of `whole` stand in `part` and in none of the others. A kindred word counts for less."""
        rest = tokens(whole.text).difference(*(tokens(other.text) for other in others))
        mine = tokens(part.text)
        return len(rest & mine) + _KINDRED * len(_families(rest - mine) & _families(mine - tokens(whole.text)))

    def _score(self, old: Entry, new: Entry) -> float:
        placing = _placing(old, new)
        before, after = tokens(old.text), tokens(new.text)
        shared = before & after
        score = self._weights.similarity(before, after) if placing else 0.0
        if not score or old.kind in POINTERS:
            return score * placing
        kin = _families(before - shared) & _families(after - shared)
        size = sqrt(self._weights.total(before) * self._weights.total(after))
        score += min(_KINDRED * self._family_weights.total(kin) / size, score * _KINDRED)
        if not tokens(conclusion(old.text)) & after and not tokens(conclusion(new.text)) & before:
            score *= _SAME_OCCASION if kin else 0.0
        elif len(shared) == 1:
            score *= 0.8 if kin else _ONE_WORD
        elif len(shared) >= 3:
            parts = [before, after, *_clauses(old.text), *_clauses(new.text)]
            held = max(self._weights.cover(part, shared) for part in parts if len(part & shared) >= 3)
            score = max(score, (score + _HELD * held) / 2)
        return score * placing


def _families(words: frozenset[str]) -> frozenset[str]:
    return frozenset(family for word in words if (family := _family_of().get(word)))


@cache
def _family_of() -> dict[str, str]:
    return {token: line[0] for line in reversed(word_lines("kindred")) for word in line for token in tokens(word)}


def _clauses(text: str) -> list[frozenset[str]]:
    return [clause for start, end in clause_spans(text) if (clause := tokens(text[start:end]))]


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
