"""Jobs of the Decisions page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from inspector.model import InspectorError
from inspector.model.plan import GuardStatus, Plan, Standing

if TYPE_CHECKING:
    from inspector.model import Decision
    from inspector.model.usage import Counted, FixEffect
    from inspector.workspace import Workspace


def overview(workspace: Workspace) -> tuple[list[Standing], GuardStatus | None]:
    """There is no guard for a bare folder. A broken hooks.json must not hide the decisions."""
    try:
        guard = None if workspace.home.bare else workspace.fixes.guard()
    except InspectorError as error:
        guard = GuardStatus(False, False, str(error))
    return workspace.fixes.decisions(), guard


def effect(workspace: Workspace, decision: Decision) -> tuple[FixEffect, Counted]:
    usage = workspace.usage
    return usage.effect(decision), usage.counted()


def plan_undo(workspace: Workspace, decision_id: str) -> Plan:
    return workspace.fixes.plan_undo(decision_id)


def plan_guard(workspace: Workspace, install: bool) -> Plan:
    return workspace.fixes.plan_guard(install=install)


def purge(workspace: Workspace, decision_id: str) -> None:
    workspace.fixes.purge(decision_id)
