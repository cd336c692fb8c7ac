"""Where a piece of Markdown stands, and where it belongs after someone else has rearranged the file.

A place is the headings and lead-ins above a piece, outermost first, as they are written.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

from inspector.codex.references import THREAD_ID, cwd_folders
from inspector.fix.undo.pieces import closed, key
from inspector.fix.write.disk import encode
from inspector.text.blocks import scan
from inspector.text.context import add_context
from inspector.text.paths import project_key

Place = tuple[str, ...]

LONGEST_NAME = 200
_HEADING = re.compile(r"#{1,6}\s")
_TASK_TAG = re.compile(r"\s*\[Task \d+\]")


def name_of(piece: str) -> str:
    """How a piece is known in the places of those under it."""
    return key(piece).strip()[:LONGEST_NAME]


def is_heading(name: str) -> bool:
    return _HEADING.match(name) is not None


def is_group(name: str) -> bool:
    return is_heading(name) and name.lstrip("# ").casefold().startswith("task group")


def places(pieces: Sequence[str]) -> list[Place | None]:
    """The place of each piece. It is None for a blank line, and for a piece that has run into the one before it."""
    parts = [encode(piece) for piece in closed(pieces)]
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
