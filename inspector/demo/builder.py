"""Writes the demo's source out in Codex's formats, dated back from today."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from pathlib import Path
from string import Template
from typing import Any
from uuid import UUID

from sqlite_utils import Database

from inspector.bundled import resource
from inspector.codex.databases import CONSOLIDATION, EXTRACTION
from inspector.model import HANDBOOK_FILE, RAW_MEMORIES_FILE, SUMMARIES_FOLDER, SUMMARY_FILE

Record = tuple[str, dict[str, Any]]

_FILES_AGE = 30  # days since the AGENTS.md files and the note were written
_MEMORY_DATABASE = "memories_1.sqlite"
_STAMP = "%Y-%m-%dT%H-%M-%S"
_TURN = re.compile(r"^(user|codex|run|out): ", re.MULTILINE)
# In the summary's source, `@88 ` marks a line learnt 88 days ago, and `@88-41 ` one that left 41 days ago.
_LIFETIME = re.compile(r"@(\d+)(?:-(\d+))? ?")


@dataclass
class _Thread:
    slug: str
    start: datetime
    cwd: Path
    project: str
    days_ago: int
    title: str
    talk: str
    summary: str = ""
    signals: Sequence[str] = ()
    steps: Sequence[str] = ()
    knowledge: Sequence[str] = ()
    cites: str | None = None
    error: str | None = None

    @property
    def id(self) -> str:
        """A version 7 UUID, which starts with its time as Codex's do."""
        noise = int.from_bytes(blake2b(self.slug.encode(), digest_size=8).digest()) >> 2
        return str(UUID(int=int(self.start.timestamp()) * 1000 << 80 | 7 << 76 | 2 << 62 | noise))

    @property
    def end(self) -> datetime:
        return self.start + timedelta(minutes=30)

    @property
    def extracted(self) -> int:
        return int(self.end.timestamp()) + 7 * 3600

    @property
    def rollout(self) -> str:
        return f"codex/sessions/{self.start:%Y/%m/%d}/rollout-{self.start:{_STAMP}}-{self.id}.jsonl"

    @property
    def summary_name(self) -> str:
        return f"{self.start:{_STAMP}}-{self.id[-4:]}-{self.slug}.md"

    @property
    def turns(self) -> list[tuple[str, str]]:
        parts = _TURN.split(self.talk)[1:]
        return [(who, words.strip()) for who, words in zip(parts[::2], parts[1::2], strict=True)]

    @property
    def task(self) -> str:
        lists = {"Preference signals": self.signals, "Key steps": self.steps, "Reusable knowledge": self.knowledge}
        blocks = [f"{label}:\n" + "".join(f"- {item}\n" for item in items) for label, items in lists.items() if items]
        return "\n".join([f"Task 1: {self.title}\n\nOutcome: success\n", *blocks])

    @property
    def account(self) -> str:
        return f"# {self.title}\n\nRollout context: {self.summary}\n\n## {self.task}"

    @property
    def raw_memory(self) -> str:
        return f"---\ndescription: {self.summary}\ntask_group: {self.project}\n---\n\n### {self.task}"


