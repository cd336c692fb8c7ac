"""What a user should know about a home before looking at its memory."""

from __future__ import annotations

from inspector.codex.home import FOLDERS, Home
from inspector.model import HANDBOOK_FILE, RAW_MEMORIES_FILE, SUMMARIES_FOLDER, SUMMARY_FILE, Layout
from inspector.storage.files import walk


def notices(home: Home) -> list[str]:
    """Whole sentences. The first always says which store is shown; any others point at something amiss."""
    found = [_which_store(home), *_hidden_store(home), *_switches(home), *_consolidation(home)]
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


def _hidden_store(home: Home) -> list[str]:
    other = Layout.V2 if home.active is Layout.V1 else Layout.V1
    if home.bare or not (home.store_path(other) / SUMMARY_FILE).exists():
        return []
    folder = f"{FOLDERS[other]}/"
    if home.active is Layout.V1 and home.setting("memories", "dual_write") is True:
        return [f"Codex also writes {folder} (dual_write), but does not read it. See it with --store {other}."]
    if home.setting("memories", "version") == home.active:
        why = f'config.toml sets version = "{home.active}"'
    elif home.setting("memories", "dual_write") is False:
        why = "config.toml sets dual_write = false"
    else:
        why = "the folder memories/ exists"
    return [
        f"The memory in {folder} is hidden from Codex, because {why}. See it with --store {other}. "
        f'To make Codex read it, set version = "{other}" under [memories] in config.toml.'
    ]


def _switches(home: Home) -> list[str]:
    if home.bare or home.problems:
        return []
    config = home.path / "config.toml"
    if not home.memory_enabled:
        return [
            "Memory is switched off, which is Codex's default. To switch it on, put the line "
            f"`memories = true` under `[features]` in {config}, then restart Codex."
        ]
    effects = {"use_memories": "sends no memory to new tasks", "generate_memories": "remembers no new conversation"}
    return [
        f"Codex {effect}, because {config} sets {key} = false under [memories]."
        for key, effect in effects.items()
        if home.setting("memories", key) is False
    ]


def _consolidation(home: Home) -> list[str]:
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
