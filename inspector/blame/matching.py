"""How well a line explains what the assistant said and did, by the names and the wording that they share."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import log

from inspector.blame.reached import Reached
from inspector.context import Context
from inspector.model import SUMMARY_FILE, Channel, Speaker, Turn
from inspector.model.blame import Carrier, Suspect
from inspector.text.clauses import sentence_spans, untagged
from inspector.text.meaning import contradiction, read
from inspector.text.quotes import quotations
from inspector.text.tokens import LONGEST_TEXT, has_unspaced, lowered, tokens, word_set, word_tokens, words
from inspector.text.wording import one_line
from inspector.usage.exchange import Exchange, is_act, is_prompt, whole_texts

MOST_SUSPECTS = 6
# What a translation leaves as it is: paths, options and identifiers, code in backticks, and proper names.
_IDENTIFIER = re.compile(
    r"(?<![\w./\\-])(?:[A-Za-z]:)?[\w./\\-]{0,200}(?:\w[_./\\]+\w|[a-z][A-Z]|--[a-z])[\w./\\-]{0,200}(?<=\w)", re.ASCII
)
_CODE = re.compile(r"`([^`\n]{3,80})`")
_PROPER = re.compile(r"(?:(?<![A-Za-z])[a-z]{1,20} |[^\W\x00-\x7f] ?)([A-Z][a-z]{3,30})(?! ?[A-Z])(?![A-Za-z])")
_SLASHES = re.compile(r"[\\/]+")
_EVERYDAY = ("agents.md", "skill.md", "memory.md", "codex", "and/or", "true", "false")
_MOST_ACTS, _PASSAGE = 80, 300
_NAMED, _CITED = 1.6, 2.0  # what a name and a citation count for, where a rare word counts up to 1
_TERSE = 1.5  # a command says the same in fewer words
_ENOUGH, _PER_DOUBLING = 0.8, 0.08
_EARLIER = 0.85  # what an act counts for, beside the turn that was asked about


@dataclass(frozen=True, slots=True)
class Passage:
    turn: Turn
    text: str
    flat: str
    tokens: frozenset[str]  # without those of the user's own words


@dataclass(frozen=True, slots=True)
class Match:
    line: Suspect
    score: float = 0.0
    passage: Passage | None = None
    names: tuple[str, ...] = ()
    shared: frozenset[str] = frozenset()


class Matcher:
    def __init__(self, context: Context, exchange: Exchange, reached: Reached) -> None:
        self._conversations, self._exchange, self._reached = context.conversations, exchange, reached
        told = [turn.text for turn in exchange.turns if turn.speaker is Speaker.USER or is_prompt(turn)]
        self._told = frozenset[str]().union(*map(tokens, (*told, exchange.thread.cwd or "")))
        acts = [act for act in exchange.acts if act.number not in reached.read][-_MOST_ACTS:]
        self._passages = [passage for act in acts for passage in self._passages_of(act)]
        self._holding: dict[str, list[int]] = {}
        for position, passage in enumerate(self._passages):
            for token in passage.tokens:
                self._holding.setdefault(token, []).append(position)
        self._frequency = Counter(token for line in reached.lines for token in tokens(line.text))
        spoken = "\n".join(passage.text for passage in self._passages)
        said = _flat(spoken)
        self._names = {
            line: [name for name in _names(line.text, spoken) if _stands_in(name, said)] for line in reached.lines
        }
        self._lines_naming = Counter(_flat(name) for names in self._names.values() for name in names)
        self._first_use = self._first_uses()

    def ranked(self) -> tuple[list[Suspect], list[Suspect]]:
        """The lines that explain the turn, with their reasons, and all lines. Both are likeliest first."""
        matches = sorted(map(self._best, self._reached.lines), key=lambda each: -each.score)
        # The more lines and passages there are, the more of them fit by chance.
        enough = _ENOUGH + _PER_DOUBLING * log(max(len(matches) * len(self._passages) / 50, 1), 2)
        chosen: list[Match] = []
        for match in matches:
            if match.score < enough or len(chosen) == MOST_SUSPECTS:
                break
            if not _went_against(match) and not any(_repeats(match, other) for other in chosen):
                chosen.append(match)
        return list(map(_explained, chosen)), [match.line for match in matches]

    def _passages_of(self, act: Turn) -> Iterator[Passage]:
        text = self._conversations.full_text(act)[:LONGEST_TEXT]
        for row in dict.fromkeys(text.replace("\\n", "\n").split("\n") if _is_call(act) else text.split("\n")):
            if _is_call(act) and row.startswith((" ", "-", "@@")) and "*** Begin Patch" in text:
                continue  # a patch repeats these from the file
            for start, end in [(0, len(row))] if len(row) < _PASSAGE or _is_call(act) else sentence_spans(row):
                if piece := row[start:end].strip():
                    yield Passage(act, piece, _flat(piece), _prose(piece) - self._told)

    def _first_uses(self) -> dict[str, int]:
        """The turn at which the assistant first used each name, if neither the user nor a tool had given it before."""
        open_names = set(self._lines_naming)
        first: dict[str, int] = {}
        given = (Channel.IDE_CONTEXT, Channel.ENVIRONMENT, Channel.TOOL_OUTPUT)
        pieces = {max(_SLASHES.split(name), key=len) for name in open_names}
        whole = whole_texts(self._conversations, self._exchange, pieces)
        for turn in self._exchange.turns:
            is_given = turn.speaker is Speaker.USER or is_prompt(turn) or turn.channel in given
            if open_names and (is_act(turn) or (is_given and turn.number not in self._reached.read)):
                text = _flat(whole.get(turn.number, turn.text))
                found = {name for name in open_names if name in text}
                open_names -= found
                first |= dict.fromkeys(found if is_act(turn) else (), turn.number)
        return first

    def _best(self, line: Suspect) -> Match:
        names = [name for name in self._names[line] if line.cited or self._first_use.get(_flat(name), -1) >= line.since]
        # The words of a name that came from elsewhere are no evidence either.
        foreign = frozenset[str]().union(*(tokens(name) for name in self._names[line] if name not in names))
        matches = [Match(line)]
        for part in _parts(line.text) if names or not self._holding.keys().isdisjoint(tokens(line.text)) else ():
            wanted = _prose(part) - foreign
            near = Counter(position for token in wanted for position in self._holding.get(token, ()))
            positions = [position for position, shared in near.most_common(20) if shared > 1]
            own = [name for name in names if _flat(name) in _flat(part)]
            positions += [at for name in own for at, each in enumerate(self._passages) if _flat(name) in each.flat][
                -20:
            ]
            passages = (self._passages[position] for position in positions)
            matches += (
                self._match(line, part, wanted, own, each) for each in passages if each.turn.number > line.since
            )
        best = max(matches, key=lambda each: each.score)
        return replace(best, score=best.score + _CITED * line.cited)

    def _match(self, line: Suspect, part: str, wanted: frozenset[str], names: Sequence[str], passage: Passage) -> Match:
        named = tuple(name for name in names if _stands_in(name, passage.flat))
        named = tuple(name for name in named if name in passage.text or not (name.isalpha() and name.istitle()))
        named = tuple(name for name in named if not any(name != other and name in other for other in named))
        shared = (wanted & passage.tokens).difference(*map(tokens, named))
        if _is_call(passage.turn):
            # A ban does not explain doing the thing, and a long script holds all sorts of words.
            refused = read(part).refused
            named = tuple(name for name in named if not tokens(name) <= refused)
            shared = shared - refused if len(passage.text) < _PASSAGE // 2 else frozenset()
        by_name = sorted((self._lines_naming[_flat(name)] ** -0.25 for name in named), reverse=True)
        cover = self._worth(shared) / max(self._worth(wanted - self._told), self._worth(wanted) / 2, 1)
        score = _NAMED * sum(worth / rank for rank, worth in enumerate(by_name, 1))
        score += self._worth(shared) * cover * (_TERSE if _is_call(passage.turn) else 1)
        is_asked = passage.turn is self._exchange.acts[-1]
        return Match(line, score * (1 if is_asked else _EARLIER), passage, named, shared)

    def _worth(self, found: frozenset[str]) -> float:
        """A word that only one line holds counts 1. It takes two pairs of Chinese characters to make a word."""
        return sum(
            (0.5 if has_unspaced(each) or each.isdigit() else 1) / self._frequency[each] ** 0.3 for each in found
        )


def _is_call(turn: Turn) -> bool:
    return turn.channel is Channel.TOOL_CALL


def _flat(text: str) -> str:
    return _SLASHES.sub("/", lowered(text)).rstrip("/")


def _stands_in(name: str, flat: str) -> bool:
    needle = _flat(name)
    return needle in flat and re.search(rf"(?<![a-z0-9_]){re.escape(needle)}(?![a-z0-9_])", flat) is not None


def _prose(text: str) -> frozenset[str]:
    """Its tokens without the pieces of identifiers, which count only as a whole."""
    return tokens(_IDENTIFIER.sub(" ", text))


def _parts(text: str) -> list[str]:
    """Its sentences, and those of their clauses that say enough to be known again."""
    sentences = [text[start:end] for start, end in sentence_spans(text)] or [text]
    clauses = (clause.text for clause in read(text).clauses)
    return [*sentences, *(clause for clause in clauses if len(tokens(clause)) > 3)]


def _names(text: str, spoken: str) -> list[str]:
    """A proper name counts only if it was `spoken` as one."""
    text = untagged(text)
    found = [
        *_CODE.findall(text),
        *_IDENTIFIER.findall(text),
        *(each for each in _PROPER.findall(text) if each in spoken),
    ]
    found += (text[start:end] for start, end in quotations(text) if len(tokens(text[start:end])) > 2)
    found = [name for name in found if len(name) > 3 and tokens(name) and not name[0].isdigit()]
    found += (word for word in words(text) if word in word_set("rivals") and word in read(text).choices)
    return [name for flat, name in {_flat(name): name for name in reversed(found)}.items() if flat not in _EVERYDAY]


def _went_against(match: Match) -> bool:
    return bool(match.passage and not match.line.cited and contradiction(match.line.text, match.passage.text))


def _repeats(match: Match, other: Match) -> bool:
    """One line stands for all that its file says of the same thing."""
    if match.line.file != other.line.file:
        return False
    if match.line.carrier is Carrier.MEMORY:  # but each line of the summary is shown, since it is sent to every task
        return {*match.names, *match.shared} <= {*other.names, *other.shared} and match.line.file != SUMMARY_FILE
    names = product(map(_flat, match.names), map(_flat, other.names))
    is_related = any(first in second or second in first for first, second in names)
    return match.line.carrier is Carrier.SKILL or is_related or (not match.names and match.shared <= other.shared)


def _explained(match: Match) -> Suspect:
    reasons = ["Codex cited it for this answer."] if match.line.cited else []
    passage = match.passage
    if passage is None:
        return replace(match.line, reason=" ".join(reasons))
    where = f"{'The tool call' if _is_call(passage.turn) else 'The answer'} at turn {passage.turn.number}"
    if match.names:
        listed = ", ".join(f"“{name}”" for name in match.names[:3])
        origin = "" if match.line.cited else ", which neither you nor a tool had mentioned"
        reasons.append(f"{where} uses {listed} from it{origin}.")
    elif shared := _shared_words(match.line.text, match.shared):
        reasons.append(f"{where} repeats its words ({one_line(', '.join(shared), 80)}), which you had not used.")
    at = passage.flat.find(_flat(match.names[0])) if match.names else 0
    quote = f"…{passage.text[at - 60 :]}" if at > _PASSAGE // 2 else passage.text
    return replace(match.line, reason=" ".join(reasons), quote=one_line(quote, _PASSAGE), turn=passage.turn.number)


def _shared_words(text: str, shared: frozenset[str]) -> list[str]:
    found: list[str] = []
    for word in words(text):
        if has_unspaced(word):
            held = [word[at : at + 2] in shared or word[max(at - 1, 0) : at + 1] in shared for at in range(len(word))]
            found += "".join(letter if is_held else " " for letter, is_held in zip(word, held, strict=True)).split()
        elif shared.intersection(word_tokens(word)):
            found.append(word)
    return list(dict.fromkeys(found))
