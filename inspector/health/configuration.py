"""Checks of Codex's settings and of which store it reads, and the notices that repeat them above every list."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial

from inspector.codex.home import FOLDERS, Home
from inspector.model import HANDBOOK_FILE, RAW_MEMORIES_FILE, SUMMARIES_FOLDER, SUMMARY_FILE, Layout
from inspector.model.health import Check, State
from inspector.storage.files import walk

_SWITCHES = {"use_memories": "sends no memory to new tasks", "generate_memories": "remembers no new conversation"}


def switched_on(home: Home) -> Check:
    check, config = partial(Check, "memory-enabled", "Memory switch"), home.path / "config.toml"
    if home.bare:
        return check(State.SKIPPED, "A memory folder on its own has no settings.")
    if home.problems:
        return check(
            State.PROBLEM,
            "config.toml cannot be read, and Codex does not start with broken settings.",
            f"Mend {config}.",
            tuple(problem.message for problem in home.problems),
        )
    if not home.memory_enabled:
        return check(
            State.PROBLEM,
            "Memory is switched off, which is Codex's default: nothing is remembered, and nothing is sent.",
            f"Put `memories = true` under [features] in {config}, then restart Codex. If you switch it on with a "
            "profile or a flag instead, that cannot be seen from here.",
        )
    if off := [key for key in _SWITCHES if home.setting("memories", key) is False]:
        return check(
            State.PROBLEM,
            f"Memory is partly switched off: Codex {' and '.join(_SWITCHES[key] for key in off)}.",
            f"Unless you mean that, remove {' and '.join(f'`{key} = false`' for key in off)} from {config}.",
        )
    if home.setting("memories", "disable_on_external_context") is True:
        return check(State.OK, "Memory is on, except for threads that use web search or an MCP tool.")
    return check(State.OK, "Memory is on.")


def active_store(home: Home) -> Check:
    check = partial(Check, "active-store", "Active store")
    if home.bare:
        return check(State.SKIPPED, f"This is a {home.layout} memory folder, outside a Codex home.")
    other = _inactive(home)
    reads, unread = f"Codex reads {FOLDERS[home.active]}/ ({home.active}).", f"{FOLDERS[other]}/"
    if not _has_summary(home, other):
        return check(State.OK, reads)
    cause = _chosen_by(home)
    if _has_summary(home, home.active) and cause:
        shown = f" The other checks are of {unread}, which you have open." if home.layout is other else ""
        return check(State.OK, f"{reads} It does not read {unread}, because config.toml sets {cause}.{shown}")
    why = f"config.toml sets {cause}" if cause else "the folder memories/ exists, which an older Codex may have made"
    return check(
        State.PROBLEM,
        f"The memory in {unread} is hidden from Codex, because {why}. {reads}",
        f'Set `version = "{other}"` under [memories] in config.toml to have it read, or "{home.active}" to keep to '
        f"the store in use. `--store {other}` shows what is hidden.",
    )


def notices(home: Home) -> list[str]:
    """Whole sentences. The first always says which store is shown; any others point at something amiss."""
    found, switch = [_which_store(home)], switched_on(home)
    if not home.bare and _has_summary(home, _inactive(home)):
        store = active_store(replace(home, layout=home.active))  # the first notice says which one is open
        found.append(f"{store.message} {store.advice or f'See it with --store {_inactive(home)}.'}")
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
    if home.memory_enabled:
        hours = home.setting("memories", "min_rollout_idle_hours", 6)
        return [f"Codex has no memories yet. It writes the first when a conversation has been idle for {hours} hours."]
    return []


def _has_rollouts(home: Home) -> bool:
    folders = (walk(home.path / top, lambda *_: None) for top in ("sessions", "archived_sessions"))
    return any(".jsonl" in name for found in folders for _, names in found for name in names)


def _inactive(home: Home) -> Layout:
    return Layout.V2 if home.active is Layout.V1 else Layout.V1


def _has_summary(home: Home, layout: Layout) -> bool:
    return os.path.isfile(home.store_path(layout) / SUMMARY_FILE)  # noqa: PTH113 - Path raises if it is forbidden


def _chosen_by(home: Home) -> str | None:
    """The setting that shows that the user knows which store is read."""
    if home.setting("memories", "version") == home.active:
        return f'version = "{home.active}"'
    dual_write = home.setting("memories", "dual_write")
    return f"dual_write = {str(dual_write).lower()}" if isinstance(dual_write, bool) else None
