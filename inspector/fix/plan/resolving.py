"""Turns the ids and names in a request into entries, folders and files."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from inspector.context import Context
from inspector.fix.plan.edits import one_line
from inspector.fix.plan.moving import instructions_file
from inspector.fix.projects import project_entries, project_folder
from inspector.model import Action, Entry, InspectorError
from inspector.model.plan import Request
from inspector.text.paths import user_path


def resolved(context: Context, request: Request) -> Request:
    """The request in a form that means the same when it is planned again later."""
    entries = entries_of(context, request.entries)
    if request.action in (Action.RESTRICT, Action.RETIRE):
        request = replace(request, project=_folder(context, one_line(request.project, "project's folder")))
    if request.whole_project:
        spared = entries_of(context, request.spared)
        own = project_entries(context, request.project)
        if not own and not entries:
            raise InspectorError(
                f"No preference or tip of the summary comes from {request.project} alone. Name entries by id."
            )
        entries = entries_of(context, (entry for entry in (*entries, *own) if entry not in spared))
        request = replace(request, span=None, whole_project=False, spared=())
    if request.action is Action.MOVE:
        request = replace(request, to=instructions_file(context.home, request.to))
    if request.newer is not None:
        (newer,) = entries_of(context, [request.newer])
        if newer in entries:
            raise InspectorError("An entry cannot replace itself. Name the older entry, then the newer one.")
        request = replace(request, newer=newer)
    return replace(request, entries=entries)


def entries_of(context: Context, given: Iterable[Entry | str]) -> tuple[Entry, ...]:
    return tuple(dict.fromkeys(context.entry(each) if isinstance(each, str) else each for each in given))


def _folder(context: Context, project: str) -> str:
    """A relative path is taken from here. Anything else may be a name, or a path on another machine."""
    path, known = user_path(project), project_folder(context, project)
    is_relative = project.startswith((".", "~")) or (known == project and path.is_dir())
    return str(path.resolve()) if is_relative and not Path(project).is_absolute() else known
