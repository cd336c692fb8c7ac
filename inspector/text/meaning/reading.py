"""Reads one text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from inspector.model import Span
from inspector.text.clauses import clause_spans, plain, sentence_spans, split_rule, trim, untagged
from inspector.text.meaning.stance import choices, orders, ruled_out, stances, standing_alone
from inspector.text.meaning.vocabulary import opposites_of, rivals_of, terms
from inspector.text.tokens import LONGEST_TEXT, tokens, word_set

_NAME = re.compile(
    r"`[^`]{1,80}`|(?<!\S)--[a-z][\w-]{1,40}"
    r"|(?<![\w./-])(?:[A-Za-z][\w-]{0,60}(?:[._/][A-Za-z][\w-]{0,60}){1,8}|[A-Za-z][a-z]{0,30}[A-Z]\w{0,30})"
    r"|(?<=[a-z,] )[A-Z][a-z]{2,30}\b"
)
_LABEL = re.compile(r"(?:desc|learnings):\s*+|rollout_summaries/\S++\s++[—–-]\s++", re.IGNORECASE)
_POINTER = re.compile(r";? ?\(?(?:thread_id|cwd)=")
_PAUSE = re.compile(r",? (?:and|but|or|who|while) |, |，|: ")
_MOST_PARTS = 200


@dataclass(frozen=True, slots=True)
class Part:
    """A stretch that may be a claim by itself. `text` has the ban that covers it in front, if there is one."""

    span: Span
    text: str
    terms: frozenset[str]
    sentence: str


class Reading:
    """What one text says. Each part is worked out when it is first asked for."""

    def __init__(self, text: str) -> None:
        self.text = text

    @property
    def terms(self) -> frozenset[str]:
        """Its tokens, with near synonyms made one."""
        return terms(self.text)

    @cached_property
    def trigger(self) -> str:
        """The opening that says when it applies, or what happened. It may be empty."""
        return self.text[slice(*split_rule(self.text)[0])]

    @cached_property
    def conclusion(self) -> str:
        """The text without its trigger."""
        return self.text[slice(*split_rule(self.text)[1])]

    @cached_property
    def names(self) -> list[str]:
        """Identifiers, paths and proper names: the words that a rewording has to keep."""
        found = (name.strip("`") for name in _NAME.findall(untagged(self.text[:LONGEST_TEXT])))
        return [name for name in found if name.lower() not in ("e.g", "i.e", "codex")]

    @property
    def own_names(self) -> list[str]:
        """The names that are not of a common technology, and so tell of someone's own project."""
        known = word_set("technologies") | word_set("rivals")
        return [name for name in self.names if not set(name.lower().split("/")) <= known]

    @property
    def numbers(self) -> frozenset[str]:
        return frozenset(filter(str.isdigit, self.terms))

    @cached_property
    def choices(self) -> frozenset[str]:
        """The tools or conventions, of those that have rivals, which it asks for."""
        return choices(self.text)

    @cached_property
    def rivals(self) -> frozenset[str]:
        """The tokens of the tools and answers that compete with those that it picks."""
        tools = tokens(" ".join(rival for pick in self.choices for rival in rivals_of(pick)))
        return tools.union(*map(opposites_of, tokens(self.text)))

    @property
    def ruled_out(self) -> list[Span]:
        """The stretches that it rules out. "Never X without Y" asks for Y before X, and rules out neither."""
        return list(ruled_out(self.text))

    @property
    def wanted(self) -> frozenset[str]:
        """The tokens outside `ruled_out`."""
        return stances(self.text)[0]

    @property
    def refused(self) -> frozenset[str]:
        """The tokens that stand only inside `ruled_out`."""
        return stances(self.text)[1]

    @property
    def is_ban(self) -> bool:
        """It forbids something, outright or until leave is given. A lead-in such as "Never:" is one too."""
        return bool(self.ruled_out) or any(order.is_barred or order.approval > 0 for order in orders(self.text))

    @cached_property
    def sentences(self) -> list[Span]:
        """A report counts as one."""
        start, end = body(self.text)
        inner = self.text[start:end]
        spans = [(0, len(inner))] if is_report(inner) else sentence_spans(inner.replace("\n", " "), skip_quotes=True)
        return [trim(plain(self.text), start + first, start + last) for first, last in spans[:_MOST_PARTS]]

    @cached_property
    def clauses(self) -> list[Part]:
        """The separate claims that it makes."""
        return [part for each in self.sentences for part in self._parts(each, *clause_spans(self.text[slice(*each)]))]

    @cached_property
    def parts(self) -> list[Part]:
        """Its sentences, their conclusions, their clauses, and the phrases between pauses."""
        found: list[Part] = []
        for each in self.sentences:
            sentence = self.text[slice(*each)]
            clauses = clause_spans(sentence)
            phrases = (phrase for clause in clauses for phrase in _phrases(sentence, clause))
            found += self._parts(each, (0, len(sentence)), split_rule(sentence)[1], *clauses, *phrases)
        return found[:_MOST_PARTS]

    def _parts(self, sentence: Span, *inside: Span) -> list[Part]:
        spans = [(sentence[0] + start, sentence[0] + end) for start, end in dict.fromkeys(inside)]
        texts = {span: standing_alone(self.text, span) for span in spans[:_MOST_PARTS]}
        return [
            Part(span, text, terms(text), self.text[slice(*sentence)]) for span, text in texts.items() if terms(text)
        ]


@lru_cache(maxsize=16_384)
def read(text: str) -> Reading:
    return Reading(text)


def body(text: str) -> Span:
    """The text without an index line's label and pointers, which belong to no one claim in it."""
    label, pointer = _LABEL.match(text), _POINTER.search(text)
    start = label.end() if label else 0
    return start, max(start, pointer.start() if pointer else min(len(text), LONGEST_TEXT))


def is_report(text: str) -> bool:
    """Whether it has the shape "when the user said … -> do this": one account, and what Codex drew from it."""
    return any(arrow in plain(text) for arrow in ("->", "→"))


def _phrases(sentence: str, clause: Span) -> list[Span]:
    """The two sides of "keeps bees and prefers MongoDB"."""
    pauses = (edge for pause in _PAUSE.finditer(plain(sentence), *clause) for edge in pause.span())
    edges = [clause[0], *pauses, clause[1]]
    return list(zip(edges[::2], edges[1::2], strict=True))
