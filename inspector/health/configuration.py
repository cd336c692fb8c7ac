"""Checks of Codex's settings, and of which store they make it read."""

from __future__ import annotations

import os
from functools import partial

from inspector.codex.home import FOLDERS, Home
from inspector.model import SUMMARY_FILE, Layout
from inspector.model.health import Check, State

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
    other = Layout.V2 if home.active is Layout.V1 else Layout.V1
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


def _has_summary(home: Home, layout: Layout) -> bool:
    return os.path.isfile(home.store_path(layout) / SUMMARY_FILE)  # noqa: PTH113 - Path raises if it is forbidden


def _chosen_by(home: Home) -> str | None:
    """The setting that shows that the user knows which store is read."""
    if home.setting("memories", "version") == home.active:
        return f'version = "{home.active}"'
    dual_write = home.setting("memories", "dual_write")
    return f"dual_write = {str(dual_write).lower()}" if isinstance(dual_write, bool) else None
