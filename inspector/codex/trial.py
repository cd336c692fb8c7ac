"""Puts a prompt to the user's Codex as an ordinary task, but with our own memory text and no way to read a file.

It goes through `codex app-server`, because `codex exec` takes instructions only on its command line.
"""

from __future__ import annotations

import json
import queue
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from inspector.codex import one_shot
from inspector.codex.app_server import Server, serving
from inspector.codex.home import FOLDERS, Home
from inspector.codex.json_values import mapping, string
from inspector.codex.process import TimedOut
from inspector.codex.project_settings import in_folder
from inspector.codex.rollout_files import RolloutFiles, open_rollout
from inspector.codex.speech import MEMORY_BEGINS
from inspector.model import InspectorError
from inspector.model.blame import Answer
from inspector.storage.limits import MAX_LINE
from inspector.text.secrets import mask_secrets
from inspector.text.wording import one_line

_NO_TOOLS = ("features.", "web_search=", "agents.", "tools.")  # of the settings with which a question is asked
_NEWEST_ROLLOUTS, _FIRST_LINES = 30, 12
_PLAIN_PREFACE = "## Memory\n\nThis is what you remember of earlier work with this user. Use it where it applies.\n\n"


def memory_preface(home: Home) -> str:
    """What Codex last wrote before this store's summary, or else a plain sentence in its place."""
    files, folder = RolloutFiles(home.path), re.compile(rf"[/\\]{FOLDERS[home.layout]}[/\\]")
    for key in files.newest_first()[:_NEWEST_ROLLOUTS]:
        with suppress(OSError, ValueError, LookupError, TypeError), open_rollout(files.paths[key]) as rollout:
            for line in islice(iter(lambda: rollout.readline(MAX_LINE), b""), _FIRST_LINES):
                message = json.loads(line)["payload"] if MEMORY_BEGINS.encode() in line else {}
                for part in message["content"] if mapping(message).get("role") == "developer" else ():
                    preface, marker, _ = string(part["text"]).partition(MEMORY_BEGINS)
                    if marker and preface.startswith("## Memory") and folder.search(preface):
                        return preface
    return _PLAIN_PREFACE


def sealed_options(program: str, home: Home) -> list[str]:
    """Memory, hooks, MCP servers and tools are off. The model, its effort and its instructions stay the user's."""
    tools = [word for word in one_shot.ANSWER_ONLY if word.startswith(_NO_TOOLS)]
    settings = [word for before, word in pairwise(one_shot.command(program, home)) if before == "-c"]
    return [word for setting in (*settings, *tools) for word in ("-c", setting)]


def answer(
    program: str,
    home: Home,
    options: Sequence[str],
    task: tuple[Path, str, str],
    seconds: float,
    tick: Callable[[], None],
) -> Answer:
    """`task` is the folder, the developer's instructions and the prompt. Raising from `tick` cancels."""
    folder, instructions, prompt = task
    start = {"cwd": str(folder), "ephemeral": True, "sandbox": "read-only", "developerInstructions": instructions}
    # A project's own MCP servers are unknown to Codex until a thread starts there.
    servers = mapping(in_folder(home, folder).config.get("mcp_servers"))
    start["config"] = {"mcp_servers": {name: {"enabled": False} for name in servers}}
    try:
        with serving(program, home, *options) as server:
            thread = server.ask("thread/start", start)["thread"]["id"]
            turn = {"threadId": thread, "input": [{"type": "text", "text": prompt}]}
            server.tell({"id": "turn", "method": "turn/start", "params": turn})
            return _read_turn(_messages(server, seconds, tick))
    except InspectorError as error:
        if fewer := one_shot.without_unknown_key(options, str(error)):
            return answer(program, home, fewer, task, seconds, tick)
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise InspectorError("Codex's answer was not understood. Check that `codex app-server` works.") from error


def _messages(server: Server, seconds: float, tick: Callable[[], None]) -> Iterator[dict[str, Any]]:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        tick()
        with suppress(queue.Empty):
            if (message := server.inbox.get(timeout=0.1)) is None:
                return
            yield message
    raise TimedOut(f"Codex did not answer within {seconds:g} seconds and was stopped. Allow more with --timeout.")


def _read_turn(messages: Iterator[dict[str, Any]]) -> Answer:
    said, used = [], {}
    for message in messages:
        method, about = message.get("method"), mapping(message.get("params"))
        if message.get("error"):
            raise _failure(message["error"])
        if method == "error" and "waiting for network" in str(about):
            raise InspectorError(one_shot.OFFLINE)  # Codex would wait for ever
        if method == "item/completed" and about["item"]["type"] == "agentMessage":
            said.append(string(about["item"]["text"]))
        elif method == "thread/tokenUsage/updated":
            used = mapping(about["tokenUsage"]["total"])
        elif method == "turn/completed":
            if about["turn"]["status"] != "completed":
                raise _failure(about["turn"].get("error"))
            counts = (int(used.get(name) or 0) for name in ("inputTokens", "cachedInputTokens", "outputTokens"))
            return Answer("\n\n".join(said), *counts)
    raise InspectorError("Codex stopped before it answered. Check that `codex app-server` works.")


def _failure(error: object) -> InspectorError:
    said = string(mapping(error).get("message")) or "nothing"
    steps = (step for sign, step in one_shot.NEXT_STEPS.items() if re.search(sign, said, re.IGNORECASE))
    return InspectorError(f"{next(steps, 'The task failed.')} Codex said: {one_line(mask_secrets(said), 400)}")
