"""Whether two texts make the same claim, opposite claims, or the same claim with the same force."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from inspector.model import Span
from inspector.model.weights import Weights
from inspector.text.clauses import clause_spans, plain, split_rule, untagged
from inspector.text.cues import cues
from inspector.text.tokens import LONGEST_TEXT, tokens
from inspector.text.words import word_lines, word_set

_EVEN = Weights()
_NEGATION_END = re.compile(
    r"[;；。，]|\.(?= |$)|, (?:and|but|use|prefer|just)\b| (?:but|when|whenever|if|because) |->|→"
)
_WITHOUT = re.compile(r"\b(?:without|unless|until|before)\b|除非|未经", re.IGNORECASE)
_NAME = re.compile(
    r"`[^`]{1,80}`|(?<!\S)--[a-z][\w-]{1,40}"
    r"|(?<![\w./-])(?:[A-Za-z][\w-]{0,60}(?:[._/][A-Za-z][\w-]{0,60}){1,8}|[A-Za-z][a-z]{0,30}[A-Z]\w{0,30})"
    r"|(?<=[a-z,] )[A-Z][a-z]{2,30}\b"
)
_LEAVING_OUT = ("skip", "omit", "leave out")
_PLAIN_WORD = re.compile(r"[a-z][a-z0-9]*")


def negated_spans(text: str) -> list[Span]:
    """The stretches that the text rules out. "Never X without Y" asks for Y before X, and rules out neither."""
    masked = plain(text)
    spans: list[Span] = []
    reached = 0
    for start, end in sorted([*cues.spans("negation", masked), *cues.spans("contrast", masked)]):
        if start >= reached:
            stop = _NEGATION_END.search(masked, end)
            reached = stop.start() if stop else len(masked)
            proviso = _WITHOUT.search(masked, end, reached)
            if proviso is None:
                spans.append((end, reached))
            elif masked[start:end].lower().startswith(_LEAVING_OUT):  # "skip X before Y" still rules out X
                reached = proviso.start()
                spans.append((end, reached))
    return spans


@lru_cache(maxsize=1024)
def stances(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The tokens that a text asks for, and those that it rules out."""
    negated = negated_spans(text)
    edges = [0, *(edge for span in negated for edge in span), len(text)]
    wanted = tokens(" ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)))
    return wanted, tokens(" ".join(text[start:end] for start, end in negated)) - wanted


def conclusion(text: str) -> str:
    return text[slice(*split_rule(text)[1])]


def names(text: str) -> list[str]:
    """Identifiers, paths and proper names: the words that a rewording has to keep."""
    found = (name.strip("`") for name in _NAME.findall(untagged(text[:LONGEST_TEXT])))
    return [name for name in found if name.lower() not in ("e.g", "i.e", "codex")]


def own_names(text: str) -> list[str]:
    """The names that are not of a common technology, and so tell of someone's own project."""
    common = word_set("technologies") | _rivals().keys()
    return [name for name in names(text) if not set(name.lower().split("/")) <= common]


def choices(text: str) -> set[str]:
    """The tools or conventions, of those that have rivals, which a text asks for."""
    picked = set(_PLAIN_WORD.findall(text[:LONGEST_TEXT].lower())) & _rivals().keys()
    return {word for word in picked if not tokens(word) <= stances(text)[1]}


def rivals_of(word: str) -> frozenset[str]:
    return _rivals().get(word, frozenset())


@cache
def _rivals() -> dict[str, frozenset[str]]:
    lines = word_lines("rivals")
    return {word: frozenset(other for other in line if other[:6] != word[:6]) for line in lines for word in line}


def opposed(first: str, second: str, weights: Weights = _EVEN) -> bool:
    """One asks for what the other rules out, or they pick rival tools."""
    first, second = conclusion(first), conclusion(second)
    mine, theirs = choices(first), choices(second)
    if any(rivals_of(word) & (theirs - mine) for word in mine - theirs):
        return True
    (first_yes, first_no), (second_yes, second_no) = stances(first), stances(second)
    flipped = weights.total((first_yes & second_no) | (first_no & second_yes))
    return flipped > 0 and flipped >= weights.total((first_yes & second_yes) | (first_no & second_no))


def overlap(first: str, second: str, weights: Weights = _EVEN) -> float:
    """From 0 to 1: how alike two bullets are, whole or in their conclusions."""
    whole = weights.similarity(tokens(first), tokens(second))
    return max(whole, weights.similarity(tokens(conclusion(first)), tokens(conclusion(second)))) if whole else 0.0


def same_claim(first: str, second: str, weights: Weights = _EVEN) -> bool:
    """The same claim, perhaps in other words. Sharing a topic is not enough."""
    shared = tokens(first) & tokens(second)
    enough = len(shared) >= 2 or (bool(shared) and tokens(first) == tokens(second))
    return enough and overlap(first, second, weights) >= 0.55 and not opposed(first, second, weights)


def same_meaning(first: str, second: str) -> bool:
    """A rewording that changes nothing: no name, number, negation, qualifier or clause came or went."""
    first, second = untagged(first), untagged(second)
    if first.casefold().split() == second.casefold().split():
        return True
    if opposed(first, second) or _force(first) != _force(second):
        return False
    return _says_all_of(first, second) and _says_all_of(second, first)


def _force(text: str) -> tuple[object, ...]:
    numbers = {token for token in tokens(text) if token.isdigit()}
    return numbers, bool(stances(text)[1]), *(cues.has(name, text) for name in ("qualifier", "everywhere", "licence"))


def _says_all_of(text: str, other: str) -> bool:
    held = tokens(text)
    if not tokens(" ".join(names(other))) <= held or _EVEN.cover(tokens(other), held) < 0.6:
        return False
    parts = (tokens(other[start:end]) for start, end in (split_rule(other)[0], *clause_spans(other)))
    return all(_EVEN.cover(part, held) >= 0.5 for part in parts if part)
