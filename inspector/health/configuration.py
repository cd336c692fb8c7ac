"""Checks of Codex's settings and of which store it reads, and the notices that repeat them above every list."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from inspector.codex.active_store import has_summary, other_than, project_store
from inspector.codex.config import feature_key
from inspector.codex.home import FOLDERS, Home
from inspector.codex.paths import local_path
from inspector.codex.project_settings import in_folder
from inspector.model import HANDBOOK_FILE, RAW_MEMORIES_FILE, SUMMARIES_FOLDER, SUMMARY_FILE
from inspector.model.health import Check, State, first_few
from inspector.storage.files import walk
from inspector.text.wording import day

_SWITCHES = {"use_memories": "sends no memory to new tasks", "generate_memories": "remembers no new conversation"}


def switched_on(home: Home) -> Check:
    check = _switch(home)
    broken = dict.fromkeys(problem for folder in _projects(home) for problem in in_folder(home, folder).problems)
    if not check.ok or not broken:
        return check
    return replace(
        check,
        state=State.PROBLEM,
        message=f"{check.message} But Codex does not start in a project whose own settings are broken.",
        advice="Mend the files named here.",
        details=first_few([f"{problem.file}: {problem.message}" for problem in broken]),
    )


def _switch(home: Home) -> Check:
    check = partial(Check, "memory-enabled", "Memory switch")
    if home.bare:
        return check(State.SKIPPED, "A memory folder on its own has no settings.")
    if home.problems:
        return check(
            State.PROBLEM,
            f"{home.problems[0].file} cannot be read, and Codex does not start with broken settings.",
            f"Mend {home.path / home.problems[0].file}.",
            tuple(problem.message for problem in home.problems),
        )
    if not home.memory_enabled:
        key = feature_key(home.config, "memories")
        source = home.source_of("features", key)
        if source and source.is_forced:
            return check(State.PROBLEM, f"Memory is switched off in {source.path}.", "Ask your administrator.")
        return check(
            State.PROBLEM,
            "Memory is switched off, which is Codex's default: nothing is remembered, and nothing is sent.",
            f"Put `{key} = true` under [features] in {home.path / 'config.toml'}, then restart Codex. If you switch it "
            "on with a profile or a flag instead, that cannot be seen from here.",
        )
    if off := [key for key in _SWITCHES if home.setting("memories", key) is False]:
        files = dict.fromkeys(str(source.path) for key in off if (source := home.source_of("memories", key)))
        return check(
            State.PROBLEM,
            f"Memory is partly switched off: Codex {' and '.join(_SWITCHES[key] for key in off)}.",
            f"Unless you mean that, remove {' and '.join(f'`{key} = false`' for key in off)} from "
            f"{' and '.join(files)}.",
        )
    if home.setting("memories", "disable_on_external_context") is True:
        return check(State.OK, "Memory is on, except for threads that use web search or an MCP tool.")
    return check(State.OK, "Memory is on.")


def active_store(home: Home) -> Check:
    check = partial(Check, "active-store", "Active store")
    if home.bare:
        return check(State.SKIPPED, f"This is a {home.layout} memory folder, outside a Codex home.")
    other = other_than(home.active)
    reads, unread = f"Codex reads {FOLDERS[home.active]}/ ({home.active}).", f"{FOLDERS[other]}/"
    if not has_summary(home, other):
        return check(State.OK, reads)
    shown = f" The other checks are of {unread}, which you have open." if home.layout is other else ""
    if home.sent:
        return check(
            State.OK,
            f"{reads} Its settings alone would choose {unread}, but the newest thread that got memory, on "
            f"{day(home.sent)}, was sent this store. A client such as the desktop app can choose for itself.{shown}",
        )
    if projects := [str(folder) for folder in _projects(home) if project_store(home, folder) is other]:
        return check(
            State.OK, f"{reads} It reads {unread} only in {', '.join(projects)}, by their own settings.{shown}"
        )
    cause = _chosen_by(home)
    if has_summary(home, home.active) and cause:
        return check(State.OK, f"{reads} It does not read {unread}, because {cause}.{shown}")
    why = cause or "the folder memories/ exists, which an older Codex may have made"
    return check(
        State.PROBLEM,
        f"The memory in {unread} is hidden from Codex, because {why}. {reads}",
        f'Set `version = "{other}"` under [memories] in config.toml to have it read, or "{home.active}" to keep to '
        f"the store in use. `--store {other}` shows what is hidden.",
    )


def notices(home: Home) -> list[str]:
    """Whole sentences. The first always says which store is shown; any others point at something amiss."""
    found, switch = [_which_store(home)], _switch(home)
    if not home.bare and has_summary(home, other_than(home.active)):
        store = active_store(replace(home, layout=home.active))  # the first notice says which one is open
        found.append(f"{store.message} {store.advice or f'See it with --store {other_than(home.active)}.'}")
    if not switch.ok and not home.problems:  # those are listed with the other problems
        found.append(f"{switch.message} {switch.advice}")
    found += _missing_summary(home)
    if home.bare or not _has_rollouts(home):
        found.append(
            "There are no conversations here, so memories can be traced only as far as Codex's own summaries of them."
        )
    return found


def _which_store(home: Home) -> str:
    if home.bare:
        return f"This is a {home.layout} memory folder on its own, outside a Codex home."
    active = f"The active store is {home.active} ({FOLDERS[home.active]}/)"
    if home.layout is home.active:
        return f"{active}."
    return f"{active}. You are looking at {home.layout} ({FOLDERS[home.layout]}/), which Codex does not read."


def _missing_summary(home: Home) -> list[str]:
    store = home.store_path()
    if (store / SUMMARY_FILE).exists():
        return []
    if any((store / name).exists() for name in (RAW_MEMORIES_FILE, SUMMARIES_FOLDER, HANDBOOK_FILE)):
        return [f"Consolidation has not finished: there is no {SUMMARY_FILE} yet, so Codex sends no memory to tasks."]
    if home.memory_enabled and not home.problems:
        hours = home.number("min_rollout_idle_hours")
        return [f"Codex has no memories yet. It writes the first when a conversation has been idle for {hours} hours."]
    return []


def _has_rollouts(home: Home) -> bool:
    folders = (walk(home.path / top, lambda *_: None) for top in ("sessions", "archived_sessions"))
    return any(".jsonl" in name for found in folders for _, names in found for name in names)


def _projects(home: Home) -> list[Path]:
    """The projects that the settings name, if they have settings of their own."""
    projects = home.config.get("projects")
    folders = (local_path(name, home.path) for name in projects) if isinstance(projects, dict) else ()
    return [folder for folder in folders if folder and os.path.lexists(folder / ".codex" / "config.toml")]


def _chosen_by(home: Home) -> str | None:
    """The setting that shows that the user knows which store is read."""
    for key in ("version", "dual_write"):
        if source := home.source_of("memories", key):
            return f"{source.name} sets {key} = {json.dumps(home.setting('memories', key), default=str)}"
    return None
