"""The one way to find quotations and words in a thread: `Transcript(conversations, thread_id)`."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from heapq import merge, nlargest
from itertools import dropwhile, takewhile
from operator import itemgetter

from inspector.model import Channel, Conversations, Quote, Span, Speaker, Turn
from inspector.model.weights import Weights
from inspector.text.clauses import is_question, sentence_spans
from inspector.text.language import language
from inspector.text.meaning import read
from inspector.text.quotes import find_needle, longest_piece, needles, quoted_needles, squeeze, unsqueeze
from inspector.text.tokens import LONGEST_TEXT, lowered, spellings, stem, tokens, word_tokens, words

_PASTED = re.compile(r"^[ \t]{0,3}>.*|```(?:[^`]|`(?!``))*+(?:```)?", re.MULTILINE)
_READS_MEMORY = re.compile(r"memories(?:_v2)?[/\\]|MEMORY\.md|memory_summary|rollout_summaries")
_FOUND_MEMORY = ("memory_summary.md:", "MEMORY.md:", "raw_memories.md:")  # as a search of a wider folder prints it
_WORD = re.compile(r"[a-z]+|[^\W_a-z]{1,4}")
_SHORT_TURN = 300  # characters that are read as one thought
_EXCERPT = 400  # characters of a turn that a quote shows
_MOST_PLACES = 20  # in one turn, for each key


@dataclass(frozen=True, slots=True)
class Match:
    """A place in a turn. `cover` is the share of the wanted words that stand there; a quotation has all."""

    turn: Turn
    span: Span
    cover: float
    exact: bool = False
    pasted: bool = False

    @property
    def is_users(self) -> bool:
        """The user's own words, and not ones that they passed on."""
        return self.turn.speaker is Speaker.USER and not self.pasted

    @property
    def text(self) -> str:
        return self.turn.text[slice(*self.span)]

    def quote(self, project: str | None) -> Quote:
        """The whole of a short turn of the user's, or else the sentences around the match."""
        turn, (first, last) = self.turn, self.span
        last = min(last, first + 2 * _EXCERPT)
        start, end = 0, len(turn.text)
        if end > _EXCERPT or turn.speaker is not Speaker.USER:
            offset = max(first - _EXCERPT // 2, 0)
            spans = [(offset + a, offset + b) for a, b in sentence_spans(turn.text[offset : last + _EXCERPT // 2])]
            touched = [span for span in spans if span[1] > first and span[0] < last] or [(first, last)]
            start, end = touched[0][0], touched[-1][1]
        text = turn.text[start:end]
        start += len(text) - len(text.lstrip())
        text = text.strip()
        span = max(first - start, 0), min(last - start, len(text))
        marks = turn.channel, turn.withdrawn, self.pasted, self.exact
        return Quote(turn.thread_id, turn.speaker, text, turn.time, turn.number, project, span, *marks)


class Transcript:
    def __init__(self, conversations: Conversations, thread_id: str | None) -> None:
        self._conversations, self._id = conversations, thread_id or ""
        self.typed = conversations.typed_in([thread_id]) if thread_id else []

    @cached_property
    def turns(self) -> Sequence[Turn]:
        """Most entries are settled by the typed turns, which are a small part of these."""
        return self._conversations.turns(self._id) if self._id else ()

    @property
    def is_at_hand(self) -> bool:
        return bool(self.typed or self.turns)

    @cached_property
    def language(self) -> str:
        return language(" ".join(_PASTED.sub(" ", turn.text[:300]) for turn in self.typed[:40]))

    @cached_property
    def typed_tokens(self) -> frozenset[str]:
        return frozenset().union(*(held for _, _, held in self._own_sentences))

    @cached_property
    def chosen_tokens(self) -> frozenset[str]:
        """The typed words, less those that only stand in a question or are ruled out."""
        sentences = (turn.text[slice(*span)] for turn, span, _ in self._own_sentences)
        return frozenset().union(*(read(sentence).wanted for sentence in sentences if not is_question(sentence)))

    @cached_property
    def unattributed(self) -> list[Turn]:
        """The turns of which we cannot tell whether they are the user's, with their whole text."""
        unknown = (turn for turn in self.turns if turn.speaker is Speaker.UNKNOWN)
        return [replace(turn, text=self._conversations.full_text(turn)[:LONGEST_TEXT]) for turn in unknown]

    def may_have_said(self, text: str, weights: Weights, least: float) -> bool:
        """Whether the user could have said it where we cannot see, or cannot tell that it is them."""
        channels = {turn.channel for turn in self.unattributed}
        if Channel.ATTACHMENT in channels and Channel.TOOL_OUTPUT not in channels:
            return True
        return any(
            weights.cover(tokens(text), tokens(turn.text)) >= least or language(turn.text) != language(text)
            for turn in self.unattributed
        )

    def best_typed(self, wanted: frozenset[str], weights: Weights) -> Match | None:
        """The sentence of the user's own that holds most of the words. In a short turn, its neighbours help."""
        best, best_score = None, 0.0
        for turn, span, held in self._own_sentences:
            if not wanted.isdisjoint(held):
                own = weights.cover(wanted, held)
                is_one_thought = len(turn.text) <= _SHORT_TURN and not _is_pasted_in(turn)
                cover = weights.cover(wanted, tokens(turn.text)) if is_one_thought else own
                score = (cover + own / 10) * (0.8 if turn.withdrawn else 1)
                if score > best_score:
                    best, best_score = Match(turn, span, cover), score
        return best

    def typed_sentences(self, text: str) -> Iterator[Match]:
        """Each sentence of the user's own, in order, with the plain share of the words of `text` that it holds."""
        wanted = tokens(text)
        for turn, span, held in self._own_sentences:
            yield Match(turn, span, len(wanted & held) / max(len(wanted), 1))

    def has_typed(self, quotation: str) -> bool:
        """Whether a turn of the user's holds it letter for letter, apart from case and punctuation."""
        squeezed = squeeze(quotation)
        return any(squeezed in text for _, text in self._squeezed)

    def sentences_about(self, text: str) -> Iterator[Match]:
        """Any known speaker's sentences that share a word with `text`, in order, with whole tool output searched.

        `cover` is the plain share of its words. A match is `exact` if it is, or holds, something that `text` quotes.
        """
        wanted, quoted = tokens(text), quoted_needles(text)
        keys = _key_words(text, frozenset(), Weights())[:16]
        whole = {turn.number: turn for turn in (*self.turns, *self._conversations.search_partial(self._id, keys))}
        for turn in (turn for turn in whole.values() if turn.speaker is not Speaker.UNKNOWN):
            for span in sorted(_sentences_with(lowered(turn.text), keys)):
                sentence = turn.text[slice(*span)]
                squeezed = squeeze(sentence)
                exact = any(needle in squeezed or (len(squeezed) >= 20 and squeezed in needle) for needle in quoted)
                yield Match(turn, span, len(wanted & tokens(sentence)) / len(wanted), exact)

    def find_typed(self, quotation: str) -> Match | None:
        """A quotation in the user's turns: in one that stands and in their own voice, if possible."""
        if not needles(quotation):
            whole = squeeze(quotation)
            short = (turn for turn, text in self._squeezed if whole and text == whole)
            return next((Match(turn, (0, len(turn.text)), 1.0, exact=True) for turn in short), None)
        for fuzzy in (False, True):
            if matches := list(_find(quotation, self._squeezed, fuzzy=fuzzy)):
                return min(matches, key=lambda match: (match.pasted, match.turn.withdrawn))
        return None

    def find_untyped(self, quotation: str) -> Match | None:
        """The first place where someone else wrote a quotation."""
        if not needles(quotation):
            return None
        keys = nlargest(3, _WORD.findall(lowered(longest_piece(quotation))), key=len)
        likely = (turn for turn in self._others(keys[:1]) if all(map(lowered(turn.text).__contains__, keys)))
        return next(_find(quotation, ((turn, squeeze(turn.text)) for turn in likely), fuzzy=False), None)

    def untyped_matches(self, text: str, weights: Weights, least: Callable[[Turn], float]) -> Iterator[Match]:
        """Of each turn that is not the user's own, the sentence with most of the words, if its cover is `least`.

        It must hold a word that the user never typed. The matches come in the order of `first_said`.
        """
        wanted, keys = _Wanted(text, weights), _key_words(text, self.typed_tokens, weights)[:5]
        pasted = (turn for turn in self.typed if _is_pasted_in(turn))
        for turn in merge(pasted, self._others(keys), key=_order) if keys else ():
            folded = lowered(turn.text)
            if not wanted.may_be_in(folded, least(turn)):
                continue
            # A text in another language holds none of the keys, but may hold their translations.
            is_foreign = not turn.text.isascii() and language(turn.text) != "english"
            spans = sentence_spans(turn.text[:4000]) if is_foreign else sorted(_sentences_with(folded, keys))
            covers = {
                span: weights.cover(wanted.tokens, tokens(turn.text[slice(*span)]))
                for span in spans
                if wanted.may_be_in(folded[slice(*span)], least(turn))
            }
            span = max(covers, key=covers.__getitem__, default=None)
            if span and covers[span] >= least(turn) and (turn.speaker is not Speaker.USER or _is_pasted(turn, span)):
                yield Match(turn, span, covers[span], pasted=turn.speaker is Speaker.USER)

    def _others(self, keys: Sequence[str]) -> Iterator[Turn]:
        """The turns of everyone but the user, in the order of `first_said`. Long ones only if they hold a key."""
        long = self._conversations.search_partial(self._id, keys[:3])
        return merge(self._whole_others, (turn for turn in long if not self._recites(turn)), key=_order)

    @cached_property
    def _whole_others(self) -> list[Turn]:
        """With the orders that the thread gave its sub-agents."""
        turns = [turn for turn in self.turns if turn.speaker is not Speaker.USER and not turn.partial]
        for child in self._conversations.children(self._id) if self.turns else ():
            if child.is_subagent:
                turns += (turn for turn in self._conversations.turns(child.id) if turn.channel is Channel.PARENT_AGENT)
        return sorted((turn for turn in turns if not self._recites(turn)), key=_order)

    def _recites(self, turn: Turn) -> bool:
        """A tool that opened the memory itself shows nothing about where the memory came from."""
        if turn.channel is Channel.TOOL_CALL:
            return bool(_READS_MEMORY.search(turn.text))
        if turn.channel is not Channel.TOOL_OUTPUT:
            return False
        if any(name in turn.text for name in _FOUND_MEMORY):
            return True
        # Calls made side by side come first, and then all their outputs.
        before = (self.turns[position] for position in range(turn.number - 1, -1, -1))
        calls = dropwhile(lambda each: each.channel is not Channel.TOOL_CALL, before)
        return any(map(self._recites, takewhile(lambda each: each.channel is Channel.TOOL_CALL, calls)))

    @cached_property
    def _squeezed(self) -> list[tuple[Turn, str]]:
        return [(turn, squeeze(turn.text)) for turn in self.typed]

    @cached_property
    def _own_sentences(self) -> list[tuple[Turn, Span, frozenset[str]]]:
        return [
            (turn, span, tokens(turn.text[slice(*span)]))
            for turn in self.typed
            for span in sentence_spans(turn.text[:LONGEST_TEXT])
            if not _is_pasted(turn, span)
        ]


class Transcripts:
    """Keeps the last few threads open. Entries that stand together mostly share their threads."""

    def __init__(self, conversations: Conversations) -> None:
        self.asked: set[str | None] = set()
        self._open = lru_cache(maxsize=24)(lambda thread_id: Transcript(conversations, thread_id))

    def of(self, thread_id: str | None) -> Transcript:
        self.asked.add(thread_id)
        return self._open(thread_id)


class _Wanted:
    """The words of a text, with a quick test that rules out most places before they are cut into tokens."""

    def __init__(self, text: str, weights: Weights) -> None:
        self.tokens = tokens(text)
        total = weights.total(self.tokens)
        self._shares = sorted(((weights.of(token) / total, spellings(token)) for token in self.tokens), reverse=True)

    def may_be_in(self, folded: str, least: float) -> bool:
        holds, at_most = folded.__contains__, 1.0 + 1e-9
        for share, forms in self._shares:
            if not any(map(holds, forms)) and (at_most := at_most - share) < least:
                return False
        return True


def first_said(matches: Iterable[Match | None]) -> Match | None:
    return min(filter(None, matches), key=lambda match: _order(match.turn), default=None)


def _order(turn: Turn) -> tuple[bool, float, int]:
    """By time. Injected memory and compactions come last: they repeat a claim, and never start one."""
    is_copy = turn.channel in (Channel.MEMORY, Channel.COMPACTION)
    return is_copy, turn.time.timestamp() if turn.time else 0.0, turn.number


def _find(quotation: str, turns: Iterable[tuple[Turn, str]], *, fuzzy: bool) -> Iterator[Match]:
    for turn, squeezed in turns:
        for needle in needles(quotation):
            if found := find_needle(needle, squeezed, fuzzy=fuzzy):
                span = unsqueeze(turn.text, found)
                yield Match(turn, span, 1.0, exact=True, pasted=turn.speaker is Speaker.USER and _is_pasted(turn, span))
                break


def _key_words(text: str, known: frozenset[str], weights: Weights) -> list[str]:
    """The words of a text, rarest first, as they would stand inside a longer word."""
    rarity = {}
    for word in words(text):
        if fresh := set(word_tokens(word)) - known:
            rarity[stem(word)[:6] if word.isascii() else word[:4]] = max(map(weights.of, fresh))
    return sorted((key for key in rarity if len(key) >= 2), key=lambda key: (-rarity[key], -len(key)))


def _sentences_with(folded: str, keys: Iterable[str]) -> set[Span]:
    """The sentences or lines in which one of the lower-case `keys` stands, without cutting up the whole text."""
    spans = set()
    for key in keys:
        at = -1
        for _ in range(_MOST_PLACES):
            if (at := folded.find(key, at + 1)) < 0:
                break
            offset = max(at - _EXCERPT // 2, 0)
            near = sentence_spans(folded[offset : at + _EXCERPT // 2])
            spans |= {(offset + start, offset + end) for start, end in near if start <= at - offset < end}
    return spans


def _is_pasted_in(turn: Turn) -> bool:
    return bool(_pasted_spans(turn.text))


def _is_pasted(turn: Turn, span: Span) -> bool:
    pasted = _pasted_spans(turn.text)
    before = bisect_right(pasted, span[0], key=itemgetter(0))
    return before > 0 and span[0] < pasted[before - 1][1]


@lru_cache(maxsize=16)
def _pasted_spans(text: str) -> list[Span]:
    return [found.span() for found in _PASTED.finditer(text, 0, LONGEST_TEXT)] if ">" in text or "```" in text else []
