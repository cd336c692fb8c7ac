"""A file as a list of pieces (bullets, paragraphs and the lines between them), and the place of each.

Joining the pieces gives the file's exact text. A place is the headings and lead-ins above a piece, outermost first.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, takewhile

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from inspector.codex.references import THREAD_ID, cwd_folders
from inspector.fix.files import exact_bytes, exact_text, line_ending
from inspector.text.blocks import scan
from inspector.text.context import add_context
from inspector.text.paths import project_key

BOM = "\ufeff"
_MOST_COMPARISONS = 40_000
Place = tuple[str, ...]
LONGEST_NAME = 200
_HEADING = re.compile(r"#{1,6}\s")
_TASK_TAG = re.compile(r"\s*\[Task \d+\]")


def split(data: bytes, *, markdown: bool) -> list[str]:
    position = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
    parts = [data[:position]]
    for block in scan(data) if markdown else ():
        parts += [*data[position : block.start].splitlines(keepends=True), data[block.start : block.end]]
        position = block.end
    return [exact_text(part) for part in (*parts, *data[position:].splitlines(keepends=True)) if part]


def key(piece: str) -> str:
    """Equal for pieces that differ only in their line endings."""
    return piece.replace("\r\n", "\n").rstrip("\r\n")


def closed(pieces: Sequence[str]) -> list[str]:
    """A piece that was once the last line gets a line ending when another follows it."""
    ending = line_ending("".join(pieces))
    ended = (piece if piece.endswith(("\n", "\r")) or piece == BOM else piece + ending for piece in pieces[:-1])
    return [*ended, *pieces[-1:]]


def align(old: Sequence[str], new: Sequence[str], likeness: int) -> Iterator[tuple[int | None, int | None]]:
    """Positions in order: (old, new) for a piece that stayed or was edited, (old, None) and (None, new) otherwise.

    An edited piece is at least `likeness` percent like its old self.
    """
    first, second = list(map(key, old)), list(map(key, new))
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


def name_of(piece: str) -> str:
    """How a piece is known in the places of those under it."""
    return key(piece).strip()[:LONGEST_NAME]


def is_heading(name: str) -> bool:
    return _HEADING.match(name) is not None


def is_group(name: str) -> bool:
    return is_heading(name) and name.lstrip("# ").casefold().startswith("task group")


def places(pieces: Sequence[str]) -> list[Place | None]:
    """The place of each piece. It is None for a blank line, and for a piece that has run into the one before it."""
    parts = [exact_bytes(piece) for piece in closed(pieces)]
    data = b"".join(parts)
    starts = {start: at for at, start in enumerate(accumulate(map(len, parts[:-1]), initial=0))}
    blocks = [block for block in scan(data) if block.start in starts]
    add_context(blocks, data, lambda block: block.text == "v1")
    found: list[Place | None] = [None] * len(pieces)
    headings: list[tuple[int, str]] = []
    parents: list[tuple[int, str]] = []
    for block in blocks:
        at = starts[block.start]
        parents = [(end, name) for end, name in parents if block.start < end]
        if block.type == "heading":
            headings = [(level, name) for level, name in headings if level < block.level]
        found[at] = tuple(name for _, name in (*headings, *parents))
        if block.type == "heading":
            headings.append((block.level, name_of(pieces[at])))
        elif block.nested_end:
            parents.append((block.nested_end, name_of(pieces[at])))
    return found


class Outline:
    """The pieces of a file, with the place of each."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self.pieces, self.places = pieces, places(pieces)
        self.heads: dict[Place, list[int]] = {(): [-1]}
        self._under: dict[Place, list[int]] = {}
        for at, place in enumerate(self.places):
            if place is not None:
                self.heads.setdefault((*place, name_of(pieces[at])), []).append(at)
                for depth in range(len(place) + 1):
                    self._under.setdefault(place[:depth], []).append(at)

    def standing_part(self, place: Place) -> Place:
        """As much of a place as the file still has."""
        return next(place[:depth] for depth in range(len(place), -1, -1) if place[:depth] in self.heads)

    def gaps(self, place: Place) -> Iterator[int]:
        """Positions at which a piece might be put under `place`, the most natural first."""
        under = self._under.get(place, [])
        subheading = next((at for at in under if is_heading(self.pieces[at])), len(self.pieces))
        own = [at for at in under if at < subheading]
        if own:
            yield from (own[-1] + 1, own[0])
        yield self.heads[place][0] + 1
        if under:
            yield under[-1] + 1

    def successor(self, place: Place, new: Outline) -> Place:
        """What `new` calls a place of this outline: a renamed heading or lead-in is known by what stands under it."""
        now: Place = ()
        for depth, name in enumerate(place, 1):
            if (*now, name) not in new.heads:
                name = self._renamed(place[:depth], new, now) or name
            now = (*now, name)
        return now

    def _renamed(self, place: Place, new: Outline, parent: Place) -> str | None:
        others = set(self._under.get((), ())).difference(self._under.get(place, ()))
        signs = self._signs(self._under.get(place, ())) - self._signs(others)
        scores: Counter[str] = Counter()
        for head in new.heads:
            is_alike = head and head[:-1] == parent and is_heading(head[-1]) == is_heading(place[-1])
            if is_alike and (*place[:-1], head[-1]) not in self.heads and self._projects(place) == new._projects(head):
                shared = signs & new._signs(new._under.get(head, ()))
                has_its_thread = is_group(place[-1]) and any(THREAD_ID.fullmatch(sign) for sign in shared)
                if shared and (has_its_thread or len(shared) * 2 >= len(signs)):
                    scores[head[-1]] = len(shared)
        return next((name for name, _ in scores.most_common(1)), None)

    def _signs(self, positions: Collection[int]) -> set[str]:
        """The lines, less the task tags that Codex renumbers, and the threads that they name."""
        lines = {_TASK_TAG.sub("", name_of(self.pieces[at])) for at in positions if not is_heading(self.pieces[at])}
        return lines.union(*(THREAD_ID.findall(self.pieces[at]) for at in positions))

    def _projects(self, place: Place) -> set[str]:
        lines = (self.pieces[at] for at in self._under.get(place, ()))
        return {project_key(folder) for line in lines if line.startswith("applies_to:") for folder in cwd_folders(line)}
