"""Search results, as rows."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from inspector.gui.rows import Row
from inspector.model import Hit
from inspector.text.paths import project_name
from inspector.text.wording import day, dotted, who

if TYPE_CHECKING:
    from inspector.workspace import Workspace

LIMIT = 100
_BEFORE_MATCH = 26


class Results(NamedTuple):
    """The `data` of each row is its Hit."""

    memory: list[Row]
    conversations: list[Row]
    suggestion: str | None


def find(workspace: Workspace, query: str) -> Results:
    """From what is indexed so far: the window keeps the index up to date in another process."""
    result = workspace.search(query, LIMIT, update=False)
    memory = [_row(hit) for hit in result.hits if hit.entry]
    return Results(memory, [_row(hit) for hit in result.hits if not hit.entry], result.suggestion)


def _row(hit: Hit) -> Row:
    match = hit.spans[0][0] if hit.spans else 0
    cut = max(match - _BEFORE_MATCH, 0)
    cut = max(cut, hit.snippet.find(" ", cut, match) + 1) if cut else 0
    lead = "…" if cut else ""
    spans = tuple((start - cut + len(lead), end - cut + len(lead)) for start, end in hit.spans)
    about = dotted(who(hit.speaker) if hit.speaker else hit.file, project_name(hit.project or ""), day(hit.time))
    key, icon = (hit.entry, "memory") if hit.entry else (f"{hit.thread_id} {hit.turn}", "conversations")
    return Row(key, lead + hit.snippet[cut:], about, icon=icon, spans=spans, data=hit)
