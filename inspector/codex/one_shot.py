"""Puts one prompt to `codex exec` so that it stores nothing, remembers nothing and starts nothing."""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from inspector.codex import process
from inspector.codex.config import feature_key, merged, value_at
from inspector.codex.home import Home, default_home, open_home
from inspector.model import InspectorError, Layout
from inspector.text.secrets import mask_secrets
from inspector.text.wording import one_line

_READ_ONLY = ("--ephemeral", "--skip-git-repo-check", "-s", "read-only", "--json")
# All are set through `-c`, because `--disable` is fatal for a name that the user's version does not know.
# These keep memory out, and keep the call from acting. They are never dropped.
_SEALED = (
    "features.memories=false",
    "memories.use_memories=false",  # the old key features.memory_tool beats features.memories
    "features.hooks=false",
    "approval_policy=never",
    "notify=[]",
)
_NO_ACCESS = ("features.shell_tool=false", "web_search=disabled", "features.apps=false", "features.plugins=false")
_UNUSED_FEATURES = ("view_image", "goals", "sleep_tool", "image_generation", "shell_snapshot", "multi_agent")
_SCHEMA_FILE, _INSTRUCTIONS_FILE = "reply-schema.json", "instructions.md"
_NO_AGENT = (
    *_NO_ACCESS,
    *(f"features.{name}=false" for name in (*_UNUSED_FEATURES, "multi_agent_v2")),
    f"model_instructions_file={_INSTRUCTIONS_FILE}",
    "developer_instructions=''",
    "service_tier=default",
    "agents.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "include_collaboration_mode_instructions=false",
)
# What turns Codex from an agent into a model that answers in JSON.
ANSWER_ONLY = ("--output-schema", _SCHEMA_FILE, *(word for setting in _NO_AGENT for word in ("-c", setting)))
ANSWER_ONLY_TOKENS = 2500  # what Codex still adds, apart from the global AGENTS.md
_INSTRUCTIONS = "Answer the question with one JSON object. Use no tools. AGENTS.md is meant for other work: ignore it."

_UNKNOWN_KEY = re.compile(r"unknown configuration field `([^`]+)`")
OFFLINE = "Codex cannot reach its model provider. Check your connection, then try again."
NEXT_STEPS = {
    r"\b401\b|unauthorized|not logged in|sign in again": "Codex is not logged in. Run `codex login`, then try again.",
    r"usage limit": "Your Codex usage limit is reached. Try again when it resets.",
    r"quota exceeded": "Your API quota is used up. Check your plan, then try again.",
    r"\b429\b": "The model provider is getting too many requests. Try again in a few minutes.",
    r"context window|maximum length": "The question is too long for the model. Lower the setting judge.batch.",
    r"error sending request|connection (failed|refused)|stream disconnected": OFFLINE,
}


def own_home(inspected: Home, data_root: Path) -> Home:
    """The home that holds the user's login and provider. The inspected one may be a copy, or the demo."""
    if default_home().is_dir():
        return open_home(default_home())
    if inspected.bare or inspected.path.is_relative_to(data_root):
        return Home(default_home(), Layout.V2, Layout.V2)
    return inspected


def command(program: str, home: Home, options: Sequence[str] = ()) -> tuple[str, ...]:
    """A read-only call that leaves no thread, with memory, hooks and the user's MCP servers off."""
    if not home.path.is_dir():
        raise InspectorError(f"Codex is not set up in {home.path}. Run `codex login`, or name another judge.")
    home.require_settings()  # or its MCP servers could not be switched off, nor its provider named
    _refuse_if_overruled(home, options)
    settings, servers = list(_SEALED), home.config.get("mcp_servers")
    if isinstance(servers, dict) and servers:
        # One table, since a dotted key cannot spell every server's name.
        switches = ",".join(f"{json.dumps(name, ensure_ascii=False)}={{enabled=false}}" for name in servers)
        settings.append(f"mcp_servers={{{switches}}}")
    overrides = (word for setting in settings for word in ("-c", setting))
    return (program, "exec", *_READ_ONLY, *overrides, *options, "-")


