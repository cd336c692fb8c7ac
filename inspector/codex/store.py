"""Reads a memory folder into a Store."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from inspector.codex.entries import MemoryFile
from inspector.codex.home import Home
from inspector.codex.references import cwd_folders, parse_reference, parse_time
from inspector.model import (
    HANDBOOK_FILE,
    RAW_MEMORIES_FILE,
    SUMMARIES_FOLDER,
    SUMMARY_FILE,
    Entry,
    Kind,
    Layout,
    Problem,
    Reference,
    RolloutSummary,
    Store,
    Task,
    TaskGroup,
)

_TASK = re.compile(r"Task (\d{1,6})\b[:.]? ?(.*)", re.IGNORECASE)
_NOT_MEMORY = re.compile(r"phase2_workspace_diff\.md|extensions/[^/]+/instructions\.md")
_FIRST_FILES = (SUMMARY_FILE, HANDBOOK_FILE)


def memory_files(root: Path) -> list[str]:
    """The store's Markdown files, relative and with `/`, the summary first."""
    names = []
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        prefix = Path(folder).relative_to(root).as_posix() + "/"
        names += [(prefix + name).removeprefix("./") for name in files if name.endswith(".md")]
    rest = sorted(name for name in names if name not in _FIRST_FILES and not _NOT_MEMORY.fullmatch(name))
    return [name for name in _FIRST_FILES if name in names] + rest


def read_store(home: Home, layout: Layout | None = None) -> Store:
    root = home.store_path(layout)
    parsed: dict[str, MemoryFile] = {}
    problems = []
    for name in memory_files(root):
        try:
            parsed[name] = MemoryFile(name, (root / name).read_bytes())
        except OSError as error:
            problems.append(Problem(name, error.strerror or str(error)))
    return Store(
        root,
        layout or home.layout,
        tuple(parsed),
        tuple(entry for file in parsed.values() for entry in file.entries),
        tuple(_groups(parsed[HANDBOOK_FILE])) if HANDBOOK_FILE in parsed else (),
        tuple(_summaries(parsed)),
        tuple(problems),
    )


def _groups(handbook: MemoryFile) -> Iterator[TaskGroup]:
    members: dict[int | None, list[Entry]] = {}
    for entry in handbook.entries:
        members.setdefault(entry.group, []).append(entry)
    for position, title in enumerate(handbook.titles):
        entries = members.get(position, [])
        tasks: dict[tuple[int, str], list[Reference]] = {}
        for entry in entries:
            task = next(filter(None, map(_TASK.match, entry.section)), None)
            if (task or entry.kind is Kind.REFERENCE) and (reference := parse_reference(entry.text)):
                tasks.setdefault((int(task[1]), task[2]) if task else (0, ""), []).append(reference)
        scope = " ".join(entry.text for entry in entries if entry.kind is Kind.SCOPE)
        yield TaskGroup(
            title.removeprefix("Task Group:").strip(),
            scope,
            cwd_folders(scope),
            tuple(Task(number, name, tuple(references)) for (number, name), references in tasks.items()),
        )


def _summaries(parsed: dict[str, MemoryFile]) -> Iterator[RolloutSummary]:
    """One account for each thread. `raw_memories.md` only stands in where the summary's own file is missing."""
    seen = set()
    for name, file in parsed.items():
        if name.startswith(f"{SUMMARIES_FOLDER}/"):
            seen.add(file.headers[0].get("thread_id"))
            yield _summary(name.rpartition("/")[2], file.headers[0], file.entries, on_disk=True)
    if raw := parsed.get(RAW_MEMORIES_FILE):
        by_thread: dict[str | None, list[Entry]] = {}
        for entry in raw.entries:
            by_thread.setdefault(entry.thread_id, []).append(entry)
        for header in raw.headers:
            if header["thread_id"] not in seen:
                entries = by_thread.get(header["thread_id"], [])
                yield _summary(header.get("rollout_summary_file"), header, entries, on_disk=False)


def _summary(name: str | None, header: dict[str, str], entries: list[Entry], on_disk: bool) -> RolloutSummary:
    title = next((entry.section[0] for entry in entries if entry.section), "") if on_disk else ""
    return RolloutSummary(
        name,
        header.get("thread_id"),
        header.get("cwd"),
        parse_time(header.get("updated_at")),
        title,
        tuple(entries),
        header.get("rollout_path"),
        on_disk,
    )
