"""Edits within one bullet: taking out the words that the user chose, and keeping two edits of the same bullet apart."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz.distance import LCSseq, Postfix, Prefix

from inspector.model import Span
from inspector.text.clauses import sentence_spans, split_rule
from inspector.text.tokens import TAG, UNSPACED

_TOKEN = re.compile(rf"[^\W{UNSPACED}]++|\s++|.", re.DOTALL)
_LONGEST = 20_000  # tokens; beyond it only the common start and end are looked for
_SIGNS = " \t\r\n,;:.!?，；：。、！？"
_STOPS = ".!?。！？"
_JOINING = ("and", "but", "then", "->", "→", "=>", "—", "–", "并且", "同时", "并", "且", "但")
_MARKER = re.compile(r"[ \t]*+(?:[-*+•]|\d{1,9}[.)])[ \t]++")

Hunk = tuple[int, int, str]  # put the string in the place of start:end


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
    first, second = _TOKEN.findall(old), _TOKEN.findall(new)
    if max(len(first), len(second)) > _LONGEST:
        head = Prefix.similarity(old, new)
        tail = Postfix.similarity(old[head:], new[head:])
        return [(head, len(old) - tail, new[head : len(new) - tail])]
    offsets = [0]
    for token in first:
        offsets.append(offsets[-1] + len(token))
    return [(offsets[a], offsets[b], "".join(second[c:d])) for a, b, c, d in _gaps(first, second)]


def _gaps(first: Sequence[str], second: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    numbers: dict[str, int] = {}
    one, two = ([numbers.setdefault(token, len(numbers)) for token in side] for side in (first, second))
    at_first = at_second = 0
    for start_first, start_second, size in LCSseq.editops(one, two).as_matching_blocks():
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
