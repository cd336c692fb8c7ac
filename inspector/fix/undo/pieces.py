"""A file as a list of pieces: bullets, paragraphs and the lines between them.

A piece is a string in which invalid bytes are lone surrogates, so that joining the pieces gives the same bytes.
"""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from itertools import takewhile

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from inspector.fix.write.disk import decode
from inspector.text.blocks import scan

BOM = "\ufeff"
_MOST_COMPARISONS = 40_000


def split(data: bytes, *, markdown: bool) -> list[str]:
    position = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
    parts = [data[:position]]
    for block in scan(data) if markdown else ():
        parts += [*data[position : block.start].splitlines(keepends=True), data[block.start : block.end]]
        position = block.end
    return [decode(part) for part in (*parts, *data[position:].splitlines(keepends=True)) if part]


def key(piece: str) -> str:
    """Equal for pieces that differ only in their line endings."""
    return piece.replace("\r\n", "\n").rstrip("\r\n")


def line_ending(text: str) -> str:
    """The one that most of a text's lines have."""
    if "\n" not in text:
        return "\r" if "\r" in text else "\n"
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def closed(pieces: Sequence[str]) -> list[str]:
    """A piece that was once the last line gets a line ending when another follows it."""
    ending = line_ending("".join(pieces))
    ended = (piece if piece.endswith(("\n", "\r")) or piece == BOM else piece + ending for piece in pieces[:-1])
    return [*ended, *pieces[-1:]]


def align(old: Sequence[str], new: Sequence[str], likeness: int) -> Iterator[tuple[int | None, int | None]]:
    """Positions in order: (old, new) for a piece that stayed or was edited, (old, None) and (None, new) otherwise.

    An edited piece is at least `likeness` percent like its old self.
    """
    numbers: dict[str, int] = {}
    first, second = ([numbers.setdefault(key(piece), len(numbers)) for piece in side] for side in (old, new))
    at_old = at_new = 0
    for start_old, start_new, size in LCSseq.editops(first, second).as_matching_blocks():
        yield from _pair(old, new, range(at_old, start_old), range(at_new, start_new), likeness)
        yield from ((start_old + step, start_new + step) for step in range(size))
        at_old, at_new = start_old + size, start_new + size


def _pair(
    old: Sequence[str], new: Sequence[str], gone: range, come: range, likeness: int
) -> Iterator[tuple[int | None, int | None]]:
    comparable = len(gone) * len(come) <= _MOST_COMPARISONS
    reached = gone.start
    unpaired: list[int] = []
    for position in come:
        candidates = range(reached, gone.stop) if comparable else ()
        score, best = max(((_likeness(old[at], new[position]), -at) for at in candidates), default=(-1.0, 0))
        if score < likeness:
            unpaired.append(position)
            continue
        yield from _replaced(range(reached, -best), unpaired, new)
        yield -best, position
        reached, unpaired = 1 - best, []
    yield from _replaced(range(reached, gone.stop), unpaired, new)


def _replaced(gone: range, come: list[int], new: Sequence[str]) -> Iterator[tuple[int | None, int | None]]:
    """New pieces take the place of those that went, except the indented ones that belong to the piece before."""
    children = list(takewhile(lambda at: new[at].startswith((" ", "\t")), come))
    yield from ((None, at) for at in children)
    yield from ((at, None) for at in gone[:1])
    yield from ((None, at) for at in come[len(children) :])
    yield from ((at, None) for at in gone[1:])


def _likeness(first: str, second: str) -> float:
    if not first.strip() or not second.strip() or BOM in (first, second):
        return -1.0
    return fuzz.ratio(first[:2000], second[:2000])
