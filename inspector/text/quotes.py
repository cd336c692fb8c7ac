"""Quotations inside memory text, and where they stand in a turn."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from inspector.model import Span
from inspector.text.cues import cues
from inspector.text.tokens import LONGEST_TEXT, lowered

_QUOTED = re.compile(
    r'“[^“”]{1,600}”|"[^"]{1,600}"|「[^「」]{1,600}」|『[^『』]{1,600}』|«[^«»]{1,600}»|„[^„“]{1,600}“|`[^`]{1,600}`'
    # Each branch opens with a plain character, which lets `re` skip to the next one.
    + "".join(rf"|{mark}(?<!\w.)[^‘’'\s][^‘’']{{1,300}}[’'](?!\w)" for mark in "‘'")
)
_ELLIPSIS = re.compile(r"\.{3,}+|…+|\ufffd+| / ")
_NOT_LETTERS = re.compile(r"[\W_]+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_LETTER = re.compile(r"[^\W_]")
_CODE = re.compile(r"[=(){}<>|$\\]|(?:^| )--?\w|\w/\w")
_MISREAD_AS = ("gbk", "cp1252", "cp1256", "cp874", "cp1251", "shift_jis")
_FUZZY_SCORE = 85


def mask_quotes(text: str) -> str:
    """The text with everything quoted blanked out, at the same length, so that cues and cuts skip it."""
    return _QUOTED.sub(lambda found: "▪" * len(found[0]), text[:LONGEST_TEXT])


def quotations(text: str) -> list[Span]:
    """Where the text claims to give someone's words, without the marks. Code in backticks is no quotation."""
    spans = []
    for found in _QUOTED.finditer(text[:LONGEST_TEXT]):
        inner = found[0][1:-1]
        if found[0][0] != "`" or not inner.isascii() or (len(inner.split()) >= 3 and not _CODE.search(inner)):
            spans.append((found.start() + 1, found.end() - 1))
    return spans


def is_assent(text: str) -> bool:
    """A bare "ok", or the number of an option: the content is in the message that it answers."""
    if len(text) > 20:
        return False
    for start, end in reversed([*cues.spans("assent", text)]):
        text = f"{text[:start]} {text[end:]}"
    return len(squeeze(text)) <= 1


def squeeze(text: str) -> str:
    """Only the letters and digits, in lower case."""
    bare = lowered(text).encode(errors="replace").translate(None, _ASCII_MARKS).decode()
    return bare if bare.isascii() else _NOT_LETTERS.sub("", bare)


@lru_cache(maxsize=1024)
def needles(quotation: str) -> tuple[str, ...]:
    """What to search for: the longest unbroken piece, then its repairs if it may be mojibake.

    Empty when the quotation is so short that it would match anywhere.
    """
    readings = [quotation, *(() if quotation.isascii() else _repairs(quotation))]
    pieces = (squeeze(longest_piece(reading)) for reading in readings)
    return tuple(piece for piece in pieces if len(piece) >= (8 if piece.isascii() else 4))


def longest_piece(quotation: str) -> str:
    """Of the pieces between the places where something was left out."""
    return max(_ELLIPSIS.split(quotation), key=lambda piece: len(squeeze(piece)))


def quoted_needles(text: str) -> list[str]:
    """One needle for each quotation in the text."""
    return [needle for start, end in quotations(text) for needle in needles(text[start:end])[:1]]


def _repairs(text: str) -> list[str]:
    repairs = []
    for encoding in _MISREAD_AS:
        repaired = text.encode(encoding, "replace").decode("utf-8", "replace")
        if sum(letter > "\x7f" and letter != "\ufffd" for letter in repaired) > 2 * repaired.count("\ufffd"):
            repairs.append(re.sub(".?\ufffd", "\ufffd", repaired))  # the letter before a lost byte is wrong too
    return repairs


def find_needle(needle: str, squeezed: str, *, fuzzy: bool) -> Span | None:
    """Where a needle stands in squeezed text: exactly, or with `fuzzy` also with a few letters changed."""
    if (start := squeezed.find(needle)) >= 0:
        return start, start + len(needle)
    if not fuzzy or len(needle) < (14 if needle.isascii() else 7) or len(squeezed) < 0.8 * len(needle):
        return None
    from rapidfuzz.fuzz import partial_ratio_alignment

    found = partial_ratio_alignment(needle, squeezed[:LONGEST_TEXT], score_cutoff=_FUZZY_SCORE)
    return (found.dest_start, found.dest_end) if found and found.dest_end > found.dest_start else None


def unsqueeze(text: str, span: Span) -> Span:
    """Carry a span of `squeeze(text)` back to `text`."""
    letters = _LETTER.finditer(text)
    first = next(islice(letters, span[0], None), None)
    last = first if span[1] - span[0] == 1 else next(islice(letters, span[1] - span[0] - 2, None), None)
    return first.start() if first else 0, last.end() if last else len(text)
