"""Jobs about the home as a whole."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector.gui.entries.jobs import audit_of, entry_detail
from inspector.gui.worker import may_lag, report_progress
from inspector.model import HANDBOOK_FILE, Layout, Problem, Shelf

if TYPE_CHECKING:
    from inspector.workspace import Workspace


INDEX = "index"  # the key of `catch_up`
may_lag.add(entry_detail)


class Overview(NamedTuple):
    """The first of `notices` says which store is shown."""

    path: Path
    bare: bool
    layout: Layout
    active: Layout
    layouts: list[Layout]
    notices: list[str]
    recovered: list[str]


class AuditState(NamedTuple):
    urgent: int = 0
    problems: tuple[Problem, ...] = ()
    notices: tuple[str, ...] = ()


def overview(workspace: Workspace) -> Overview:
    home = workspace.home
    notices, recovered = workspace.notices(), list(workspace.recovered)
    return Overview(home.path, home.bare, home.layout, home.active, home.layouts, notices, recovered)


def audit_state(workspace: Workspace) -> AuditState:
    audit = audit_of(workspace)
    return AuditState(len(audit.shelf(Shelf.URGENT)), audit.problems, audit.notices)


def never(workspace: Workspace) -> bool:
    """The `is_set_up` of a plugin that is not installed."""
    return False


def catch_up(workspace: Workspace) -> list[Problem]:
    """All the slow work that nothing waits for. Each part resumes where a cancelled run stopped."""
    report_progress("Indexing", 0, 0)
    workspace.history.record()
    workspace.index(report_progress)
    problems = workspace.usage.update(report_progress)
    workspace.reload()
    prepare_audit(workspace)
    for entry in workspace.store.by_file.get(HANDBOOK_FILE, ())[:1]:
        workspace.resting_on(entry.id)  # it traces the whole summary, which the first click would wait for
    return [*problems, *workspace.conversations.problems]


def prepare_audit(workspace: Workspace) -> None:
    workspace.audit(report_progress)


def rule_summaries(workspace: Workspace) -> list[tuple[str, str, str]]:
    """The name and title of each rule, and what it finds. A plugin's Rule may not be picklable."""
    return [(rule.name, rule.title, rule.finds) for rule in workspace.rules()]
