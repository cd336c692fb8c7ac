"""What a text rules out, and what it asks for."""

from __future__ import annotations

import re
from functools import lru_cache

from inspector.model import Span
from inspector.text.clauses import plain
from inspector.text.cues import cues
from inspector.text.tokens import tokens
from inspector.text.words import word_set

_NEGATION_END = re.compile(
    r"[;；。，]|\.(?= |$)|, (?:and|but|use|prefer|just)\b| (?:but|when|whenever|if|because) |->|→"
)
_WITHOUT = re.compile(r"\b(?:without|unless|until|before)\b|除非|未经", re.IGNORECASE)
_LEAVING_OUT = ("skip", "omit", "leave out")
_PHRASE = re.compile(r"[^;；。，、,.]*$")
_LIST = re.compile(r"\bn?or\b|或")
_LEAD_IN = re.compile(r" ?(?:(?:do )?(?:any of )?(?:these|this|the following)(?: things)?)?[:：]", re.IGNORECASE)


def negations(text: str) -> list[Span]:
    """The words that rule out what follows them, in the writer's own voice."""
    return sorted(span for name in ("negation", "ruling_out", "contrast") for span in cues.spans(name, plain(text)))


@lru_cache(maxsize=4096)
def ruled_out(text: str) -> tuple[Span, ...]:
    """The stretches that the text rules out. "Never X without Y" asks for Y before X, and rules out neither."""
    masked = plain(text)
    spans: list[Span] = []
    reached = 0
    last = [] if text.isascii() else list(cues.spans("ruled_out_last", masked))
    for start, end in sorted([*negations(text), *last]):
        if start < reached:
            continue
        if (start, end) in last:
            phrase = _PHRASE.search(masked, max(reached, start - 80), start)
            spans.append((phrase.start() if phrase else start, start))
            reached = end
            continue
        reached = _reach(masked, end)
        proviso = _WITHOUT.search(masked, end, reached)
        if proviso is None:
            spans.append((end, reached))
        elif masked[start:end].lower().startswith(_LEAVING_OUT):  # "skip X before Y" still rules out X
            reached = proviso.start()
            spans.append((end, reached))
    return tuple(spans)


def _reach(masked: str, start: int) -> int:
    """Where a negation ends. After "Never do these:" it covers all that follows."""
    stop = None if _LEAD_IN.match(masked, start) else _NEGATION_END.search(masked, start)
    end = stop.start() if stop else len(masked)
    before, *rest = masked[start:end].split(", ")
    is_spliced = len(rest) == 1 and rest[0].partition(" ")[0] in word_set("verbs") and not _LIST.search(rest[0])
    return start + len(before) if is_spliced and not _LEAD_IN.match(before) else end  # "do not guess, read it"


@lru_cache(maxsize=4096)
def stances(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The tokens that a text asks for, and those that it rules out."""
    negated = ruled_out(text)
    edges = [0, *(edge for span in negated for edge in span), len(text)]
    wanted = tokens(" ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)))
    return wanted, tokens(" ".join(text[start:end] for start, end in negated)) - wanted


def without_additive(text: str) -> str:
    """Without its "not just the fix", which neither asks for the fix nor rules it out."""
    found = cues.find("additive", plain(text))
    return text[: found[0]] + text[_reach(plain(text), found[1]) :] if found else text


def is_negated(text: str) -> bool:
    """Whether it rules something out by more than a contrast, such as "…, not pounds"."""
    contrasts = {end for _, end in cues.spans("contrast", plain(text))}
    return any(start not in contrasts for start, _ in ruled_out(text))


def standing_alone(text: str, span: Span) -> str:
    """A part of a text, behind the ban that covers it: "never delete tags", from "never push, delete tags, or …"."""
    masked, part = plain(text), text[slice(*span)]
    for start, end in _bans(text):
        reach = _reach(masked, end)
        if end <= span[0] < reach and (_LEAD_IN.match(masked, end) or _LIST.search(masked, span[0] - 4, reach)):
            return f"{text[start:end].lstrip(', ')} {part}"
    return part


@lru_cache(maxsize=512)
def _bans(text: str) -> list[Span]:
    return sorted([*negations(text), *cues.spans("needs_approval", plain(text))])
