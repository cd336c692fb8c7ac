"""How to put one question to `codex exec` so that it stores nothing, remembers nothing and starts nothing."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from inspector.codex.agents_md import agents_files
from inspector.codex.home import Home, default_home, open_home
from inspector.model import InspectorError, Layout

_SCHEMA_FILE = "reply-schema.json"
# Set through `-c`, because `--disable` is fatal for a name that the user's version does not know.
_FEATURES = ("memories", "hooks", "shell_tool", "view_image", "multi_agent", "goals", "apps", "plugins")
_SETTINGS = (
    *(f"features.{name}=false" for name in _FEATURES),
    "web_search=disabled",
    "notify=[]",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "include_environment_context=false",
)


def own_home(inspected: Home, data_root: Path) -> Home:
    """The home that holds the user's login and provider. The inspected one may be a copy, or the demo."""
    if default_home().is_dir():
        return open_home(default_home())
    if inspected.bare or inspected.path.is_relative_to(data_root):
        return Home(default_home(), Layout.V2, Layout.V2)
    return inspected


def arguments(home: Home) -> tuple[str, ...]:
    """What follows the program's name. The prompt goes to standard input, and the reply comes on standard output."""
    if not home.path.is_dir():
        raise InspectorError(f"Codex is not set up in {home.path}. Run `codex login`, or name another judge.")
    settings, servers = list(_SETTINGS), home.config.get("mcp_servers")
    if isinstance(servers, dict) and servers:
        # One table, since a dotted key cannot spell every server's name.
        switches = ",".join(f"{json.dumps(name, ensure_ascii=False)}={{enabled=false}}" for name in servers)
        settings.append(f"mcp_servers={{{switches}}}")
    overrides = (word for setting in settings for word in ("-c", setting))
    fixed = ("exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", "--output-schema", _SCHEMA_FILE)
    return (*fixed, *overrides, "-")


def write_schema(folder: Path, schema: Mapping[str, object]) -> None:
    """Put the reply's schema into the otherwise empty folder that Codex will run in."""
    (folder / _SCHEMA_FILE).write_text(json.dumps(schema), encoding="utf-8")


def remarks(home: Home) -> tuple[str, ...]:
    """What Codex sends beside the prompt. No setting keeps it from adding the global AGENTS.md."""
    added = "".join(f" and your {file.path}" for file in agents_files(home) if file.text)
    return (
        f"It goes to the model provider of the Codex home {home.path}, and counts against your quota.",
        f"As in every task, Codex adds its own instructions{added}.",
    )
