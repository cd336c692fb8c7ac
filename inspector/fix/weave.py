"""One file with every standing fix woven into it, so that any of them can be taken out, in any order.

A removed bullet stays in the weave as an empty cell that remembers its text. Its neighbours may come and go, by
other fixes or by Codex's hand, and it still knows where it belongs. Patches cannot do that: after two adjacent
bullets are removed, nothing in them says which came first.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field

from inspector.fix.disk import encode
from inspector.fix.phrasing import rebase
from inspector.fix.pieces import Place, align, join, key, name_of, places, split

_OUTSIDE = ""  # the author of a change that no decision made
_PRESENT = "present"
_STILL_THE_SAME = 70  # percent alike, for a bullet that someone else edited
_SHORTEST_REPEAT = 8  # characters; shorter lines repeat by chance


@dataclass
class Step:
    """`lost` says that someone else removed the text that the step wrote."""

    by: str
    text: str
    lost: bool = False


@dataclass
class Cell:
    """One piece of the file: what it was, and what each decision made of it. `born` is the era in which it came."""

    base: str
    born: int = 0
    steps: list[Step] = field(default_factory=list)
    place: Place = ()

    @property
    def text(self) -> str:
        return self.steps[-1].text if self.steps else self.base


@dataclass
class Weave:
    """`era` counts the times that someone else changed the file, and `eras` says in which each decision was made.
    `presence` is a cell for the file's existence. `mode` holds the permissions of a file that a decision removed."""

    markdown: bool
    cells: list[Cell] = field(default_factory=list)
    presence: Cell = field(default_factory=lambda: Cell(""))
    era: int = 0
    eras: dict[str, int] = field(default_factory=dict)
    mode: int | None = None

    def content(self) -> bytes | None:
        text = join([cell.text for cell in self.cells if cell.text])
        return encode(text) if text or self.presence.text else None

    def follow(self, data: bytes | None) -> None:
        """Take in whatever others did to the file since we last wrote it."""
        known = self.content()
        if data == known:
            return
        self.era += 1
        if data is None or known is None:
            self.presence = Cell("" if data is None else _PRESENT)
        for cell, text in self._rearranged(data, _STILL_THE_SAME):
            if not cell.steps:
                cell.base, cell.born = text, cell.born if key(text) == key(cell.base) else self.era
            elif text and key(text) != key(cell.text):
                cell.steps.append(Step(_OUTSIDE, text))
            else:
                while not text and cell.steps[-1].by == _OUTSIDE:
                    cell.steps.pop()
                cell.steps[-1].text, cell.steps[-1].lost = text, cell.steps[-1].lost or not text
        self._tidy()

    def change(self, decision: str, data: bytes | None) -> None:
        """Record that a decision gave the file this content."""
        self.eras[decision] = self.era
        if bool(self.presence.text) != (data is not None) and not (data and self.content()):
            self.presence.steps.append(Step(decision, "" if data is None else _PRESENT))
        self._note_places()
        for cell, text in self._rearranged(data, 0):
            if text != cell.text:
                cell.steps.append(Step(decision, text))
        self._tidy()

    def undo(self, decision: str) -> bool:
        """Take a decision out. False if some of what it wrote has been changed since, and so stays."""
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
        if era < self.era:
            self._fit_in(restored, era)
        self._tidy()
        return whole

    def settle(self, decision: str) -> None:
        """Make a decision permanent, and forget the text that it took away."""
        for cell in (*self.cells, self.presence):
            for position, step in enumerate(cell.steps):
                if step.by == decision:
                    cell.steps[position] = Step(_OUTSIDE, step.text)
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
            else Cell(cell["base"], cell["born"], [Step(**step) for step in cell["steps"]], tuple(cell["place"]))
            for cell in (fields["presence"], *fields["cells"])
        ]
        return cls(**{**fields, "presence": cells[0], "cells": cells[1:]})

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
            visible = [cell for cell in self.cells if cell.text]
            for cell, place in zip(visible, places([cell.text for cell in visible]), strict=True):
                cell.place = place

    def _fit_in(self, restored: list[Cell], era: int) -> None:
        """Others have edited the file: add no second copy of a bullet, and keep each under its own heading."""
        returned = {key(text) for cell in self.cells if cell.born > era for text in (cell.base, cell.text)}
        for cell in restored:
            if len(key(cell.text).strip()) >= _SHORTEST_REPEAT and key(cell.text) in returned:
                cell.base, cell.steps = "", []
            elif cell.place:
                self._move_to_place(cell)

    def _move_to_place(self, cell: Cell) -> None:
        visible = [each for each in self.cells if each.text]
        last = None
        for each, place in zip(visible, places([each.text for each in visible]), strict=True):
            if each is cell:
                if place == cell.place:
                    return
            elif cell.place in (place, (*place, name_of(each.text))) or (
                place[: len(cell.place)] == cell.place and not place[len(cell.place)].startswith("#")
            ):
                last = last if each.text.startswith("#") and place == cell.place else each
        if last is not None:
            self.cells = [each for each in self.cells if each is not cell]
            self.cells.insert(next(at for at, each in enumerate(self.cells) if each is last) + 1, cell)

    def _tidy(self) -> None:
        for cell in (*self.cells, self.presence):
            while cell.steps and cell.steps[0].by == _OUTSIDE:
                cell.base = cell.steps.pop(0).text
        self.cells = [cell for cell in self.cells if cell.base or cell.steps]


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
