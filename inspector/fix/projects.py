"""Which entries belong to one project."""

from __future__ import annotations

from inspector.context import Context
from inspector.model import Entry, InspectorError, Kind, Origin
from inspector.text.cues import cues
from inspector.text.paths import project_key, project_name, same_project


def project_folder(context: Context, project: str) -> str:
    """The folder as memory spells it, for a path or a project's bare name. An unknown one stays as it is."""
    store = context.store
    spelled = [*(each.cwd for each in store.summaries), *(each for group in store.groups for each in group.projects)]
    folders = {project_key(folder): folder for folder in spelled if folder}
    if project_key(project) in folders:
        return project
    named = [folder for folder in folders.values() if project_name(folder).casefold() == project.casefold()]
    if len(named) > 1:
        raise InspectorError(f"The name {project!r} fits {' and '.join(named)}. Give the project's folder.")
    return named[0] if named else project


def project_entries(context: Context, project: str) -> list[Entry]:
    """Leaves out what the user asked Codex to remember, or said holds everywhere."""
    found = []
    for entry in context.store.entries:
        if entry.is_sent and entry.kind in (Kind.PREFERENCE, Kind.TIP):
            receipt = context.tracer.trace(entry)
            folders = entry.projects or (() if receipt.weak else receipt.projects)
            typed = (quote.text for quote in receipt.quotes if quote.speaker == "user")
            is_general = receipt.origin is Origin.NOTE or any(cues.has("everywhere", words) for words in typed)
            if folders and not is_general and all(same_project(folder, project) for folder in folders):
                found.append(entry)
    return found
