"""How much an entry of one version has in common with the entries of another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, islice
from math import sqrt

from inspector.model import Entry, Kind
from inspector.model.memory import POINTERS
from inspector.model.weights import Weights
from inspector.text.clauses import clause_spans, plain
from inspector.text.meaning import read
from inspector.text.meaning.vocabulary import families
from inspector.text.tokens import tokens, word_tokens, words

# Factors on a score.
_ELSEWHERE = 0.8  # another section or task group
_DESCRIPTION = 0.6  # the index and the profile describe the same work as the rules, so they resemble them
_SAME_OCCASION = 0.6  # the two share their trigger, and only kindred words in what they ask for
_ONE_WORD, _ONE_WORD_AND_KIN = 0.6, 0.8
_HELD = 0.7  # what it counts that a longer entry holds all of a shorter one, or of one clause
_KINDRED = 0.6  # what two words of one family count, against the same word twice

_OPENING, _SAME_OPENING = 3, 0.15  # a rewrite often keeps this many first words, which adds this much to its score

_PART = 0.3  # the share of a clause that shows where it went
_ABSORBED = 0.3  # the share of an entry that another must hold to have taken it in
_COMMON = 40  # a word in more entries than this proposes no candidates
_CANDIDATES = 12  # those that share the most words are scored


class _Text:
    """The tokens of one text, in the parts that are compared."""

    def __init__(self, text: str) -> None:
        self._text, self.words = text, tokens(text)

    @cached_property
    def asks(self) -> frozenset[str]:
        return tokens(read(self._text).conclusion)

    @cached_property
    def own_voice(self) -> frozenset[str]:
        """Codex swaps the words that it quotes freely, and in a script without spaces they make very many tokens."""
        return tokens(plain(self._text))

    @cached_property
    def opening(self) -> tuple[str, ...]:
        return tuple(islice(filter(word_tokens, words(self._text[:200])), _OPENING))

    @cached_property
    def named(self) -> frozenset[str]:
        return tokens(" ".join([*read(self._text).own_names, *read(self._text).choices]))

    @cached_property
    def clauses(self) -> list[frozenset[str]]:
        return [clause for start, end in clause_spans(self._text) if (clause := tokens(self._text[start:end]))]


class Likeness:
    """Entries are named by position. Words weigh more the fewer entries of the two versions hold them."""

    def __init__(self, old: Sequence[Entry], new: Sequence[Entry]) -> None:
        self._old, self._new = old, new
        self._texts = {text: _Text(text) for text in {entry.text for entry in (*old, *new)}}
        self._weights = Weights(text.words for text in self._texts.values())
        self._family_weights = Weights(families(text.words) for text in self._texts.values())
        self._holders: dict[str, list[int]] = {}
        for position, entry in enumerate(new):
            for token in self._words(entry):
                self._holders.setdefault(token, []).append(position)

    def scores(self, old: int) -> dict[int, float]:
        """From 0 to about 1, for the new entries that share words with this old one."""
        entry = self._old[old]
        lists = sorted(filter(None, map(self._holders.get, sorted(self._words(entry)))), key=len)
        shared = Counter(chain.from_iterable([each for each in lists if len(each) <= _COMMON] or lists[:1]))
        scores = {at: self._score(entry, self._new[at]) for at, _ in shared.most_common(_CANDIDATES)}
        return {at: score for at, score in scores.items() if score}

    def absorbs(self, old: int, new: int) -> bool:
        """Whether the new entry says much of what the old one said."""
        before, after = self._old[old], self._new[new]
        if before.kind in (*POINTERS, Kind.TOPIC) or after.kind is Kind.TOPIC or _group(before) != _group(after):
            return False
        mine, theirs = self._words(before), self._words(after)
        return len(mine & theirs) >= min(3, len(mine)) and self._weights.cover(mine, theirs) >= _ABSORBED

    def fills_gap(self, old: int, new: int, sources: Iterable[int]) -> bool:
        """Whether the old entry explains some of the new one that its other sources do not."""
        return self._adds_to(self._old[old], self._new[new], self._words(*(self._old[at] for at in sources)))

    def takes_rest(self, old: int, new: int, heirs: Iterable[int]) -> bool:
        """Whether the new entry holds a clause of the old one that its other heirs do not."""
        before, after = self._old[old], self._new[new]
        known = self._words(*(self._new[at] for at in heirs))
        if _placing(before, after) < _ELSEWHERE or before.kind in POINTERS or not self._adds_to(after, before, known):
            return False
        clauses = self._texts[before.text].clauses
        return any(self._weights.cover(clause - known, self._words(after)) >= _PART for clause in clauses)

    def _words(self, *entries: Entry) -> frozenset[str]:
        return frozenset().union(*(self._texts[entry.text].words for entry in entries))

    def _adds_to(self, part: Entry, whole: Entry, known: frozenset[str]) -> bool:
        """Whether `part` holds two words of `whole` that are not yet `known`. A kindred word counts for less."""
        mine, rest = self._words(part), self._words(whole) - known
        return len(rest & mine) + _KINDRED * len(families(rest - mine) & families(mine - self._words(whole))) >= 2

    def _score(self, old: Entry, new: Entry) -> float:
        before, after, placing = self._texts[old.text], self._texts[new.text], _placing(old, new)
        shared = before.words & after.words
        size = sqrt(self._weights.total(before.words) * self._weights.total(after.words))
        score = self._weights.total(shared) / size
        if not placing or old.kind in POINTERS:
            return score * placing
        kin = families(before.words - shared) & families(after.words - shared)
        score += _KINDRED * min(self._family_weights.total(kin) / size, score)
        if not (before.asks & after.words or after.asks & before.words):
            score *= _SAME_OCCASION if kin else 0.0
        elif len(shared) == 1:
            # "Run pytest before a commit" is not "write commit messages in English", even if it stands in its place.
            is_telling = shared in (before.words, after.words) or shared <= before.named | after.named
            score *= _ONE_WORD_AND_KIN if kin else _ONE_WORD if is_telling else 0.0
        elif len(shared) >= 3:
            parts = [before.words, after.words, *before.clauses, *after.clauses]
            held = max(self._weights.cover(part, shared) for part in parts if len(part & shared) >= 3)
            score = max(score, (score + _HELD * held) / 2)
            if len(before.own_voice & after.own_voice) >= 3:
                score = max(score, self._weights.similarity(before.own_voice, after.own_voice))
            if before.opening == after.opening:
                score += _SAME_OPENING
        return score * placing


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
