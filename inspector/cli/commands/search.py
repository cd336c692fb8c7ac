from __future__ import annotations

import click

from inspector.extension import terminal
from inspector.extension.commands import FREE_TEXT, Invocation
from inspector.model import Hit, SearchResult
from inspector.present.serialise import hit_json
from inspector.text.paths import project_name
from inspector.text.wording import day, who
from inspector.workspace import Workspace


@click.command("search", context_settings=FREE_TEXT)
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 100_000), default=50, metavar="N", help="At most this many hits [50].")
@click.pass_obj
def command(call: Invocation[Workspace], words: tuple[str, ...], limit: int) -> None:
    """Search memory and conversations.

    A query may hold "a phrase", a prefix*, project:NAME and layer:NAME. The index is brought up to date first.
    """
    with terminal.progress() as progress:
        call.workspace.index(progress)
    result = call.workspace.search(" ".join(words), limit, update=False)
    call.emit({"hits": [hit_json(hit) for hit in result.hits], "suggestion": result.suggestion}, lambda: _show(result))


def _show(result: SearchResult) -> None:
    for title, in_memory in (("In memory", True), ("In conversations", False)):
        hits = [hit for hit in result.hits if (hit.entry is not None) == in_memory]
        if hits:
            terminal.show(terminal.text(f"{title} ({len(hits)})", "bold"))
            for hit in hits:
                snippet = terminal.text(hit.snippet.replace("\n", " "), spans=hit.spans, highlight="bold yellow")
                label = terminal.line("  ", (hit.entry or hit.thread_id or "", "cyan"), "  ", (_place(hit), "dim"))
                terminal.show(label, terminal.indent(snippet, 4))
            terminal.show()
    if not result.hits:
        terminal.show("Nothing was found.")
    if result.suggestion:
        terminal.show(terminal.line("Did you mean: ", (result.suggestion, "bold")))


def _place(hit: Hit) -> str:
    if hit.speaker is None:
        return hit.file or ""
    project = hit.project and f"in {project_name(hit.project)}"
    return ", ".join(filter(None, (who(hit.speaker), day(hit.time), project, f"turn {hit.turn}" if hit.turn else "")))
