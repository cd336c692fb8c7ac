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
_BEFORE_MATCH = 50


class Results(NamedTuple):
    """The `data` of each row under a group is its Hit."""

    rows: list[Row]
    suggestion: str | None


def find(workspace: Workspace, query: str) -> Results:
    """From what is indexed so far: the window keeps the index up to date in another process."""
    result = workspace.search(query, LIMIT, update=False)
    groups = {
        "In memory": [_row(hit) for hit in result.hits if hit.entry],
        "In conversations": [_row(hit) for hit in result.hits if not hit.entry],
    }
    rows = [Row(title, title, badge=str(len(rows)), children=tuple(rows)) for title, rows in groups.items() if rows]
    return Results(rows, result.suggestion)


def _row(hit: Hit) -> Row:
    cut = max(hit.spans[0][0] - _BEFORE_MATCH, 0) if hit.spans else 0
    lead = "…" if cut else ""
    spans = tuple((start - cut + len(lead), end - cut + len(lead)) for start, end in hit.spans)
    about = dotted(who(hit.speaker) if hit.speaker else hit.file, project_name(hit.project or ""), day(hit.time))
    key, icon = (hit.entry, "memory") if hit.entry else (f"{hit.thread_id} {hit.turn}", "conversations")
    return Row(key, lead + hit.snippet[cut:], about, icon=icon, spans=spans, data=hit)
