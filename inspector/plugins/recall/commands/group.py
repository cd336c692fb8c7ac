"""What the recall commands have in common. `--help` loads them all, so they import the engine only when they run."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation, yes_option
from inspector.plugins.recall.passages import Passage
from inspector.workspace import Workspace

if TYPE_CHECKING:
    from inspector.plugins.recall.memory import Recall

Call = Invocation[Workspace]


@click.group()
@click.pass_obj
def recall(call: Call) -> None:
    """Store passages, and recall them by meaning."""
    call.needs_home = False


def command(name: str | None = None, **settings: Any) -> Callable[[Callable[..., None]], click.Command]:
    return lambda function: yes_option(recall.command(name, **settings)(click.pass_obj(function)))


def is_run_by_codex() -> bool:
    return any(name in os.environ for name in ("CODEX_THREAD_ID", "CODEX_SANDBOX"))


@contextmanager
def opened(call: Call) -> Iterator[Recall]:
    from inspector.plugins.recall.memory import Recall

    with (
        terminal.progress() as progress,
        Recall(call.workspace, for_codex=is_run_by_codex(), consent=call.confirm, progress=progress) as memory,
    ):
        yield memory


def in_brief(passage: Passage) -> str:
    """Codex is never shown a part of a passage, which could say something else than the whole."""
    return passage.whole if is_run_by_codex() else terminal.shorten(passage.line)


def show_passages(passages: Iterable[Passage]) -> None:
    rows = [(each.id, f"{each.time:%Y-%m-%d}", each.standing, in_brief(each)) for each in passages]
    terminal.show(terminal.table(("id", "day", "state", "passage"), rows))
