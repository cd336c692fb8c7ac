"""Leaves a folder, a provider or all automations out of memory."""

from __future__ import annotations

from inspector.context import Context
from inspector.model.plan import Plan, Request


def plan(context: Context, request: Request) -> Plan:
    raise NotImplementedError
