"""What `recall install` puts in Codex's settings, and `recall uninstall` takes out."""

from __future__ import annotations

from codecs import BOM_UTF8
from dataclasses import replace

from inspector.extension.launch import app_arguments, is_bundle, shell_line
from inspector.model import InspectorError
from inspector.model.plan import Hook, Plan, Setup
from inspector.plugins.recall.codex import hook
from inspector.plugins.recall.options import KEY_VARIABLE, hub_folder
from inspector.storage.files import read_file
from inspector.workspace import Workspace

SERVER = "inspector_recall"

_GRACE_KEY = "mcp_optional_startup_grace_ms"
_GRACE = f"{_GRACE_KEY} = 8000  # lets {SERVER} start before a thread's first request".encode()
_EXCLUDES_THREADS = (
    "Your config.toml sets {key}, so Codex leaves every thread that calls a recall tool out of its own memory."
)
_TRUST = "Codex skips the prompt hook until you review and trust it there."


def plan_install(workspace: Workspace, with_hook: bool) -> Plan:
    if with_hook and is_bundle():
        raise InspectorError("The prompt hook needs the app installed with Python. A bundle cannot run it.")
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
    plan = _with_grace(workspace, workspace.fixes.plan_setup("Add recall to Codex", setup), wanted=True)
    keys = ("disable_on_external_context", "no_memories_if_mcp_or_web_search")  # the second is its older name
    warnings = [
        _EXCLUDES_THREADS.format(key=f"memories.{key}") for key in keys if workspace.home.setting("memories", key)
    ]
    return replace(plan, warnings=(*plan.warnings, *warnings), waits=_TRUST if with_hook else plan.waits)


def plan_uninstall(workspace: Workspace) -> Plan:
    plan = workspace.fixes.plan_setup("Remove recall from Codex", Setup(hook.__name__, servers={SERVER: None}))
    return _with_grace(workspace, plan, wanted=False)


def is_installed(workspace: Workspace) -> bool:
    return workspace.home.setting("mcp_servers", SERVER) is not None


def _with_grace(workspace: Workspace, plan: Plan, *, wanted: bool) -> Plan:
    """Codex gives servers a second to start, and the `mcp` package takes longer than that to import, so a thread's
    first request would lack the tools. Marking the server `required` instead would stop Codex if the app were gone."""
    config = workspace.home.path / "config.toml"
    before = {config: read_file(config)} | {c.path: c.before for c in plan.changes}
    after = before | {change.path: change.after for change in plan.changes}
    data = after[config] or b""
    body = data.removeprefix(BOM_UTF8)
    if not wanted:
        edited = body.replace(_GRACE + b"\r\n", b"").replace(_GRACE + b"\n", b"")
    elif _GRACE_KEY in workspace.home.config:
        edited = body
    else:  # a key outside any table has to come first
        edited = _GRACE + (b"\r\n" if b"\r\n" in body else b"\n") + body
    if edited == body:
        return plan
    return workspace.fixes.plan_files(plan.title, after | {config: data.removesuffix(body) + edited}, before)
