"""Installs, removes and describes the guard: the hook in `guard_hook`."""

from __future__ import annotations

import json
import shlex
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from inspector.codex.home import Home
from inspector.context import Context
from inspector.extension.launch import app_arguments, is_bundle, shell_line
from inspector.fix import guard_hook
from inspector.fix.files import real
from inspector.fix.plan.outside import HOOKS_FILE, TRUST, marked_hooks, plan_files, plan_setup
from inspector.fix.undo.undoing import unravel
from inspector.model import Action, InspectorError
from inspector.model.plan import GuardStatus, Hook, Plan, Setup

MARKER = "codex-inspector-guard"
_INSTALL, _REMOVE = "Install the guard", "Remove the guard"
_SWITCHED_OFF = "Hooks are switched off: `hooks` under [features] in config.toml is false."


def plan_guard(context: Context, install: bool) -> Plan:
    if not install:
        return replace(_plan_removal(context), now="No new thread runs the guard.")
    plan = plan_setup(context.home, _INSTALL, Setup(MARKER, (Hook(guard_hook.EVENT, _command(context), 5),)))
    return replace(
        plan,
        now="At the start of a task, the model is told to disregard any demoted claim that has come back.",
        waits=TRUST,
        warnings=(_SWITCHED_OFF,) if context.home.setting("features", "hooks") is False else (),
    )


def guard_status(home: Home) -> GuardStatus:
    path = home.path / HOOKS_FILE
    found = next(marked_hooks(path, MARKER), None)
    if found is None:
        return GuardStatus(False, False, "The guard is not installed.")
    records = home.setting("hooks", "state")
    keys = (f"{each}:session_start:{found[1]}:{found[2]}" for each in (path, real(path), real(home.path) / HOOKS_FILE))
    record = next((records[key] for key in keys if key in records), None) if isinstance(records, dict) else None
    trusted = isinstance(record, dict) and "trusted_hash" in record and record.get("enabled") is not False
    if home.setting("features", "hooks") is False:
        return GuardStatus(True, trusted, f"The guard is installed, but does not run. {_SWITCHED_OFF}")
    if shell_line(app_arguments()[:1]) not in found[3]:
        return GuardStatus(True, trusted, "The guard runs another installation of this app. Install it again.")
    if real(_named_home(found[3])) != real(home.path):
        return GuardStatus(True, trusted, "The guard names another path for this Codex home. Install it again.")
    if not trusted:
        return GuardStatus(True, False, f"The guard is installed. {TRUST}")
    return GuardStatus(True, True, "The guard is installed, and Codex has a record of your trust in it.")


def _command(context: Context) -> str:
    """It succeeds even after the app is uninstalled, so that Codex never shows a failed hook."""
    start = [*app_arguments(), "guard", "hook"] if is_bundle() else app_arguments(guard_hook.__name__)
    line = shell_line([*start, MARKER, str(context.home.path), str(context.ledger.path)])
    return line if sys.platform == "win32" else f"{line} || true"


def _named_home(command: str) -> Path:
    """The argument after the marker."""
    with suppress(ValueError, IndexError):
        return Path(shlex.split(command.partition(MARKER)[2], posix=sys.platform != "win32")[0].strip('"'))
    return Path()


def _plan_removal(context: Context) -> Plan:
    """Installing re-indents hooks.json. If nothing else has changed since, the user gets their own bytes back."""
    plan = plan_setup(context.home, _REMOVE, Setup(MARKER))
    installs = [made for made in context.ledger.decisions() if (made.action, made.text) == (Action.EDIT, _INSTALL)]
    if plan.is_empty or not installs or installs[-1].undone:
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
