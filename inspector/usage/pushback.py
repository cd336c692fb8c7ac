"""Tells when a turn objects to what a memory says.

"No, don't use npm, I told you pnpm" objects to the agent and sides with a memory that says pnpm. So a turn counts
only against a memory that asks for the very thing it rules out, or whose subject the user disowns.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from inspector.model.weights import Weights
from inspector.text.clauses import plain
from inspector.text.cues import cues
from inspector.text.meaning import read
from inspector.text.meaning.stance import orders, standing_alone
from inspector.text.tokens import tokens

_LONGEST_TURN = 600  # characters that are read; what follows in a long turn is a paste or a new task
_PHRASE_END = re.compile(r"[,;!?，；。！？\n—]|\.(?= |$)| but | instead| because| when | if ")
_VERB_LAST = re.compile("[\u3040-\u30ff\uac00-\ud7af]")  # Japanese and Korean name the thing before the objection


@dataclass(frozen=True, slots=True)
class Objection:
    """`subject` holds the tokens of what is objected to. It is empty for a bare "I never said that"."""

    subject: frozenset[str]
    disowns: bool
    omission: bool  # the agent left something out, which only a memory that says to leave it out can have caused


def objections_in(turn: str) -> tuple[Objection, ...]:
    text = turn[:_LONGEST_TURN].partition("```")[0]
    found = []
    for name in ("disowning", "objecting"):
        for start, end in cues.spans(name, text):
            if plain(text)[start:end].lower() != text[start:end].lower():
                continue  # inside a quotation
            disowns = name == "disowning"
            subject = _subject(text, start, end, disowns)
            if tokens(subject) or disowns:
                found.append(Objection(tokens(subject), disowns, not disowns and cues.has("omitting", subject)))
    return tuple(found)


def is_against(objection: Objection, memory: str, weights: Weights) -> bool:
    """Whether most of what the user objects to is something that the memory asks for."""
    said = tokens(memory) if objection.disowns else _asked_for(memory)
    shared = objection.subject & said
    if not shared or (objection.omission and not cues.has("omitting", memory)):
        return False
    if len(shared) >= 2:
        return max(weights.cover(objection.subject, said), weights.cover(said, shared)) >= 0.5
    is_name = bool(shared & tokens(" ".join(read(memory).names)))
    return weights.cover(objection.subject, said) >= 0.5 and (is_name or weights.cover(said, shared) >= 0.3)


def _subject(text: str, start: int, end: int, disowns: bool) -> str:
    """The phrase after the cue or, as in "Redis? I never said that", the one before it."""
    before = _PHRASE_END.split(text[:start].rstrip(" ,.?!，。？！"))[-1]
    if _VERB_LAST.search(text, start, end):
        return before
    deed = text[start:end].rpartition(" ")[2]  # "stop pushing": the verb is part of the subject
    after = f"{deed if deed.endswith('ing') else ''} {_PHRASE_END.split(text[end:].lstrip(' ,，'), maxsplit=1)[0]}"
    return before if disowns and not tokens(after) else after


@lru_cache(maxsize=1024)
def _asked_for(memory: str) -> frozenset[str]:
    """The tokens of its orders, less what they forbid. "Skip the tests" asks for the skipping."""
    asked: set[str] = set()
    for order in orders(memory):
        clause = standing_alone(memory, order.span)
        if not (order.is_barred or order.approval > 0):
            asked |= read(clause).wanted if cues.has("forbidding", clause) else tokens(clause)
    return frozenset(asked)
