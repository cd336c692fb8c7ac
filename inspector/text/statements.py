"""Finds the words with which a text states a given claim."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from itertools import pairwise
from math import sqrt

from inspector.model import Span
from inspector.text.claims import choices, names, negated_spans, opposed
from inspector.text.clauses import clause_spans, plain, sentence_spans, split_rule, trim, untagged
from inspector.text.cues import cues
from inspector.text.patterns import deferred
from inspector.text.tokens import LONGEST_TEXT, UNSPACED, tokens, words
from inspector.text.words import word_lines

_LABEL = re.compile(r"(?:desc|learnings):\s*+|rollout_summaries/\S++\s++[—–-]\s++", re.IGNORECASE)
_POINTER = re.compile(r";? ?\(?(?:thread_id|cwd)=")
_OPTION = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]{0,40}")
_UNIT = deferred(rf"[{UNSPACED}]|[^ {UNSPACED}]++ ?")  # a word, or a character where no spaces are written
_PAUSE = re.compile(r",? (?:and|but|who|while) |, |，")


class Likeness(IntEnum):
    NONE = 0
    MAYBE = 1  # worth showing to the user
    LIKELY = 2  # the same claim, in other words
    SURE = 3  # and little else, so it can be taken out


# The share of a claim's words that a text must repeat.
_LEAST_REPEATED = {Likeness.MAYBE: 0.3, Likeness.LIKELY: 0.5, Likeness.SURE: 0.6}


@dataclass(frozen=True, slots=True)
class Statement:
    span: Span
    likeness: Likeness


@dataclass(frozen=True, slots=True)
class _Part:
    text: str
    terms: frozenset[str]
    keys: frozenset[str]  # names and numbers, which a paraphrase keeps


@lru_cache(maxsize=16_384)
def terms(text: str) -> frozenset[str]:
    """Tokens, with near synonyms made one. Lower case first, so that `MongoDB` is one word and not two."""
    kin = _kin()
    return frozenset(kin.get(token, token) for token in tokens(text.lower())) - {""}


def body(text: str) -> Span:
    """The text without an index line's label and pointers, which belong to no one claim in it."""
    label, pointer = _LABEL.match(text), _POINTER.search(text)
    start = label.end() if label else 0
    return start, max(start, pointer.start() if pointer else min(len(text), LONGEST_TEXT))


def is_report(text: str) -> bool:
    """Whether it has the shape "when the user said … -> do this": one account, and what Codex drew from it."""
    return any(arrow in plain(text) for arrow in ("->", "→"))


def statements(claim: str, text: str, least: Likeness = Likeness.MAYBE) -> list[Statement]:
    """The clauses of `text` that state `claim` or a clause of it, `least` alike or more. A sentence of which every
    clause does is returned whole, with the words that say when it applies."""
    held = terms(text)
    if held == terms(claim) and _bare(claim) == _bare(text):
        return [Statement((0, len(text)), Likeness.SURE)]
    if not any(_may_hold(held, part, least) for part in _parts(claim)):
        return []
    return [
        Statement((start + each.span[0], start + each.span[1]), each.likeness)
        for start, end in _sentences(text)
        for each in _in_sentence(claim, text[start:end])
        if each.likeness >= least
    ]


def _may_hold(held: frozenset[str], part: _Part, least: Likeness) -> bool:
    """The cheap test that spares nearly all of a store from being cut into clauses."""
    shared = held & part.terms
    is_enough = len(shared) > 1 or shared == part.terms or bool(shared & part.keys)
    return is_enough and len(shared) >= len(part.terms) * _LEAST_REPEATED[least]


def _sentences(text: str) -> list[Span]:
    start, end = body(text)
    inner = text[start:end]
    spans = [(0, len(inner))] if is_report(inner) else sentence_spans(inner.replace("\n", " "), skip_quotes=True)
    return [(start + first, start + last) for first, last in spans]


