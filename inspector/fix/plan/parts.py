"""Whether some words of an entry can be parted from the rest, without changing what either says.

When in doubt they cannot: the user can always reword the entry instead.
"""

from __future__ import annotations

import re

from inspector.model import Span
from inspector.text.clauses import plain, sentence_spans, split_rule
from inspector.text.cues import cues
from inspector.text.meaning import body, is_report, terms
from inspector.text.tokens import HANGUL, KANA
from inspector.text.words import word_set

_BETWEEN_SEMICOLONS = re.compile(r"[^;；\s][^;；]*")
_ITEM_END = re.compile(r"[,;，、；。]|\. | (?:and|or|nor|but) ")
_PAUSE = re.compile(r"[,，、:：]")
_COLON = re.compile(r":(?:\s|$)|：")
_FIRST_WORD = re.compile(r"\W*(?:(?:and|but|then|always)\W+)*(\w*)", re.IGNORECASE)
_VERB_COMES_LAST = re.compile(f"[{KANA}{HANGUL}]")


def statement_spans(text: str) -> list[Span]:
    """The sentences of a text, parted again at semicolons. A report and what Codex drew from it are one."""
    if is_report(text):
        return [body(text)]
    masked = plain(text)
    found = (each.span() for sentence in _sentences(text) for each in _BETWEEN_SEMICOLONS.finditer(masked, *sentence))
    return [span for span in found if _has_words(masked, *span)]


def can_cut(text: str, span: Span) -> bool:
    """Whether the rest keeps its bans and its conditions without these words."""
    masked, (start, end) = plain(text), span
    touched = _touched(statement_spans(text), span)
    if not touched:
        return True
    first, last = touched[0][0], touched[-1][1]
    words, has_head, has_tail = masked[start:end], _has_words(masked, first, start), _has_words(masked, end, last)
    if _opens_with("limiting", words) and _has_words(masked, 0, start):
        return False
    if not has_head and not has_tail:
        sentence_end = _touched(_sentences(text), span)[-1][1]
        is_opening = _COLON.search(words) or (_PAUSE.search(words) and not _is_order(words))
        return not (is_opening and _has_words(masked, end, sentence_end)) and not _opens_with("limiting", masked[last:])
    trigger_end = first + split_rule(text[first:last])[0][1]
    if start < trigger_end or _VERB_COMES_LAST.search(masked, first, last):
        return False
    if cues.has("governing", words):
        is_own_clause = masked[first:start].rstrip().endswith((",", "，", " and", " but"))
        return is_own_clause and not has_tail and _opens_with("banning", words)
    return has_head or (_is_order(words) and _is_order(masked[end:last]))


def stands_alone(text: str, span: Span) -> bool:
    """Whether these words mean by themselves what they mean in the text."""
    masked, (start, end) = plain(text), span
    touched, sentences = _touched(statement_spans(text), span), _touched(_sentences(text), span)
    if not touched or not sentences or _opens_with("limiting", masked[start:end]):
        return False
    earlier, later = masked[sentences[0][0] : start], masked[end : touched[-1][1]]
    if _COLON.search(earlier) or cues.has("governing", f"{earlier} {later}") or cues.has("limiting", masked[end:]):
        return False
    if any(split_rule(text[first:last])[0][1] for first, last in statement_spans(text) if first < start):
        return False
    if _PAUSE.search(earlier) and not _is_order(earlier):
        return False
    starts_clean = not _has_words(masked, touched[0][0], start) or (_is_order(earlier) and _is_order(masked[start:]))
    return starts_clean and (not _has_words(masked, end, touched[-1][1]) or _is_order(later))


def other_items(text: str, claim: str) -> list[str]:
    """The clauses and list items of a text that are not mostly in the claim's words."""
    items = ((item, terms(item)) for item in _ITEM_END.split(text))
    return [item for item, held in items if held and 2 * len(held & terms(claim)) <= len(held)]


def _sentences(text: str) -> list[Span]:
    start, end = body(text)
    inner = text[start:end].replace("\n", " ")
    spans = [(0, len(inner))] if is_report(text) else sentence_spans(inner, skip_quotes=True)
    return [(start + first, start + last) for first, last in spans]


def _touched(spans: list[Span], span: Span) -> list[Span]:
    return [each for each in spans if each[0] < span[1] and span[0] < each[1]]


def _has_words(masked: str, start: int, end: int) -> bool:
    return any(letter.isalnum() or letter == "▪" for letter in masked[start:end])


def _opens_with(cue: str, words: str) -> bool:
    found = cues.find(cue, words)
    return found is not None and words[: found[0]].strip(" \n.,;(，；。（") in ("", "and")


def _is_order(words: str) -> bool:
    found = _FIRST_WORD.match(words)
    return found is not None and found[1].lower() in word_set("verbs")