class DemoBuilder:
    """Writes into `draft`. The paths inside the files name `final`, where the folder will be."""

    def __init__(self, draft: Path, final: Path) -> None:
        self._draft, self._final = draft, final
        self._today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        self._names = {
            "home": (final / "codex").as_posix(),
            "projects": (final / "projects").as_posix(),
            "day30": f"{self._ago(_FILES_AGE):{_STAMP}}",
        }
        self._threads = {
            slug: _Thread(slug, self._ago(fields["days_ago"]), final / "projects" / fields["project"], **fields)
            for slug, fields in tomllib.loads(_source("threads.toml")).items()
        }
        for slug, thread in self._threads.items():
            self._names |= {f"{slug}_id": thread.id, f"{slug}_day": f"{thread.start:%Y-%m-%d}"}
        self._remembered = [thread for thread in self._threads.values() if thread.summary]
        self._consolidated = self._threads["allergen_labels"].start
        self._files: dict[str, str] = tomllib.loads(_source("files.toml"))

    def build(self) -> None:
        for name, text in self._files.items():
            self._write(self._fill(name), self._fill(text), self._ago(_FILES_AGE))
        for thread in self._threads.values():
            self._write(thread.rollout, "".join(self._rollout_lines(thread)), thread.end)
        for name, text in self._store_files():
            self._write(f"codex/memories/{name}", text, self._consolidated)
        self._write_databases()

    def _ago(self, days: int) -> datetime:
        return self._today - timedelta(days=days) + timedelta(hours=8 + days % 7, minutes=days * 13 % 60)

    def _fill(self, text: str, **names: str) -> str:
        return Template(text).substitute(self._names, **names)

    def _write(self, name: str, text: str, when: datetime) -> None:
        path = self._draft / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="surrogateescape"))
        os.utime(path, (when.timestamp(), when.timestamp()))

    def _summary(self, days_ago: int) -> str:
        lines = []
        for line in _source(SUMMARY_FILE).splitlines():
            life = _LIFETIME.match(line)
            if life is None or int(life[1]) > days_ago >= int(life[2] or 0):
                lines.append(line[life.end() if life else 0 :])
        return self._fill("\n".join(lines)) + "\n"

    def _store_files(self) -> Iterator[tuple[str, str]]:
        raw, tasks = ["# Raw Memories\n"], {}
        for thread in self._remembered:
            name, rollout = f"{SUMMARIES_FOLDER}/{thread.summary_name}", self._final / thread.rollout
            header = f"updated_at: {thread.end.isoformat()}\nrollout_path: {rollout}\ncwd: {thread.cwd}\n"
            yield name, f"thread_id: {thread.id}\n{header}\n{thread.account}"
            raw.append(
                f"## Thread `{thread.id}`\n{header}rollout_summary_file: {thread.summary_name}\n\n{thread.raw_memory}"
            )
            tasks[thread.slug] = (
                f"{thread.title}, success\n\n### rollout_summary_files\n\n- {name} (cwd={thread.cwd}, "
                f"rollout_path={rollout}, updated_at={thread.end.isoformat()}, thread_id={thread.id})\n\n"
                f"### keywords\n\n- {thread.slug.replace('_', ', ')}\n"
            )
        yield RAW_MEMORIES_FILE, "\n".join(raw)
        yield HANDBOOK_FILE, self._fill(_source(HANDBOOK_FILE), **tasks)
        yield SUMMARY_FILE, self._summary(0)

    def _rollout_lines(self, thread: _Thread) -> Iterator[str]:
        for number, (kind, payload) in enumerate(self._records(thread)):
            time = f"{thread.start + timedelta(seconds=40 * number):%Y-%m-%dT%H:%M:%S}.000Z"
            line = {"timestamp": time, "ordinal": number, "type": kind, "payload": payload}
            yield json.dumps(line, separators=(",", ":"), ensure_ascii=False) + "\n"

    def _records(self, thread: _Thread) -> Iterator[Record]:
        meta = {"id": thread.id, "timestamp": thread.start.isoformat(), "cwd": str(thread.cwd), "source": "cli"}
        yield "session_meta", {**meta, "cli_version": "0.169.0", "history_mode": "paginated"}
        if thread is not self._remembered[0]:
            fence = "========= MEMORY_SUMMARY {} ========="
            block = f"## Memory\n\n{fence.format('BEGINS')}\n{self._summary(thread.days_ago)}{fence.format('ENDS')}"
            yield _message("developer", block)
        if thread.days_ago < _FILES_AGE:
            rules = (self._files.get(f"{folder}/AGENTS.md", "") for folder in ("codex", f"projects/{thread.project}"))
            instructions = "\n".join(("<INSTRUCTIONS>", *rules, "</INSTRUCTIONS>"))
            yield _message("user", f"# AGENTS.md instructions for {thread.cwd}\n\n{instructions}")
        turns = thread.turns
        for number, (who, words) in enumerate(turns):
            if who == "user":
                yield _message("user", words)
                yield _event(thread, {"type": "UserMessage", "content": [{"type": "text", "text": words}]})
            elif who == "codex":
                item: dict[str, Any] = {"type": "AgentMessage", "content": [{"type": "Text", "text": words}]}
                if thread.cites and number == len(turns) - 1:
                    item["memory_citation"] = _citation(self._threads[thread.cites])
                yield _event(thread, item)
                yield _message("assistant", words)
            elif who == "run":
                call = {"name": "exec_command", "arguments": json.dumps({"cmd": self._fill(words)})}
                yield "response_item", {"type": "function_call", **call, "call_id": f"call_{number}"}
            else:
                output = {"call_id": f"call_{number - 1}", "output": words}
                yield "response_item", {"type": "function_call_output", **output}

    def _write_databases(self) -> None:
        threads, last = self._threads.values(), int(self._consolidated.timestamp())
        jobs = [
            _job(CONSOLIDATION, "global", last - 90, last),
            *(
                _job(EXTRACTION, each.id, each.extracted, each.extracted, each.error)
                for each in threads
                if each.summary or each.error
            ),
        ]
        with closing(Database(self._draft / "codex" / "state_5.sqlite", execute_plugins=False)) as state:
            state.table("threads").insert_all(map(self._thread_row, threads), pk="id")
        with closing(Database(self._draft / "codex" / _MEMORY_DATABASE, execute_plugins=False)) as memory:
            memory.table("stage1_outputs").insert_all(map(self._extraction_row, self._remembered), pk="thread_id")
            memory.table("jobs").insert_all(jobs)

    def _thread_row(self, thread: _Thread) -> dict[str, Any]:
        return {
            "id": thread.id,
            "rollout_path": str(self._final / thread.rollout),
            "created_at": int(thread.start.timestamp()),
            "updated_at": int(thread.end.timestamp()),
            "source": "cli",
            "cwd": str(thread.cwd),
            "title": thread.title,
            "first_user_message": thread.turns[0][1],
            "archived": 0,
            "history_mode": "paginated",
            "memory_mode": "enabled",
        }

    def _extraction_row(self, thread: _Thread) -> dict[str, Any]:
        uses = [int(other.end.timestamp()) for other in self._threads.values() if other.cites == thread.slug]
        return {
            "thread_id": thread.id,
            "source_updated_at": int(thread.end.timestamp()),
            "raw_memory": thread.raw_memory,
            "rollout_summary": thread.account,
            "rollout_slug": thread.slug,
            "generated_at": thread.extracted,
            "usage_count": len(uses) or None,
            "last_usage": max(uses, default=None),
            "selected_for_phase2": 1,
        }


