"""Installs and removes the guard: the hook in `guard_hook`."""

from __future__ import annotations

import json
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from inspector.codex.hook_states import infer_hooks
from inspector.context import Context
from inspector.extension.launch import app_arguments, is_bundle, shell_line
from inspector.fix import guard_hook
from inspector.fix.plan import planner
from inspector.fix.plan.outside import TRUST, plan_files, plan_setup
from inspector.fix.undo.undoing import unravel
from inspector.health.guard import MARKER, waiting
from inspector.model import Action, InspectorError
from inspector.model.plan import Hook, Plan, Request, Setup
from inspector.projects.rules import read_rules

_INSTALL, _REMOVE = "Install the guard", "Remove the guard"
_REMOVES = "This takes the guard's hook out of Codex's settings"
_SWITCHED_OFF = "Hooks are switched off under [features] in config.toml."


def plan_guard(context: Context, install: bool) -> Plan:
    if not install:
        removal = replace(_plan_removal(context), about=f"{_REMOVES}.", now="No new thread runs the guard.")
        return _with_rules_restored(context, removal)
    plan = plan_setup(context.home, _INSTALL, Setup(MARKER, (Hook(guard_hook.EVENT, _command(context), 5),)))
    return replace(
        plan,
        about="This adds one hook to Codex's settings, which runs this app for a moment at the start of each task.",
        now="A task gets its project's own rules, and is told to disregard any removed claim that has come back.",
        waits=f"{TRUST} Then `guard withhold` takes the restricted lines out of the summary."
        if waiting(context)
        else TRUST,
        warnings=(_SWITCHED_OFF,) if not context.home.feature("hooks", True) else (),
    )


def prepare_hook(context: Context) -> None:
    """Fill the hook's cache, so that the next task does not wait for it. A failure costs only that time."""
    with suppress(InspectorError, OSError):
        if not context.home.bare and infer_hooks(context.home).marked(MARKER):
            guard_hook.came_back(context.home, context.ledger.path, "")


def _with_rules_restored(context: Context, removal: Plan) -> Plan:
    """One decision, so that there is no moment, and no undo, that leaves a project without its rules."""
    if not read_rules(context.data):
        return removal
    back = planner.plan(context, Request(Action.RESTORE))
    title, now = f"{_REMOVE}, and put its rules back in the summary", f"{removal.now} {back.now}"
    about = f"{_REMOVES}, and puts its rules back in the summary."
    return replace(back, title=title, about=about, changes=(*back.changes, *removal.changes), now=now, request=None)


def _command(context: Context) -> str:
    """It succeeds even after the app is uninstalled, so that Codex never shows a failed hook."""
    start = [*app_arguments(), "guard", "hook"] if is_bundle() else app_arguments(guard_hook.__name__)
    line = shell_line([*start, MARKER, str(context.home.path), str(context.ledger.path)])
    return f"{line} ; exit 0" if sys.platform == "win32" else f"{line} || true"


def _plan_removal(context: Context) -> Plan:
    """Installing re-indents hooks.json. If nothing else has changed since, the user gets their own bytes back."""
    plan = plan_setup(context.home, _REMOVE, Setup(MARKER))
    installs = [made for made in context.ledger.decisions() if (made.action, made.text) == (Action.EDIT, _INSTALL)]
    if len(plan.changes) != 1 or not installs or installs[-1].undone:
        return plan
    (wanted,) = plan.changes
    try:
        exact: dict[Path, bytes | None] = {each.path: each.after for each in unravel(context, installs[-1])[0]}
        original = {"hooks": {}, **json.loads((exact[wanted.path] or b"").strip() or b"{}")}
    except (InspectorError, KeyError, TypeError, ValueError):
        return plan
    if _in_use(original) != _in_use(json.loads(wanted.after or b'{"hooks": {}}')):
        return plan
    return plan_files(context.home, _REMOVE, exact, {wanted.path: wanted.before})


def _in_use(document: dict[str, dict[str, object]]) -> object:
    return {**document, "hooks": {event: groups for event, groups in document["hooks"].items() if groups}}
