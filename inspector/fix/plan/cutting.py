"""Takes words out of one bullet, if that changes neither what they say nor what the rest says."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from rapidfuzz.distance import LCSseq, Postfix, Prefix

from inspector.model import Span
from inspector.text.clauses import plain, sentence_spans, split_rule
from inspector.text.cues import cues
from inspector.text.meaning import body, is_report, terms
from inspector.text.tokens import HANGUL, KANA, TAG, UNSPACED, deferred, word_set

_TOKEN = deferred(rf"(?s)[^\W{UNSPACED}]++|\s++|.")
_LONGEST = 20_000  # tokens; beyond it only the common start and end are looked for
_SIGNS = " \t\r\n,;:.!?，；：。、！？"
_STOPS = ".!?。！？"
_JOINING = ("and", "but", "then", "->", "→", "=>", "—", "–", "并且", "同时", "并", "且", "但")
_MARKER = re.compile(r"[ \t]*+(?:[-*+•]|\d{1,9}[.)])[ \t]++")

Hunk = tuple[int, int, str]  # put the string in the place of start:end


# Whether words can be parted from the rest. When in doubt they cannot: the user can reword the entry instead.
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
    return [span for span in found if _has_letters(masked, *span)]


def can_cut(text: str, span: Span) -> bool:
    """Whether the rest keeps its bans and its conditions without these words."""
    masked, (start, end) = plain(text), span
    touched = _touched(statement_spans(text), span)
    if not touched:
        return True
    first, last = touched[0][0], touched[-1][1]
    words, has_head, has_tail = masked[start:end], _has_letters(masked, first, start), _has_letters(masked, end, last)
    if _opens_with("limiting", words) and _has_letters(masked, 0, start):
        return False
    if not has_head and not has_tail:
        sentence_end = _touched(_sentences(text), span)[-1][1]
        is_opening = _COLON.search(words) or (_PAUSE.search(words) and not _is_order(words))
        return not (is_opening and _has_letters(masked, end, sentence_end)) and not _opens_with(
            "limiting", masked[last:]
        )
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
    starts_clean = not _has_letters(masked, touched[0][0], start) or (_is_order(earlier) and _is_order(masked[start:]))
    return starts_clean and (not _has_letters(masked, end, touched[-1][1]) or _is_order(later))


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


def _has_letters(masked: str, start: int, end: int) -> bool:
    return any(letter.isalnum() or letter == "▪" for letter in masked[start:end])


def _opens_with(cue: str, words: str) -> bool:
    found = cues.find(cue, words)
    return found is not None and words[: found[0]].strip(" \n.,;(，；。（") in ("", "and")


def _is_order(words: str) -> bool:
    found = _FIRST_WORD.match(words)
    return found is not None and found[1].lower() in word_set("verbs")


# Cutting them out, and merging two edits of one bullet.


def cut(text: str, spans: Iterable[Span]) -> str:
    """The text without these spans and the signs that joined them to it. Empty if no word is left."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and _skip_joints(text, merged[-1][1], 1) >= start:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    for start, end in reversed(merged):
        text = _cut_one(text, start, end)
    return text if _has_words(text) else ""


def _cut_one(text: str, start: int, end: int) -> str:
    start, end = _skip(text, start, 1, end), _skip(text, end, -1, start)
    left, right = _skip_joints(text, start, -1), _skip_joints(text, end, 1)
    before, after = text[left:start], text[end:right]
    if not _has_words(text[right:]):  # the end: the closing stop and the tags stay
        closed = any(sign in before for sign in _STOPS)
        blank = after[len(after.rstrip()) :]
        return text[:left] + (before.rstrip() + blank if closed else after.lstrip(" ,;，；") or blank) + text[right:]
    if not _has_words(text[:left]):
        return text[:start] + text[right:]
    # Of the two joints the stronger one stays, but a condition keeps its comma and so its hold on what follows.
    is_stronger = _strength(after) > _strength(before) and not (_follows_condition(text, start) and "." not in after)
    return text[:left] + (after if is_stronger else before) + text[right:]


def _follows_condition(text: str, position: int) -> bool:
    start, end = next((span for span in sentence_spans(text) if span[1] > position), (0, 0))
    condition, conclusion = split_rule(text[start:end])
    return condition[1] > 0 and start + conclusion[0] == position


def _strength(joint: str) -> int:
    for strength, signs in ((5, ("->", "→", "=>")), (4, _STOPS), (3, ";；:："), (2, ("and", "but")), (1, ",，、")):
        if any(sign in joint for sign in signs):
            return strength
    return 0


def _has_words(text: str) -> bool:
    marker = _MARKER.match(text)
    return any(map(str.isalnum, TAG.sub("", text[marker.end() if marker else 0 :])))


def _skip(text: str, position: int, step: int, limit: int) -> int:
    """Past the spaces and signs at `position`, forwards or backwards. A dot that opens a name (`.env`) is no sign."""
    while position != limit:
        at = position - (step < 0)
        if text[at] not in _SIGNS or (text[at] == "." and text[at + 1 : at + 2].isalnum()):
            break
        position += step
    return position


def _skip_joints(text: str, position: int, step: int) -> int:
    while True:
        position = _skip(text, position, step, len(text) if step > 0 else 0)
        for word in _JOINING:
            start = position if step > 0 else position - len(word)
            neighbours = text[max(start - 1, 0) : start] + text[start + len(word) : start + len(word) + 1]
            if start >= 0 and text.startswith(word, start) and not (word.isascii() and neighbours.strip(_SIGNS)):
                position += step * len(word)
                break
        else:
            return position


def hunks(old: str, new: str) -> list[Hunk]:
    """The edits that turn `old` into `new`, in order, by whole words."""
    first, second = _TOKEN().findall(old), _TOKEN().findall(new)
    if max(len(first), len(second)) > _LONGEST:
        head = Prefix.similarity(old, new)
        tail = Postfix.similarity(old[head:], new[head:])
        return [(head, len(old) - tail, new[head : len(new) - tail])]
    offsets = list(accumulate(map(len, first), initial=0))
    return [(offsets[a], offsets[b], "".join(second[c:d])) for a, b, c, d in _gaps(first, second)]


def _gaps(first: Sequence[str], second: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    at_first = at_second = 0
    for start_first, start_second, size in LCSseq.editops(first, second).as_matching_blocks():
        if size and not "".join(first[start_first : start_first + size]).strip() and start_first > at_first:
            continue  # a lone space between two edits does not part them
        if (at_first, at_second) != (start_first, start_second):
            yield at_first, start_first, at_second, start_second
        at_first, at_second = start_first + size, start_second + size


def splice(text: str, edits: Iterable[Hunk]) -> str:
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def rebase(original: str, edited: str, later: str) -> str | None:
    """Make in `original` the change that turned `edited` into `later`. None if the two changes collide."""
    if not later or later == edited:
        return later and original
    if not original:
        return None
    theirs = hunks(edited, later)
    if not any(new.strip(_SIGNS) for _, _, new in theirs):
        words = [edited[start:end].strip(_SIGNS) for start, end, _ in theirs]
        if all(word and original.count(word) == 1 for word in words):
            return cut(original, [(original.index(word), original.index(word) + len(word)) for word in words]) or None
    ours = hunks(edited, original)
    collide = any((a < d and c < b) or (a, b) == (c, d) for a, b, _ in ours for c, d, _ in theirs)
    return None if collide else splice(edited, [*ours, *theirs])
