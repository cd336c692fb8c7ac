"""What the recall commands have in common. `--help` loads them all, so they import the engine only when they run."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.plugins.recall.passages import Passage
from inspector.workspace import Workspace

if TYPE_CHECKING:
    from inspector.plugins.recall.memory import Recall

Call = Invocation[Workspace]


def is_run_by_codex() -> bool:
    return any(name in os.environ for name in ("CODEX_THREAD_ID", "CODEX_SANDBOX"))


@contextmanager
def opened(call: Call) -> Iterator[Recall]:
    from inspector.plugins.recall.memory import Recall

    with (
        terminal.progress() as progress,
        Recall(call.workspace, for_codex=is_run_by_codex(), consent=call.confirm, progress=progress) as recall,
    ):
        yield recall


def in_brief(passage: Passage) -> str:
    """Codex is never shown a part of a passage, which could say something else than the whole."""
    return passage.whole if is_run_by_codex() else terminal.shorten(passage.line)


def show_passages(passages: Iterable[Passage]) -> None:
    rows = [(each.id, f"{each.time:%Y-%m-%d}", standing(each), in_brief(each)) for each in passages]
    terminal.show(terminal.table(("id", "day", "state", "passage"), rows))


def standing(passage: Passage) -> str:
    return f"{passage.state}, private" if passage.private else passage.state
