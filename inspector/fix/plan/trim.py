"""Plans the smallest change that makes the summary fit."""

from __future__ import annotations

from inspector.context import Context
from inspector.model.plan import Plan, Request


def plan(context: Context, request: Request) -> Plan:
    raise NotImplementedError