def consolidate(home: Path, preference: str) -> None:
    """Leave what a consolidation that adds one preference would leave."""
    summary, heading = home / "memories" / SUMMARY_FILE, b"\n\n## General Tips"
    summary.write_bytes(summary.read_bytes().replace(heading, f"\n- {preference}".encode() + heading))
    now = int(datetime.now(UTC).timestamp()) + 1
    with closing(Database(home / _MEMORY_DATABASE, execute_plugins=False)) as memory:
        memory.execute("UPDATE jobs SET started_at = ?, finished_at = ? WHERE job_key = 'global'", (now, now))


def _job(kind: str, key: str, started: int, finished: int, error: str | None = None) -> dict[str, Any]:
    outcome = {"status": "error" if error else "done", "retry_remaining": 0 if error else 3, "last_error": error}
    return {"kind": kind, "job_key": key, "started_at": started, "finished_at": finished, **outcome}


def _source(name: str) -> str:
    return resource("demo", name).read_text(encoding="utf-8")


def _message(role: str, text: str) -> Record:
    part = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
    return "response_item", {"type": "message", "role": role, "content": [part]}


def _event(thread: _Thread, item: dict[str, Any]) -> Record:
    return "event_msg", {"type": "item_completed", "thread_id": thread.id, "item": item}


def _citation(thread: _Thread) -> dict[str, Any]:
    lines = {"path": f"{SUMMARIES_FOLDER}/{thread.summary_name}", "lineStart": 14, "lineEnd": 16, "note": thread.title}
    return {"entries": [lines], "rolloutIds": [thread.id]}