def _in_sentence(claim: str, sentence: str) -> list[Statement]:
    clauses, everything = clause_spans(sentence), trim(plain(sentence), 0, len(sentence))
    found = [each for span in clauses for each in _in_clause(claim, sentence, span)]
    grades = {each.likeness for each in found}
    conclusion = _likeness(claim, sentence[slice(*split_rule(sentence)[1])])
    spread = min(max(conclusion, _likeness(claim, sentence)), Likeness.LIKELY)
    if spread is Likeness.LIKELY and len(clauses) == 1 and _is_turned_round(claim, sentence):
        spread = Likeness.SURE
    if spread > max(grades, default=Likeness.NONE):  # no one clause holds the claim
        found = [Statement(everything, spread)]
    elif found and tuple(each.span for each in found) == clauses and (len(grades) == 1 or conclusion is Likeness.SURE):
        found = [Statement(everything, max(grades))]
    opening = untagged(claim).rstrip(".。").lower()
    is_repeated = len(terms(claim)) > 1 and sentence.lower().startswith(f"{opening} ")
    if is_repeated and all(each.likeness < Likeness.LIKELY for each in found):  # word for word, with more after it
        found = [Statement((0, len(opening)), Likeness.LIKELY)]
    ceiling = Likeness.MAYBE if _other_occasion(claim, sentence) else Likeness.SURE
    return [Statement(each.span, min(each.likeness, ceiling)) for each in found]


def _is_turned_round(claim: str, sentence: str) -> bool:
    """Whether part of the claim has only moved to the front, as in "For new services, default to MongoDB"."""
    wanted, concluded = terms(claim), terms(sentence[slice(*split_rule(sentence)[1])])
    if not concluded or not concluded <= wanted <= terms(sentence):
        return False
    return is_report(sentence) or _likeness(claim, sentence) is Likeness.SURE


def _in_clause(claim: str, sentence: str, span: Span) -> Iterator[Statement]:
    """A clause such as "keeps bees and prefers MongoDB" is narrowed to the side that is about the claim."""
    start, end = span
    pauses = [found.span() for found in _PAUSE.finditer(plain(sentence), start, end)]
    edges = [start, *(edge for pause in pauses for edge in pause), end]
    pieces = list(zip(edges[::2], edges[1::2], strict=True))
    about = [piece for piece in pieces if terms(sentence[slice(*piece)]) & terms(claim)]
    if not about:
        return
    narrow = about[0][0], about[-1][1]
    rest = terms(f"{sentence[start : narrow[0]]} {sentence[narrow[1] : end]}")
    likeness = _likeness(claim, sentence[start:end])
    if rest and (narrowed := _likeness(claim, sentence[slice(*narrow)])) >= max(likeness, Likeness.LIKELY):
        # What stands beside it may be a claim of its own, or only the end of a list.
        yield Statement(narrow, narrowed if len(rest) > 1 else Likeness.LIKELY)
    elif likeness:
        yield Statement(span, likeness)


def _likeness(claim: str, clause: str) -> Likeness:
    own, parts = terms(clause), _parts(claim)
    best = max((_compare(part, clause, own - terms(claim)) for part in parts), default=Likeness.NONE)
    # A few words of a long claim are also found by chance, unless they are exactly one of its clauses.
    is_slight = len(own & terms(claim)) < min(4, len(terms(claim)) / 3)
    if best > Likeness.MAYBE and is_slight and all(_bare(clause) != _bare(part.text) for part in parts):
        return Likeness.MAYBE
    return best


def _compare(part: _Part, clause: str, foreign: frozenset[str]) -> Likeness:
    """`foreign` holds the clause's words that are nowhere in the whole claim."""
    own = terms(clause)
    shared = own & part.terms
    explained = (len(own) - len(foreign)) / len(own) if own else 0.0
    repeated = len(shared) / len(part.terms)
    score = sqrt(repeated * explained)
    if score < 0.4 or not _may_hold(own, part, Likeness.MAYBE) or contradicts(part.text, clause):
        return Likeness.NONE
    if not _may_hold(own, part, Likeness.LIKELY):
        return Likeness.MAYBE
    if len(shared) < 2 and own != part.terms:  # only a name is shared, which will do if nothing else is said
        return Likeness.LIKELY if own == shared else Likeness.MAYBE
    # "Port 80" is not "port 443": a name or a number is missing, and another or none stands in its place.
    if part.keys - own and (_keys(clause) - part.terms or not part.keys & own):
        return Likeness.MAYBE
    if _other_options(part.text, clause) or _is_sibling(part.text, clause, foreign):
        return Likeness.MAYBE
    if foreign and len(shared) < 3 and _describes(clause) and not _describes(part.text):
        return Likeness.MAYBE  # "MongoDB storage is encrypted" has every word of "prefers MongoDB for storage"
    # In a short rule one word of its own may be the whole point, and a name always is.
    differs = bool(foreign and len(shared) < (3 if shared == part.terms else 4)) or bool(foreign & _keys(clause))
    is_close = repeated >= _LEAST_REPEATED[Likeness.SURE] and explained >= 0.66 and len(shared) * 2 >= len(own)
    if is_close and not differs and part.keys <= own:
        return Likeness.SURE
    return Likeness.LIKELY if score >= 0.58 and explained >= (0.5 if len(shared) > 2 else 0.6) else Likeness.MAYBE


