"""Writes small Codex homes for tests."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

from inspector import Workspace

START = datetime(2026, 3, 2, 9, 15, tzinfo=UTC)


def user(text):
    return [_message("user", "input_text", text), ("event_msg", {"type": "user_message", "message": text})]


def assistant(text, citation=None):
    event = {"type": "agent_message", "message": text, "memory_citation": citation}
    return [("event_msg", event), _message("assistant", "output_text", text)]


def tool(command, output):
    call = {"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": command}), "call_id": "c"}
    result = {"type": "function_call_output", "call_id": "c", "output": output}
    return [("response_item", call), ("response_item", result)]


def injected(text, role="user"):
    return [_message(role, "input_text", text)]


def memory_block(summary):
    text = f"## Memory\n\n========= MEMORY_SUMMARY BEGINS =========\n{summary}\n========= MEMORY_SUMMARY ENDS ========="
    return injected(text, "developer")


def rolled_back(turns=1):
    return [("event_msg", {"type": "thread_rolled_back", "num_turns": turns})]


def _message(role, part, text):
    return "response_item", {"type": "message", "role": role, "content": [{"type": part, "text": text}]}


def summary_text(preferences=(), profile="Builds small tools.", tips=(), index=""):
    def bullets(lines):
        return "".join(f"- {line}\n" for line in lines)

    return (
        f"v1\n\n## User Profile\n\n{profile}\n\n## User preferences\n\n{bullets(preferences)}\n"
        f"## General Tips\n\n{bullets(tips)}\n## What's in Memory\n{index}"
    )


class HomeBuilder:
    def __init__(self, path: Path, folder="memories"):
        self.path, self.store = path, path / folder
        self.store.mkdir(parents=True)
        (path / "config.toml").write_text("[features]\nmemories = true\n")
        self.rollouts, self.summaries = {}, {}

    def write(self, name, content):
        """Write a file of the store."""
        target = self.store / name
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else content.encode())
        return target

    def summary(self, *preferences, **sections):
        return self.write("memory_summary.md", summary_text(preferences, **sections))

    def thread(self, *turns, cwd="/srv/orchard", day=0, signals=None, steps=(), rollout=True, **meta):
        """Write a rollout of `turns`, and a rollout summary if there are `signals`. Returns the thread's id."""
        number = len(self.rollouts) + 1
        thread_id = str(uuid.UUID(int=0x019C << 112 | number))
        when = START + timedelta(days=day, minutes=number)
        path = self.path / f"sessions/{when:%Y/%m/%d}/rollout-{when:%Y-%m-%dT%H-%M-%S}-{thread_id}.jsonl"
        self.rollouts[thread_id] = path
        if rollout:
            head = {"id": thread_id, "timestamp": when.isoformat(), "cwd": cwd, "source": "cli", **meta}
            records = [("session_meta", head), *(record for turn in turns for record in turn)]
            lines = [
                {"timestamp": f"{when + timedelta(seconds=n):%Y-%m-%dT%H:%M:%S}.000Z", "type": kind, "payload": payload}
                for n, (kind, payload) in enumerate(records)
            ]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"".join(json.dumps(line, separators=(",", ":")).encode() + b"\n" for line in lines))
        if signals is not None:
            name = self.summaries[thread_id] = f"{when:%Y-%m-%dT%H-%M-%S}-a{number:03}-task.md"
            self.write(
                f"rollout_summaries/{name}",
                f"thread_id: {thread_id}\nupdated_at: {when.isoformat()}\nrollout_path: {path}\ncwd: {cwd}\n\n"
                + "# A task\n\n## Task 1: Work\n\nPreference signals:\n"
                + "".join(f"- {line}\n" for line in signals)
                + "\nKey steps:\n"
                + "".join(f"- {line}\n" for line in steps),
            )
        return thread_id

    def group(self, title, thread_id, *preferences, cwd="/srv/orchard", knowledge=()):
        """Append a task group to MEMORY.md."""
        text = (
            f"# Task Group: {title}\n\nscope: {title}\napplies_to: cwd={cwd}; reuse_rule=this project\n\n"
            f"## Task 1: {title}\n\n### rollout_summary_files\n\n"
            f"- rollout_summaries/{self.summaries[thread_id]} (cwd={cwd}, thread_id={thread_id})\n\n"
            + "## User preferences\n\n"
            + "".join(f"- {line} [Task 1]\n" for line in preferences)
            + "\n## Reusable knowledge\n\n"
            + "".join(f"- {line} [Task 1]\n" for line in knowledge)
        )
        with (self.store / "MEMORY.md").open("ab") as file:
            file.write(f"{text}\n".encode())

    def open(self):
        return Workspace(self.path)


def find(workspace, words, file="memory_summary.md"):
    """The first entry of `file` that holds `words`."""
    return next(entry for entry in workspace.entries() if entry.file == file and words in entry.text)
