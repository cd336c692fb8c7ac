"""What `recall install` puts in Codex's settings, and `recall uninstall` takes out."""

from __future__ import annotations

from dataclasses import replace

from inspector.extension.launch import app_arguments, shell_line
from inspector.model.plan import Hook, Plan, Setup
from inspector.plugins.recall.codex import hook
from inspector.plugins.recall.embedding.files import hub_folder
from inspector.plugins.recall.options import KEY_VARIABLE
from inspector.workspace import Workspace

SERVER = "inspector_recall"

_EXCLUDES_THREADS = (
    "Your config.toml sets {key}, so Codex leaves every thread that calls a recall tool out of its own memory. "
    "Passages from the prompt hook do not have that effect."
)
_TRUST = "Codex skips the prompt hook until you trust it there, with /hooks."


def plan_install(workspace: Workspace, with_hook: bool) -> Plan:
    # Codex gives a server almost no environment, so everything that ours needs is written down.
    home, data, models = (
        str(path) for path in (workspace.home.path, workspace.data_root, hub_folder(workspace.data_root))
    )
    program, *arguments = [*app_arguments(), "--home", home, "--data", data, "recall", "serve"]
    server = {
        "command": program,
        "args": arguments,
        "env": {"CODEX_HOME": home, "HF_HUB_CACHE": models},
        "env_vars": [KEY_VARIABLE],
    }
    prompt_hook = Hook(hook.EVENT, shell_line([*app_arguments(hook.__name__), home, data, models]))
    setup = Setup(hook.__name__, (prompt_hook,) if with_hook else (), {SERVER: server})
    plan = workspace.fixes.plan_setup("Add recall to Codex", setup)
    keys = ("disable_on_external_context", "no_memories_if_mcp_or_web_search")  # the second is its older name
    warnings = [
        _EXCLUDES_THREADS.format(key=f"memories.{key}") for key in keys if workspace.home.setting("memories", key)
    ]
    return replace(plan, warnings=(*plan.warnings, *warnings), waits=_TRUST if with_hook else plan.waits)


def plan_uninstall(workspace: Workspace) -> Plan:
    return workspace.fixes.plan_setup("Remove recall from Codex", Setup(hook.__name__, servers={SERVER: None}))


def is_installed(workspace: Workspace) -> bool:
    return workspace.home.setting("mcp_servers", SERVER) is not None
