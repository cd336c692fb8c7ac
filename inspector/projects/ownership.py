"""Whose project is this? Every part of the app asks here.

`origin_folders` says where an entry was learnt, and `confined_to` where it is meant to hold.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from inspector.model import Entry, Kind, Origin, Receipt, Speaker, Store
from inspector.text.cues import cues
from inspector.text.paths import is_below, is_project, project_name, same_project


def origin_folders(entry: Entry, receipt: Receipt | None) -> tuple[str, ...]:
    """The folders that its place in the file ties it to, or else those of the threads that surely stand behind it."""
    return entry.projects or (receipt.projects if receipt and not receipt.weak else ())


def confined_to(entry: Entry, receipt: Receipt | None) -> tuple[str, ...]:
    """The folders that the file ties it to, or else the one that it came from. None if it was meant for all."""
    folders = origin_folders(entry, receipt)
    if entry.projects or receipt is None:
        return folders
    if len(folders) != 1 or not is_project(folders[0]) or entry.kind is Kind.PROFILE or _is_for_all(entry, receipt):
        return ()
    typed = _typed(receipt)
    is_local = project_name(folders[0]) in entry.text or _any_has("this_project", [entry.text, *typed])
    return folders if is_local or not _any_has("lasting", typed) else ()


def project_entries(store: Store, trace: Callable[[Entry], Receipt], *project: str) -> list[Entry]:
    """The summary's preferences and tips that come from one project's folders alone, and were not meant for all."""
    found = []
    for entry in store.entries:
        if entry.is_sent and entry.kind in (Kind.PREFERENCE, Kind.TIP):
            receipt = trace(entry)
            folders = origin_folders(entry, receipt)
            if folders and all_among(folders, project) and not _is_for_all(entry, receipt):
                found.append(entry)
    return found


def any_among(folders: Iterable[str], projects: Sequence[str]) -> bool:
    return any(same_project(folder, project) for folder in folders for project in projects)


def all_among(folders: Iterable[str], projects: Sequence[str]) -> bool:
    return all(any_among([folder], projects) for folder in folders)


def is_outside(folder: str, projects: Sequence[str]) -> bool:
    """Whether a working folder is neither one of the projects nor inside one. With no projects, nothing is outside."""
    return bool(projects) and not any(is_below(folder, project) for project in projects)


def _is_for_all(entry: Entry, receipt: Receipt) -> bool:
    """The user asked Codex to remember it, or said that it holds everywhere."""
    return receipt.origin is Origin.NOTE or _any_has("everywhere", [entry.text, *_typed(receipt)])


def _typed(receipt: Receipt) -> list[str]:
    return [quote.text for quote in receipt.quotes if quote.speaker is Speaker.USER]


def _any_has(cue: str, texts: Iterable[str]) -> bool:
    return any(cues.has(cue, text) for text in texts)