def _describes(text: str) -> bool:
    return cues.has("describing", text) and not cues.has("prescribing", text)


def _other_options(first: str, second: str) -> bool:
    """`pytest -q` is not `pytest -x`, though an option is too short to be a token."""
    mine, theirs = (set(_OPTION.findall(text)) for text in (first, second))
    return bool(mine and theirs and not mine & theirs)


def _is_sibling(claim: str, clause: str, foreign: frozenset[str]) -> bool:
    """The same sentence about another thing: "ask before deleting files" beside "ask before deleting branches".

    A paraphrase changes the sentence's frame too, or swaps a word for a related one.
    """
    mine, theirs = (deque(_UNIT().findall(" ".join(words(text)) + " ")) for text in (claim, clause))
    for end in (0, -1):
        while mine and theirs and _is_same_unit(mine[end], theirs[end]):
            del mine[end], theirs[end]
    was, now = "".join(mine), "".join(theirs)
    if max(len(mine), len(theirs)) > (2 if (was + now).isascii() else 4) or terms(was) & terms(now):
        return False
    old, new = terms(was) - terms(clause), terms(now) & foreign
    return bool(old and new) and not any(old & group and new & group for group in _kindred())


def _is_same_unit(first: str, second: str) -> bool:
    return first == second or ((first + second).isascii() and terms(first) == terms(second))


def contradicts(first: str, second: str) -> bool:
    """Whether two texts on one subject pull opposite ways. `opposed` weighs words, and so misjudges short ones."""
    insisting = [cues.has("insistence", text) for text in (first, second)]
    if insisting[0] != insisting[1] and cues.has("negation", second if insisting[0] else first):
        return True  # "never skip the tests" against "skip the tests"
    ruled_out = _ruled_out(first), _ruled_out(second)
    if ruled_out[0] & ruled_out[1]:
        return False
    for one, other in ((0, second), (1, first)):
        if ruled_out[one] & terms(other) and not cues.has("negation", other) and not cues.has("contrast", other):
            return True
    return opposed(first, second)


def _ruled_out(text: str) -> frozenset[str]:
    edges = [0, *(edge for span in negated_spans(text) for edge in span), len(text)]
    pieces = [text[start:end] for start, end in pairwise(edges)]
    return terms(" ".join(pieces[1::2])) - terms(" ".join(pieces[::2]))


def _other_occasion(claim: str, sentence: str) -> bool:
    """Both say when they apply, and share no word in that. Before an arrow stands a report, not a condition."""
    if is_report(claim) or is_report(sentence):
        return False
    mine, theirs = (terms(text[slice(*split_rule(text)[0])]) for text in (claim, sentence))
    return bool(mine and theirs and not mine & terms(sentence) and not theirs & terms(claim))


@lru_cache(maxsize=4096)
def _parts(claim: str) -> tuple[_Part, ...]:
    texts = [claim[slice(*split_rule(claim)[1])]]
    for start, end in _sentences(claim):
        sentence = claim[start:end]
        texts += [sentence[slice(*span)] for span in clause_spans(sentence)]
    parts = [_Part(text, terms(text), _keys(text)) for text in dict.fromkeys(texts)]
    # One word of a longer claim, such as "and ship", is no claim by itself.
    return tuple(part for part in parts if len(part.terms) > 1 or (part.terms and len(parts) == 1))


def _keys(text: str) -> frozenset[str]:
    return terms(" ".join([*names(text), *choices(text), *filter(str.isdigit, terms(text))]))


def _bare(text: str) -> list[str]:
    return untagged(text).casefold().strip(" .。").split()


@cache
def _kindred() -> list[frozenset[str]]:
    return [terms(" ".join(line)) for line in word_lines("kindred")]


@cache
def _kin() -> dict[str, str]:
    kin: dict[str, str] = {}
    for line in word_lines("kin"):
        head = "" if line[0] == "-" else min(tokens(" ".join(line[:2])))
        kin.update((token, head) for word in line for token in tokens(word))
    return kin
