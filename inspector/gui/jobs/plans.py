"""Jobs that remake and apply a plan."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inspector.model.plan import Plan
    from inspector.workspace import Workspace


def apply_plan(workspace: Workspace, plan: Plan) -> None:
    workspace.fixes.apply(plan)


def retick(workspace: Workspace, plan: Plan, skip: Iterable[str], also: Iterable[str]) -> Plan:
    return workspace.fixes.replan(plan, skip=skip, also=also)


def replan(workspace: Workspace, plan: Plan) -> Plan:
    return workspace.fixes.replan(plan)


def why_busy(workspace: Workspace) -> str | None:
    return workspace.fixes.busy()
