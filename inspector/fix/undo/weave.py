"""One file with every standing fix woven into it, so that any of them can be taken out, in any order.

A removed bullet stays in the weave as an empty cell that remembers its text. Its neighbours may come and go, by
other fixes or by Codex's hand, and it still knows where it belongs. Patches cannot do that: after two adjacent
bullets are removed, nothing in them says which came first.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from inspector.fix.files import exact_bytes, line_ending
from inspector.fix.plan.cutting import rebase
from inspector.fix.undo.pieces import (
    BOM,
    LONGEST_NAME,
    Outline,
    Place,
    align,
    closed,
    is_group,
    is_heading,
    key,
    name_of,
    places,
    split,
)
from inspector.text.blocks import scan

_OUTSIDE = ""  # the author of a change that no decision made
_PRESENT = "present"
_STILL_THE_SAME = 70  # percent alike, for a bullet that someone else edited
_SHORTEST_REPEAT = 8  # characters; shorter lines repeat by chance


class NoPlace(Exception):
    """An undo cannot put `line` back, because `missing` no longer stands above it. The decision `by` took that."""

    def __init__(self, line: str, missing: str, by: str = _OUTSIDE) -> None:
        self.line, self.missing, self.by = line.strip(), missing, by


@dataclass
class Revision:
    """What one step, `by` a decision or an outsider, made of a cell. `lost`: someone else has removed that text."""

    by: str
    text: str
    lost: bool = False


@dataclass
class Cell:
    """One piece of the file: what it was, and what each decision made of it. `born` is the era in which it came."""

    base: str
    born: int = 0
    steps: list[Revision] = field(default_factory=list)
    place: Place = ()

    @property
    def text(self) -> str:
        return self.steps[-1].text if self.steps else self.base

    @property
    def names(self) -> set[str]:
        """All that the places of other cells may call it."""
        return {name_of(text) for text in (self.base, *(step.text for step in self.steps)) if text}


@dataclass
class Weave:
    """`era` counts the times that someone else changed the file, and `eras` says in which each decision was made.
    `presence` is a cell for the file's existence. `mode` holds the permissions of a file that a decision removed.
    In `format` 1, a cell's place lacks the lead-ins that are not its parent bullets."""

    markdown: bool
    cells: list[Cell] = field(default_factory=list)
    presence: Cell = field(default_factory=lambda: Cell(""))
    era: int = 0
    eras: dict[str, int] = field(default_factory=dict)
    mode: int | None = None
    format: int = 2

    @classmethod
    def for_file(cls, path: Path) -> Weave:
        return cls(markdown=path.suffix.lower() in (".md", ".markdown"))

    def content(self) -> bytes | None:
        text = "".join(closed([cell.text for cell in self._visible()]))
        return exact_bytes(text) if text or self.presence.text else None

    def follow(self, data: bytes | None) -> None:
        """Take in whatever others did to the file since we last wrote it."""
        known = self.content()
        if data == known:
            return
        self.era += 1
        self._follow_renames(data)
        if data is None or known is None:
            self.presence = Cell("" if data is None else _PRESENT)
        for cell, text in self._rearranged(data, _STILL_THE_SAME):
            if not cell.steps:
                cell.base, cell.born = text, cell.born if key(text) == key(cell.base) else self.era
            elif text and key(text) != key(cell.text):
                cell.steps.append(Revision(_OUTSIDE, text))
            else:
                while not text and cell.steps[-1].by == _OUTSIDE:
                    cell.steps.pop()
                cell.steps[-1].text, cell.steps[-1].lost = text, cell.steps[-1].lost or not text
        self._tidy()

    def change(self, decision: str, data: bytes | None) -> None:
        """Record that a decision gave the file this content."""
        self.eras[decision] = self.era
        if bool(self.presence.text) != (data is not None) and not (data and self.content()):
            self.presence.steps.append(Revision(decision, "" if data is None else _PRESENT))
        self._note_places()
        for cell, text in self._rearranged(data, 0):
            if text != cell.text:
                cell.steps.append(Revision(decision, text))
        self._tidy()

    def undo(self, decision: str, rewriters: Collection[str] = ()) -> bool:
        """Take a decision out. False if some of what it wrote has been changed since, and so stays.

        A line that returns takes the place of the copy that one of the decisions `rewriters` has added.
        Raises NoPlace, after which the weave must not be saved.
        """
        era, whole, restored, cells = self.eras[decision], True, [], []
        for cell in self.cells:
            hidden = not cell.text
            clean, beside = _withdraw(cell, decision)
            whole &= clean
            cells += [beside, cell] if beside else [cell]
            restored += [beside] if beside else [cell] if hidden and cell.text else []
        self.cells = cells
        self.presence.steps = [step for step in self.presence.steps if step.by != decision]
        del self.eras[decision]
        if self.markdown and restored:
            self._require_lead_ins(restored)
            self._hide_copies(restored, rewriters)
        if era < self.era:
            self._fit_in(restored, era)
        self._tidy()
        return whole

    def took_text(self, decision: str) -> bool:
        """Whether undoing a decision would have words to put back."""
        return any(cell.base.strip() and any(step.by == decision for step in cell.steps) for cell in self.cells)

    def settle(self, decision: str) -> None:
        """Make a decision permanent, and forget the text that it took away."""
        for cell in (*self.cells, self.presence):
            for position, step in enumerate(cell.steps):
                if step.by == decision:
                    cell.steps[position] = Revision(_OUTSIDE, step.text)
        self.eras.pop(decision, None)
        self._tidy()

    def scrub(self, change: Callable[[str], str]) -> None:
        """Pass every text that the weave holds through `change`."""
        for cell in self.cells:
            cell.base, cell.place = change(cell.base), tuple(map(change, cell.place))
            for step in cell.steps:
                step.text = change(step.text)

    def dumps(self) -> str:
        cells = [asdict(cell) if cell.steps else [cell.base, cell.born] for cell in self.cells]
        return json.dumps({**vars(self), "cells": cells, "presence": asdict(self.presence)})

    @classmethod
    def loads(cls, text: str) -> Weave:
        fields = json.loads(text)
        cells = [
            Cell(*cell)
            if isinstance(cell, list)
            else Cell(cell["base"], cell["born"], [Revision(**step) for step in cell["steps"]], tuple(cell["place"]))
            for cell in (fields["presence"], *fields["cells"])
        ]
        weave = cls(**{"format": 1, **fields, "presence": cells[0], "cells": cells[1:]})
        if weave.format == 1:
            weave._complete_places()
        return weave

    def _complete_places(self) -> None:
        """Add the lead-ins that format 1 left out, by seeing where each changed cell stands among the old texts."""
        cells = [cell for cell in self.cells if cell.base]
        for cell, place in zip(cells, places([cell.base for cell in cells]) if self.markdown else (), strict=False):
            if cell.steps and place:
                with_no_prose = tuple(name for name in place if name in cell.place or is_heading(name))
                cell.place = place if with_no_prose == cell.place else cell.place
        self.format = 2

    def _visible(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.text]

    def _places(self) -> dict[int, Place | None]:
        """Where each visible cell stands now, by its `id`."""
        visible = self._visible()
        return dict(zip(map(id, visible), places([cell.text for cell in visible]), strict=True))

    def _outline(self) -> Outline:
        return Outline([cell.text for cell in self._visible()])

    def _rearranged(self, data: bytes | None, likeness: int) -> Iterator[tuple[Cell, str]]:
        """Each visible cell with its text in `data`, which may be empty, and a new cell for each new piece.

        New cells go ahead of the hidden ones beside them, so that a restored bullet never parts a parent from its
        new children.
        """
        old, self.cells = self.cells, []
        visible = [position for position, cell in enumerate(old) if cell.text]
        pieces = split(data or b"", markdown=self.markdown)
        reached = 0
        for was, now in align([old[position].text for position in visible], pieces, likeness):
            if was is None:
                self.cells.append(Cell("", self.era))
            else:
                self.cells += old[reached : visible[was] + 1]
                reached = visible[was] + 1
            yield self.cells[-1], "" if now is None else pieces[now]
        self.cells += old[reached:]

    def _note_places(self) -> None:
        if self.markdown:
            now = self._places()
            for cell in self._visible():
                cell.place = now[id(cell)] or ()

    def _follow_renames(self, data: bytes | None) -> None:
        changed = [cell for cell in self.cells if cell.steps and cell.place]
        if changed and data:
            old, new = self._outline(), Outline(split(data, markdown=True))
            successors = {place: old.successor(place, new) for place in {cell.place for cell in changed}}
            for cell in changed:
                cell.place = successors[cell.place]

    def _require_lead_ins(self, restored: list[Cell]) -> None:
        """A line must not return without a lead-in that another decision removed. One that it reworded will do."""
        now = self._places()
        standing = {name_of(cell.text) for cell in self._visible()}
        changed = {name: cell for cell in self.cells if cell.steps for name in cell.names}
        for cell in restored:
            for name in (name for name in cell.place if name in changed and name not in (now[id(cell)] or ())):
                above = changed[name]
                if above.text:
                    cell.place = tuple(name_of(above.text) if each == name else each for each in cell.place)
                elif not above.steps[-1].lost and (name not in standing or above.place == cell.place[:-1]):
                    raise NoPlace(cell.text, name, above.steps[-1].by)

    def _hide_copies(self, restored: list[Cell], rewriters: Collection[str]) -> None:
        lines = {key(cell.text) for cell in restored if _is_bullet(cell.text) and not _setting(cell.place)}
        for cell in self.cells:
            is_added = not cell.base and len(cell.steps) == 1 and cell.steps[0].by in rewriters
            if is_added and key(cell.text) in lines and not any(cell is each for each in restored):
                cell.steps[0].text = ""

    def _fit_in(self, restored: list[Cell], era: int) -> None:
        """Others have edited the file: add no second copy of a bullet, and keep each under its own lead-ins."""
        now = self._places() if self.markdown else {}
        returned = {
            (key(text), _setting(now.get(id(cell)) or cell.place))
            for cell in self.cells
            if cell.born > era
            for text in (cell.base, cell.text)
        }
        for cell in restored:
            if len(key(cell.text).strip()) >= _SHORTEST_REPEAT and (key(cell.text), _setting(cell.place)) in returned:
                cell.base, cell.steps = "", []
        waiting = [cell for cell in restored if self.markdown and scan(exact_bytes(cell.text))]
        for cell in waiting:
            cell.steps.append(Revision(_OUTSIDE, ""))
        for cell in waiting:
            self._reveal(cell, era)

    def _reveal(self, cell: Cell, era: int) -> None:
        """Show a hidden cell where it has its old place, and takes no other line under itself."""
        outline, visible = self._outline(), self._visible()
        before = dict(zip(map(id, visible), outline.places, strict=True))
        cell.steps.pop()
        newer = {id(each): before[id(each)] for each in visible if each.born > era}
        if self._has_places({**newer, id(cell): cell.place}):
            return
        standing = outline.standing_part(cell.place)
        added = self._with_lead_ins(cell, cell.place[len(standing) :])
        others = [each for each in self.cells if each is not cell]
        positions = {id(each): at for at, each in enumerate(others)}
        for gap in outline.gaps(standing):
            gap = max(gap, int(bool(visible) and visible[0].text == BOM))
            at = positions[id(visible[gap - 1])] + 1 if gap else 0
            for tail in ([], [self._blank()]):
                self.cells = [*others[:at], *added, *tail, *others[at:]]
                if self._has_places({**before, id(cell): cell.place}):
                    return
        raise NoPlace(cell.text, cell.place[-1] if cell.place else "the top of the file")

    def _has_places(self, wanted: dict[int, Place | None]) -> bool:
        return wanted.items() <= self._places().items()

    def _with_lead_ins(self, cell: Cell, missing: Place) -> list[Cell]:
        """The cell below new copies of what stood above it. A task group is not rebuilt: its project is not known."""
        cells, depth = [], sum(map(_is_bullet, cell.place[: len(cell.place) - len(missing)]))
        for name in missing:
            if is_group(name) or len(name) >= LONGEST_NAME:
                raise NoPlace(cell.text, name)
            line = Cell("  " * depth + name + self._blank().base, self.era)
            cells += [line] if _is_bullet(name) else [self._blank(), line]
            depth += _is_bullet(name)
        return [*cells, cell] if _is_bullet(cell.text) else [*cells, self._blank(), cell]

    def _blank(self) -> Cell:
        return Cell(line_ending("".join(cell.text for cell in self.cells)), self.era)

    def _tidy(self) -> None:
        for cell in (*self.cells, self.presence):
            while cell.steps and cell.steps[0].by == _OUTSIDE:
                cell.base = cell.steps.pop(0).text
        self.cells = [cell for cell in self.cells if cell.base or cell.steps]


