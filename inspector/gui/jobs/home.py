"""Jobs about the home as a whole."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector.model import Layout, Problem, Progress

if TYPE_CHECKING:
    from inspector.workspace import Workspace


class Overview(NamedTuple):
    """The first of `notices` says which store is shown."""

    path: Path
    bare: bool
    layout: Layout
    active: Layout
    layouts: list[Layout]
    notices: list[str]
    recovered: list[str]


class RuleSummary(NamedTuple):
    name: str
    title: str
    finds: str


def overview(workspace: Workspace) -> Overview:
    home = workspace.home
    notices, recovered = workspace.notices(), list(workspace.recovered)
    return Overview(home.path, home.bare, home.layout, home.active, home.layouts, notices, recovered)


def catch_up(workspace: Workspace, progress: Progress) -> list[Problem]:
    """All the slow work that nothing waits for. Each part resumes where a cancelled run stopped."""
    progress("Indexing", 0, 0)
    workspace.history.record()
    workspace.index(progress)
    problems = workspace.usage.update(progress)
    prepare_audit(workspace, progress)
    return [*problems, *workspace.conversations.problems]


def prepare_audit(workspace: Workspace, progress: Progress) -> None:
    """Fills the audit's cache from another process, so that the window's own worker stays free to answer."""
    workspace.reload()
    workspace.audit(progress)


def end_interim(workspace: Workspace) -> None:
    workspace.end_interim()


def rules(workspace: Workspace) -> list[RuleSummary]:
    return [RuleSummary(rule.name, rule.title, rule.finds) for rule in workspace.rules()]


def save_settings(workspace: Workspace, values: dict[str, object]) -> None:
    for key, value in values.items():
        workspace.settings.set(key, value)


def erase(workspace: Workspace, everything: bool) -> None:
    workspace.erase(everything=everything)


def export_report(
    workspace: Workspace, path: Path, format: str, share: bool, show_secrets: bool, progress: Progress
) -> Path:
    from inspector.present.export import export

    progress("Writing the report", 0, 0)
    return export(workspace, path, format, share=share, show_secrets=show_secrets, progress=progress)
