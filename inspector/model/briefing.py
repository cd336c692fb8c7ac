"""What Codex hands to the model at the start of a task."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class SentSummary:
    """The summary as it is injected.

    `size` counts the bytes of the whole trimmed file. When that is over `limit`, `marker` stands between `head` and
    `tail` in place of `cut`, which spans `cut_lines` of the file. When nothing is sent, `withheld` says why.
    """

    limit: int
    size: int = 0
    head: str = ""
    marker: str = ""
    tail: str = ""
    cut: str = ""
    cut_lines: tuple[int, int] | None = None
    withheld: str | None = None

    @property
    def text(self) -> str:
        return self.head + self.marker + self.tail

    @property
    def budget(self) -> str:
        if self.withheld:
            return "Nothing is sent"
        over = f", {len(self.cut.encode()):,} cut out" if self.cut else ""
        return f"{self.size:,} of {self.limit:,} bytes ({self.size / self.limit:.0%}){over}"


@dataclass(frozen=True, slots=True)
class AgentsFile:
    """One file of instructions. `text` is what Codex takes from it, and `note` says why that is not all of it."""

    path: Path
    is_global: bool
    text: str = ""
    size: int = 0
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Briefing:
    """`instructions` is the text of `agents_files` as Codex joins it."""

    project: Path | None
    summary: SentSummary
    agents_files: tuple[AgentsFile, ...]
    instructions: str