def _is_bullet(piece: str) -> bool:
    return any(block.type == "bullet" for block in scan(exact_bytes(piece))[:1])


def _setting(place: Place) -> Place:
    """The part of a place that makes the same words another rule: the task group, and the lead-ins."""
    return tuple(name for name in place if is_group(name) or not is_heading(name) or name.startswith("###"))


def _withdraw(cell: Cell, decision: str) -> tuple[bool, Cell | None]:
    """Take a decision's step out of a cell, keeping the steps after it.

    Returns whether that went cleanly, and the old text as a cell of its own where an outsider's edit is in its way.
    """
    position = next((at for at, step in enumerate(cell.steps) if step.by == decision), None)
    if position is None:
        return True, None
    taken = cell.steps.pop(position)
    wanted, known, clean = cell.steps[position - 1].text if position else cell.base, taken.text, not taken.lost
    for at, step in enumerate(cell.steps[position:], position):
        merged = rebase(wanted, known, step.text)
        if merged is None and step.by == _OUTSIDE:
            beside = Cell(cell.base, cell.born, cell.steps[:at], cell.place)
            cell.steps = cell.steps[at:]
            return False, beside
        clean &= bool(merged)
        known, step.text = step.text, step.text if merged is None else merged
        wanted = step.text
    return clean, None
