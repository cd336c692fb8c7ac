"""Reads a sentence in which the user changes their mind: what they order now, and what they give up."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from inspector.model import Span
from inspector.text.clauses import plain
from inspector.text.cues import cues
from inspector.text.meaning.vocabulary import light_tokens, rivals_of
from inspector.text.tokens import tokens, word_set

_LONGEST_SENTENCE = 300
_NAME_AFTER = re.compile(r"[ `\"“]{0,3}([A-Za-z][\w+#-]{1,40})[`\"”]?(?: ([a-z]{1,20})\b([^,.;]{0,80}))?", re.ASCII)
_NAME_BEFORE = re.compile(r"([A-Za-z][\w+#-]{1,40})[`\"” ]{0,2}$", re.ASCII)
_NARROWING = frozenset({"for", "in", "on", "when", "if", "inside", "during", "after", "before", "between", "para"})
_PREFACE = re.compile(
    r"\b(?:from (?:now|here) on|going forward|in (?:the )?future|a partir de ahora|ab (?:jetzt|sofort)|désormais)\b,?",
    re.IGNORECASE,
)
_NONE = frozenset[str]()


@dataclass(frozen=True, slots=True)
class Turnabout:
    """`given_up` maps each name that the sentence drops to the tokens of the cases for which it does."""

    order: str
    given_up: dict[str, frozenset[str]]
    is_lasting: bool  # "from now on", and not a bare "instead"


def turnabout_in(text: str, span: Span) -> Turnabout | None:
    """`span` is one sentence of the turn `text`."""
    sentence = text[slice(*span)]
    if len(sentence) > _LONGEST_SENTENCE or sentence.startswith(">") or sentence.endswith(("?", "？")):
        return None
    voice = plain(sentence)
    lasting = cues.find("for_good", voice)
    # Inside a clause, 以后 is "after", and not "from now on".
    if lasting and voice[slice(*lasting)] == "以后" and not cues.has("lasting", voice):
        return None
    is_lasting = bool(lasting) or cues.has("retracting", plain(text[: span[0]][-_LONGEST_SENTENCE:]))
    if not (is_lasting or cues.has("correcting", voice)) or cues.has("hypothetical", voice):
        return None
    if cues.has("limiter", voice if is_lasting else text) or cues.has("hearsay", text):
        return None
    if cues.has("taken_back", text[span[1] :]):
        return None
    opening = cues.find("retracting", voice)
    order = " ".join(_PREFACE.sub(" ", sentence[opening[1] if opening else 0 :]).split()).lstrip(",:; ")
    # A passing "use a list instead of a set" is about one line of code. Only a known tool counts there.
    given_up = {name: cases for name, cases in _given_up(sentence, voice, is_lasting) if is_lasting or _is_tool(name)}
    return Turnabout(order, given_up, is_lasting)


def _is_tool(name: str) -> bool:
    return bool(rivals_of(name))


def _given_up(sentence: str, voice: str, is_lasting: bool) -> Iterator[tuple[str, frozenset[str]]]:
    adopted = dict(_named_after("adopting", sentence, voice)) if is_lasting else {}
    # Taking up one tool gives up its rivals, but not those that the sentence also speaks of.
    said = tokens(sentence)
    yield from ((rival, adopted[name]) for name in adopted for rival in rivals_of(name) if not tokens(rival) <= said)
    yield from _named_after("leaving", sentence, voice)
    for start, _ in cues.spans("left", voice):
        if found := _NAME_BEFORE.search(sentence, max(start - 45, 0), start):
            yield found[1].lower(), _NONE


def _named_after(cue: str, sentence: str, voice: str) -> Iterator[tuple[str, frozenset[str]]]:
    """Each name that follows a cue of the class, with the cases to which the sentence limits it."""
    for start, end in cues.spans(cue, voice):
        found = _NAME_AFTER.match(sentence, end)
        # "Don't stop using it" and "done with the XML report" give up nothing.
        if found is None or cues.has("negation", voice[max(start - 10, 0) : start + 1].rpartition(",")[2]):
            continue
        name, following, rest = found[1].lower(), found[2] or "", found[3] or ""
        if following in _NARROWING or (following == "to" and cue == "adopting"):  # "use uv to build the docs"
            yield name, _NONE if cues.has("everywhere", rest) else tokens(rest) - light_tokens()
        elif not following or following in word_set("common") | word_set("light") | {"everywhere", "anywhere"}:
            yield name, _NONE
