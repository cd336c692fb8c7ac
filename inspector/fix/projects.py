"""Which entries belong to one project."""

from __future__ import annotations

from inspector.context import Context
from inspector.model import Entry
from inspector.projects import ownership


def project_folder(context: Context, project: str) -> str:
    return ownership.project_folder(context.store, project)


def project_entries(context: Context, project: str) -> list[Entry]:
    return ownership.project_entries(context.store, context.receipt, project)
