"""What the conversation index knows across threads."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from inspector.model.memory import Layout


@dataclass(frozen=True, slots=True)
class Coverage:
    """`indexed` of the home's `threads` with a rollout have been read. `turns` counts their messages, each once."""

    indexed: int
    threads: int
    turns: int

    @property
    def is_complete(self) -> bool:
        return self.indexed >= self.threads


@dataclass(frozen=True, slots=True)
class MemoryBlock:
    """The text of the summary, as Codex sent it to one thread."""

    thread_id: str
    time: datetime
    cwd: str | None
    text: str
    turn: int
    layout: Layout | None  # of the store that its instructions name
