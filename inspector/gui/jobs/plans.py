"""Jobs that remake and apply a plan."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from inspector.model.plan import Plan, Request

if TYPE_CHECKING:
    from inspector.workspace import Workspace


def apply_plan(workspace: Workspace, plan: Plan) -> None:
    workspace.fixes.apply(plan)


def retick(workspace: Workspace, plan: Plan, skip: Iterable[str], also: Iterable[str]) -> Plan:
    return workspace.fixes.replan(plan, skip=skip, also=also)


def rewrite(workspace: Workspace, plan: Plan, twin_id: str, text: str) -> Plan:
    """Give a twin the user's own text, and tick it."""
    request = plan.request or Request(plan.decision.action)
    return workspace.fixes.replan(
        plan, skip=request.skip - {twin_id}, rewrites={**dict(request.rewrites), twin_id: text}
    )


def replan(workspace: Workspace, plan: Plan) -> Plan:
    return workspace.fixes.replan(plan)


def why_busy(workspace: Workspace) -> str | None:
    return workspace.fixes.busy()
