"""Finds what may be a wish without a model: words that state a rule, and clauses that keep coming back."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from inspector.model import Span
from inspector.text.clauses import is_question, sentence_spans, trim
from inspector.text.cues import cues
from inspector.text.meaning import at_odds, terms
from inspector.text.secrets import mask_secrets
from inspector.text.tokens import has_unspaced
from inspector.wishes.said import Mention, Typed

_CLAUSE = re.compile(r"[^,，;；、]+")
_PASTED = re.compile(  # code, quotations, and what programs print
    r"```.{0,20000}?(?:```|\Z)|^(?:>|\t| {4}|(?i:warning|error|fatal|hint|remote): ).*?$", re.DOTALL | re.MULTILINE
)
_LINK = re.compile(r"\[[^\]\n]{1,120}\]\(\S{1,300}\)")
_END = 600  # characters that are read at each end of a turn; the middle of a long one is pasted
_SHORTEST, _LONGEST = 4, 300
_MOST_TERMS, _CROWD = 12, 50
_ALIKE, _NEARLY_SAME = 0.6, 0.8  # shares of their terms
_TO_BE_KEPT, _STANDING, _CORRECTION = 20, 3, 2  # what a signal weighs, in threads
_ENOUGH = 3
_PLEA = re.compile(r".+?(?:[，：；。！\n]|[,:;.!](?=\s))\s*")
_BESIDE_CUE = 12  # characters

Signal = tuple[Span, int]  # words of a turn, and their weight


@dataclass(slots=True)
class Candidate:
    """Mentions in much the same words. The first is the oldest, and the others were compared with it."""

    words: frozenset[str]
    weight: int = 0
    mentions: list[Mention] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(self.mentions[0].quote.text.split())

    @property
    def score(self) -> int:
        return self.weight + len({each.quote.thread_id for each in self.mentions}) - 1


def find_candidates(turns: Sequence[Typed], signals: Mapping[str, Sequence[Signal]]) -> list[Candidate]:
    """Likeliest first. `signals` has those of each turn, by its key."""
    found: list[Candidate] = []
    holders: dict[str, list[int]] = {}
    for turn in turns:
        for span, weight in signals[turn.key]:
            mention = turn.mention(span)
            if not (words := terms(mention.quote.text)):
                continue
            near = Counter(at for word in sorted(words) for at in holders.get(word, ())[:_CROWD])
            alike = (
                found[at] for at, _ in near.most_common(5) if _is_alike(found[at], words, mention.quote.text, weight)
            )
            if (candidate := next(alike, None)) is None:
                for word in words:
                    holders.setdefault(word, []).append(len(found))
                found.append(candidate := Candidate(words))
            candidate.weight = max(candidate.weight, weight)
            if not candidate.mentions or candidate.mentions[-1].key != turn.key:
                candidate.mentions.append(mention)
    likely = (each for each in reversed(found) if each.score >= _ENOUGH and mask_secrets(each.text) == each.text)
    return sorted(likely, key=lambda each: -each.score)


def _is_alike(candidate: Candidate, words: frozenset[str], text: str, weight: int) -> bool:
    """A stated rule is listed even if it came once, so little may differ."""
    share = _NEARLY_SAME if weight >= _STANDING else _ALIKE
    if len(words & candidate.words) < share * max(len(words), len(candidate.words)):
        return False
    return cues.has("forbidding", text) == cues.has("forbidding", candidate.text) and not at_odds(text, candidate.text)


def signals_in(turn: str) -> Iterator[Signal]:
    text = _PASTED.sub(lambda code: "\n" * len(code[0]), turn)
    text = _LINK.sub(lambda link: " " * len(link[0]), text)
    if len(text) > 2 * _END:
        text = text[:_END] + "\n" * (len(text) - 2 * _END) + text[-_END:]
    if len(turn) <= _LONGEST and cues.has("to_be_kept", text):
        whole = len(text) - len(text.lstrip()), len(text.rstrip())  # the rule may have a sentence of its own
        yield _without_plea(text, whole), _TO_BE_KEPT
        return
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        if not _SHORTEST <= len(sentence) <= _LONGEST:
            continue
        if cues.has("to_be_kept", sentence):
            yield _without_plea(text, (start, end)), _TO_BE_KEPT
        elif cues.has("lasting", sentence) and _is_rule(sentence):
            yield (start, end), _STANDING
        else:
            yield from _clauses(text, start, end)


def _without_plea(text: str, span: Span) -> Span:
    """The rule alone, where it follows a plea such as "Add this to AGENTS.md:"."""
    start, end = span
    for clause in _PLEA.finditer(text, start, end):
        if cue := cues.find("to_be_kept", clause[0]):
            is_only_plea = max(cue[0], len(clause[0]) - cue[1]) <= _BESIDE_CUE
            return (clause.end(), end) if is_only_plea and len(terms(text[clause.end() : end])) > 1 else span
    return span


def _is_rule(sentence: str) -> bool:
    """Where no space parts the words, a cue alone too often describes the program."""
    is_order = not has_unspaced(sentence) or steers(sentence)
    return is_order and not (is_question(sentence) or cues.has("limiter", sentence) or cues.has("hearsay", sentence))


def _clauses(text: str, start: int, end: int) -> Iterator[Signal]:
    sentence = text[start:end]
    is_correction = cues.has("objecting", sentence) or cues.has("said_before", sentence)
    if not (is_correction or steers(sentence)):
        return
    for found in _CLAUSE.finditer(text, start, end):
        clause = found[0].strip()
        if is_correction and len(terms(clause)) > 1:
            yield trim(text, *found.span()), _CORRECTION
        elif steers(clause) and 1 < len(terms(clause)) <= _MOST_TERMS and not is_question(clause):
            yield trim(text, *found.span()), 1


def steers(text: str) -> bool:
    """Whether it rules something out, or says in what way to work."""
    return cues.has("steering", text)
