"""The parts of a bullet: when it applies, what it concludes, and the separate claims in that."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from inspector.model import Span
from inspector.text.cues import cues
from inspector.text.quotes import mask_quotes
from inspector.text.tokens import TAG, tokens, word_set

_ARROW = re.compile(r"->|→|=>")
_SO = re.compile(r", so(?! that)(?= )")  # after a report, it stands for an arrow
_OPENING = re.compile(r"(?:when(?:ever)?|if|for|in|on|after|before|during|while|once)\b|[当如若对在]", re.IGNORECASE)
_COMMA = re.compile(r"[,，:：]")
# It opens with the marks and looks back from there, which lets `re` skip the words between them.
_SENTENCE_END = re.compile(
    r"[.!?。！？؟\n](?:(?<![.!?])|(?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!: \d.)(?<!\n\d.)[.!?]{0,8}(?=\s|$))"
)
_JOINT = re.compile(
    r"(?P<hard>[;；。]|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)\.(?= )|->|→|，(?=并|且|同时|但))"
    r"|(?P<tail>,(?= (?:each with|because|since|after|as they|which) ))"
    r"|(?P<comma_and>, (?:and|but)(?: then)?(?= ))"
    r"|(?:,(?: then)?| and(?: then)?| but|:)(?= (?P<next>[\w'’]{1,20}))"
)
_MOST_JOINTS = 100
_EDGE = " \t\n,，:：;；.。-–—"


def untagged(text: str) -> str:
    """Without `[Task N]` and `[ad-hoc note]`."""
    return TAG.sub("", text).strip()


def from_note(text: str) -> bool:
    return any("note" in tag.lower() for tag in TAG.findall(text))


@lru_cache(maxsize=512)
def plain(text: str) -> str:
    """The text in the writer's own voice: quotations and tags are blanked, and every position is kept."""
    return TAG.sub(lambda tag: " " * len(tag[0]), mask_quotes(text))


def trim(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip(_EDGE))
    return start, start + len(piece.strip(_EDGE))


def split_rule(text: str) -> tuple[Span, Span]:
    """A bullet's trigger ("when the user said …"), which may be empty, and its conclusion."""
    masked = plain(text)
    cut = _ARROW.search(masked) or (_SO.search(masked) if "user" in masked.partition(", so ")[0] else None)
    if cut is None and _OPENING.match(masked):
        cut = _trigger_comma(masked)
    if cut is None or not masked[cut.end() :].strip(_EDGE):
        return (0, 0), trim(masked, 0, len(masked))
    return trim(masked, 0, cut.start()), trim(masked, cut.end(), len(masked))


def _trigger_comma(masked: str) -> re.Match[str] | None:
    """The first comma that an order follows, since a trigger may hold a list; else just the first."""
    commas = list(_COMMA.finditer(masked.partition(";")[0], 0, 400))
    ordering = (comma for comma in commas if _is_order(_next_word(masked, comma.end())))
    return next(ordering, commas[0] if commas else None)


def report_part(text: str) -> str:
    """What a line says happened, without the conclusion that Codex drew from it."""
    masked = plain(text)
    arrow, hedge = _ARROW.search(masked), cues.find("concluding", masked)
    end = min(arrow.start() if arrow else len(masked), hedge[0] if hedge and hedge[0] > 12 else len(masked))
    return text[slice(*trim(masked, 0, end))]


def head(text: str, span: Span) -> Span:
    """A conclusion up to its first contrast, such as "instead of"."""
    contrast = cues.find("contrast", plain(text)[slice(*span)])
    return trim(text, span[0], span[0] + contrast[0]) if contrast and contrast[0] else span


@lru_cache(maxsize=512)
def clause_spans(text: str) -> tuple[Span, ...]:
    """The separate claims of a bullet's conclusion, in order, without the words that join them."""
    masked = plain(text)
    start, end = split_rule(text)[1]
    spans: list[Span] = []
    for joint in islice(_JOINT.finditer(masked, start, end), _MOST_JOINTS):
        if joint["next"] and not _is_order(joint["next"]):
            continue
        before = masked[start : joint.start()]
        is_list = joint["comma_and"] and "," in before and not _is_order(_next_word(masked, joint.end()))
        if is_list or before.count("(") > before.count(")"):
            continue
        span = trim(masked, start, joint.start())
        if len(tokens(text[slice(*span)])) >= (1 if joint["hard"] else 2):
            spans.append(span)
            start = joint.end()
    last = trim(masked, start, end)
    if spans and len(tokens(text[slice(*last)])) < 2 and masked[spans[-1][1]] not in ";；":
        last = spans.pop()[0], end
    return (*spans, last) if last[1] > last[0] else tuple(spans)


def sentence_spans(text: str, *, skip_quotes: bool = False) -> list[Span]:
    """Sentences with their closing marks. With `skip_quotes`, none ends inside a quotation."""
    spans, start = [], 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(plain(text) if skip_quotes else text)), len(text)]:
        piece = text[start:end]
        if piece.strip():
            spans.append((start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return spans


def is_question(said: str) -> bool:
    """A real one, and no order that is put politely."""
    return cues.has("asking", said.strip()) and (cues.has("asking_why", said) or not cues.has("polite_order", said))


def _next_word(text: str, start: int) -> str:
    return "".join(text[start : start + 30].split()[:1])


def _is_order(word: str) -> bool:
    return word.lower() in word_set("verbs")
