"""What reading a rollout gives: its rows, and the state from which to go on."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from inspector.model import Channel, Citation, Layout, Speaker


class Row(NamedTuple):
    """A turn as its own file has it. It is the `part`-th thing said in the `length` bytes at `offset`."""

    position: int
    speaker: Speaker
    channel: Channel
    text: str
    partial: bool
    time: float | None
    ordinal: int | None
    offset: int
    length: int
    part: int = 0
    citation: Citation | None = None
    layout: Layout | None = None


@dataclass
class Reading:
    """What is known of a file so far, and all that is needed to go on. Plain JSON values only."""

    offset: int = 0
    lines: int = 0
    turns: int = 0
    id: str | None = None
    cwd: str | None = None
    source: str = ""
    title: str = ""
    created: float | None = None
    updated: float | None = None
    parent_id: str | None = None
    forked_from: str | None = None
    memory_mode: str | None = None
    base: str | None = None  # the key of the file that holds its past, up to the ordinal `base_end`
    base_end: int = 0
    copied_from: str | None = None  # the thread whose lines open this file
    own_start: int | None = None  # the first ordinal that is no copy
    own_offset: int | None = None  # where the first task began that is younger than the thread
    withdrawn: list[list[int]] = field(default_factory=list)  # ranges of positions
    prompts: list[int] = field(default_factory=list)  # where the latest exchanges begin
    unpaired: dict[str, int] = field(default_factory=dict)  # messages of which one copy has been seen
    replying: bool = False
    questions: list[str] = field(default_factory=list)  # calls that the user has yet to answer
    bad_lines: int = 0
    faults: dict[str, list[int]] = field(default_factory=dict)  # what is wrong: its first line, and how many
    stopped: str | None = None  # why the rest of the file was refused

    def problems(self) -> list[str]:
        found = [
            f"Line {first} {fault}{f', like {count - 1} more' if count > 1 else ''}. The rest was read."
            for fault, (first, count) in self.faults.items()
        ]
        if self.stopped:
            what = f"It was read only up to line {self.lines:,}" if self.lines else "It was skipped"
            found.append(f"{what}: {self.stopped}.")
        return found
