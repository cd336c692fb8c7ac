from __future__ import annotations

import click

from inspector.extension import terminal
from inspector.extension.commands import Invocation
from inspector.text.wording import count
from inspector.workspace import Workspace


@click.command("index")
@click.pass_obj
def command(call: Invocation[Workspace]) -> None:
    """Bring the search index up to date.

    Only what changed is read. Ctrl+C stops it, and the next run goes on from there.
    """
    with terminal.progress() as progress:
        counts = call.workspace.index(progress)
    threads, turns = count(counts.threads, "thread"), count(counts.turns, "turn")
    call.emit(
        {"threads": counts.threads, "turns": counts.turns, "entries": counts.entries},
        lambda: terminal.show(f"The index holds {count(counts.entries, 'entry', 'entries')}, {threads} and {turns}."),
    )