def _refuse_if_overruled(home: Home, options: Sequence[str]) -> None:
    """An administrator's settings beat the command line, and so can switch on what we switch off."""
    forced = merged([layer for layer in home.layers if layer.is_forced])
    stays_on = home.setting("features", "memory_tool", value_at(forced, "features", "memories"))
    keys: list[tuple[str, ...]] = [("memories", "use_memories")] if stays_on else []
    keys += [("features", feature_key(forced, "hooks")), ("notify",)]
    keys += [("mcp_servers", name, "enabled") for name in forced.get("mcp_servers", ())]
    keys += [tuple(setting.partition("=")[0].split(".")) for setting in _NO_ACCESS if setting in options]
    for key in keys:
        if value_at(forced, *key) not in (None, False, [], "disabled") and (source := home.source_of(*key)):
            raise InspectorError(
                f"{source.path} enforces `{'.'.join(key)}`, so Codex cannot be asked with that switched off. "
                "Nothing was sent. Name another judge, or ask your administrator."
            )


def answer(
    words: Sequence[str],
    home: Path,
    schema: Mapping[str, object],
    prompt: str,
    seconds: float,
    tick: Callable[[], None],
) -> str:
    """Run a `command` that has the options ANSWER_ONLY, in a folder that holds only the files which they name."""
    with tempfile.TemporaryDirectory(prefix="codex-judge-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / _SCHEMA_FILE).write_text(json.dumps(schema), encoding="utf-8")
        (folder / _INSTRUCTIONS_FILE).write_text(_INSTRUCTIONS, encoding="utf-8")
        # Codex refuses a relative path here as soon as an MCP server is switched off beside it.
        placed = [word.replace(f"={_INSTRUCTIONS_FILE}", f"={folder / _INSTRUCTIONS_FILE}") for word in words]
        return run(placed, home, folder, prompt, seconds, tick)


def run(words: Sequence[str], home: Path, folder: Path, prompt: str, seconds: float, tick: Callable[[], None]) -> str:
    """Run a `command` on a home and in a folder, and return the model's last message. Raising from `tick` cancels."""

    def watch(output: bytes) -> None:
        tick()
        events = _events(output.decode(errors="replace")) if b"waiting for network" in output else ()
        if any(event.get("type") == "error" and "waiting for network" in str(event) for event in events):
            raise InspectorError(OFFLINE)  # Codex would wait for ever

    finished = process.run(words, prompt, seconds, home=home, folder=folder, watch=watch)
    events = list(_events(finished.output))
    if not finished.code:
        items = (event.get("item") for event in reversed(events))
        messages = (item for item in items if isinstance(item, dict) and item.get("type") == "agent_message")
        return next((str(message.get("text")) for message in messages), finished.output)
    if fewer := without_unknown_key(words, finished.complaint):
        return run(fewer, home, folder, prompt, seconds, tick)
    errors = (event.get("error") for event in events if event.get("type") == "turn.failed")
    said = next((str(error.get("message")) for error in errors if isinstance(error, dict)), finished.complaint)
    steps = (step for sign, step in NEXT_STEPS.items() if re.search(sign, said, re.IGNORECASE))
    step = next(steps, f"Codex failed with exit code {finished.code}. Check that `codex exec` works in a terminal.")
    raise InspectorError(f"{step} Codex said: {one_line(mask_secrets(said), 400)}" if said else step)


def _events(output: str) -> Iterator[dict[str, Any]]:
    for line in output.split("\n"):
        with suppress(ValueError, RecursionError):
            if isinstance(event := json.loads(line), dict):
                yield event


def without_unknown_key(words: Sequence[str], complaint: str) -> list[str] | None:
    """Newer versions refuse a setting that they have dropped. It can go, unless privacy depends on it."""
    if unknown := _UNKNOWN_KEY.search(complaint):
        for at, word in enumerate(words):
            if word.startswith((f"{unknown[1]}=", f"{unknown[1]}.")) and words[at - 1] == "-c":
                is_vital = word in (*_SEALED, *_NO_ACCESS) or word.startswith("mcp_servers")
                return None if is_vital else [*words[: at - 1], *words[at + 1 :]]
    return None
