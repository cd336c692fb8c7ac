"""Jobs that plan a fix, and that list what the user can choose from before it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from inspector.gui.rows import Row
from inspector.model import Entry, Kind, Layer, Span
from inspector.text.paths import project_key, project_name
from inspector.text.wording import day, dotted, one_line, place

if TYPE_CHECKING:
    from inspector.model.plan import Plan
    from inspector.workspace import Workspace

_MOST_CHOICES = 200


def plan_demote(workspace: Workspace, entries: Sequence[Entry], span: Span | None) -> Plan:
    return workspace.fixes.plan_demote(entries, span)


def draft(workspace: Workspace, entry: Entry, condition: str | None) -> str:
    return workspace.fixes.draft(entry, condition)


def plan_reword(workspace: Workspace, entry: Entry, wording: str, span: Span | None) -> Plan:
    return workspace.fixes.plan_reword(entry, wording, span)


def plan_restrict(workspace: Workspace, entries: Sequence[Entry], project: str, span: Span | None, whole: bool) -> Plan:
    """With `whole`, all the other entries of that project go along."""
    if whole:
        return workspace.fixes.plan_restrict([*entries, *workspace.fixes.project_entries(project)], project)
    return workspace.fixes.plan_restrict(entries, project, span)


def plan_retire(workspace: Workspace, entries: Sequence[Entry], project: str) -> Plan:
    return workspace.fixes.plan_retire([*entries, *workspace.fixes.project_entries(project)], project)


def plan_move(workspace: Workspace, entries: Sequence[Entry], project: str | None, span: Span | None) -> Plan:
    return workspace.fixes.plan_move(entries, project, span)


def plan_replace(workspace: Workspace, older: Entry, newer: str) -> Plan:
    return workspace.fixes.plan_replace(older, newer)


def plan_forget(workspace: Workspace, thread_id: str) -> Plan:
    return workspace.fixes.plan_forget(thread_id)


def plan_again(workspace: Workspace, entry_id: str) -> Plan:
    return workspace.fixes.plan_again(entry_id)


def project_choices(workspace: Workspace, entry: Entry, likeliest: str | None) -> list[Row]:
    """The entry's own projects first, then the others by their last use. A row's key is the folder."""
    activity = workspace.conversations.activity()
    folders = [
        *filter(None, [likeliest]),
        *workspace.why(entry.id).projects,
        *entry.projects,
        *sorted(activity, key=activity.__getitem__, reverse=True),
        *(summary.cwd for summary in workspace.store.summaries if summary.cwd),
    ]
    distinct: dict[str, str] = {}
    for folder in folders:
        distinct.setdefault(project_key(folder), folder)
    return [Row(folder, project_name(folder), folder, icon="folder") for folder in distinct.values()][:_MOST_CHOICES]


def thread_choices(workspace: Workspace, entry: Entry) -> list[Row]:
    """The conversations that an entry came from."""
    rows = {}
    for source in workspace.why(entry.id).sources:
        if source.thread_id:
            thread = workspace.conversations.thread(source.thread_id)
            title = one_line(thread.title if thread else "") or source.rollout_summary or source.thread_id
            about = dotted(project_name(source.project or ""), day(source.time))
            rows[source.thread_id] = Row(source.thread_id, title, about, icon="conversations")
    return list(rows.values())


def successor_choices(workspace: Workspace, older: Entry, named: Sequence[str]) -> list[Row]:
    """The entries that could take over: those that a finding has `named`, then by the words that they share."""
    from inspector.text.tokens import tokens

    words = tokens(older.text)
    candidates = [
        entry
        for entry in workspace.entries()
        if entry != older
        and (entry.id in named or entry.layer is Layer.NOTES or entry.kind in (Kind.PREFERENCE, Kind.TIP, older.kind))
        and entry.layer in (Layer.INDEX, Layer.NOTES)
        and not entry.is_own_note
    ]
    candidates.sort(key=lambda entry: (entry.id not in named, -len(words & tokens(entry.text)), not entry.is_sent))
    return [Row(entry.id, one_line(entry.text), place(entry)) for entry in candidates[:_MOST_CHOICES]]
