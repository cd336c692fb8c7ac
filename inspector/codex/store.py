"""Reads a memory folder into a Store, parsing only the files that changed since the last time."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import fields, replace
from operator import attrgetter
from pathlib import Path

from inspector.codex.databases import memory_database
from inspector.codex.entries import MARKDOWN, ParsedFile, parse_file
from inspector.codex.home import Home
from inspector.codex.records import accounts, read_records
from inspector.codex.references import TASK_HEADING, cwd_folders, parse_reference, parse_time
from inspector.codex.snapshots import UnreadableDatabase, database_stamp
from inspector.model import (
    HANDBOOK_FILE,
    OWN_NOTE_SLUG,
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
from inspector.storage.cache import load_cached, save_cached
from inspector.storage.files import cause, decode, open_regular, read_limited, stamp, walk
from inspector.text.wording import well_formed

_NOT_MEMORY = re.compile(r"(?:.*/)?\._[^/]*|phase2_workspace_diff\.md|extensions/[^/]+/instructions\.md")
_FIRST_FILES = (SUMMARY_FILE, HANDBOOK_FILE)
_PARSER = 7  # raise it whenever the parser changes
_SETTLED_SECONDS = 2  # a file can be written twice within one tick of its clock, and then keeps its stamp
_AS_ROW = attrgetter(*(field.name for field in fields(Entry)))  # rows unpickle three times as fast as entries

# What was made of each file, with the stamp that the file had then.
Parsed = dict[str, tuple[str, ParsedFile]]


def memory_files(root: Path, problems: list[Problem] | None = None) -> list[str]:
    """The store's text files, relative and with `/`, the summary first."""

    def relative(path: str) -> str:
        return path[len(str(root)) + 1 :].replace(os.sep, "/")

    def refuse(folder: str, error: OSError) -> None:
        if problems is not None:
            problems.append(
                Problem(well_formed(relative(folder)) or root.name, f"It cannot be listed: {cause(error)}.")
            )

    found = (relative(folder) + name for folder, names in walk(root, refuse, links=False) for name in names)
    names = [name for name in found if _is_memory(root, name)]
    names += [name for name in _FIRST_FILES if name not in names and os.path.lexists(root / name)]
    return [name for name in _FIRST_FILES if name in names] + sorted(set(names).difference(_FIRST_FILES))


def store_stamps(home: Home, layout: Layout | None = None, problems: list[Problem] | None = None) -> dict[str, str]:
    """A stamp for each file of the store and for its database. While they stay equal, so does the store."""
    root = home.store_path(layout)
    stamps = {name: str(stamp(f"{root}{os.sep}{name}")) for name in memory_files(root, problems)}
    if database := memory_database(home, layout):
        stamps[database.name] = str(database_stamp(database))
    return stamps


def summarised_threads(home: Home, files: Iterable[str]) -> Iterator[str]:
    """The threads that the rollout summaries among `files` name in their first line. Far quicker than reading them."""
    root = home.store_path()
    for name in (name for name in files if name.startswith(f"{SUMMARIES_FOLDER}/")):
        with suppress(OSError), open_regular(f"{root}{os.sep}{name}", buffer=256) as file:
            key, _, value = file.readline(100).decode("utf-8-sig", "replace").partition(":")
            if key == "thread_id":
                yield value.strip()


def load_store(home: Home, cache: Path) -> Store:
    """The store that the home shows, with what was parsed kept in the `cache` folder."""
    path = cache / f"store-{home.layout}.bin"
    before: Parsed = {
        name: (was, replace(file, entries=[Entry(*row) for row in rows]))
        for name, was, file, rows in load_cached(path, _PARSER) or ()
    }
    known = dict(before)
    store = read_store(home, known=known)
    # Our notes quote what was demoted, and a purged claim must not come back into the cache through them.
    kept = {
        name: parsed
        for name, parsed in known.items()
        if OWN_NOTE_SLUG not in name and (parsed is before.get(name) or _has_settled(store.root / name))
    }
    if kept != before or not path.exists():
        files = [
            (name, was, replace(file, entries=[]), [*map(_AS_ROW, file.entries)]) for name, (was, file) in kept.items()
        ]
        save_cached(path, files, _PARSER)
    return store


def read_store(home: Home, layout: Layout | None = None, known: Parsed | None = None) -> Store:
    """Read a store. Files that are unchanged in `known` are not read again, and `known` is brought up to date."""
    root, database = home.store_path(layout), memory_database(home, layout)
    known = {} if known is None else known
    problems: list[Problem] = []
    stamps = store_stamps(home, layout, problems)
    for name in [name for name in known if known[name][0] != stamps.get(name)]:
        del known[name]
    parsed: dict[str, ParsedFile] = {}
    for name, now in stamps.items():
        shown = well_formed(name)
        try:
            if name not in known:
                is_database = database is not None and name == database.name
                file = read_records(home, layout) if is_database else parse_file(shown, read_limited(root / name))
                known[name] = now, file
            parsed[shown] = known[name][1]
            problems += (Problem(shown, fault) for fault in parsed[shown].faults)
        except UnreadableDatabase as error:
            problems.append(error.problem)
        except OSError as error:
            if os.path.lexists(root / name):  # otherwise Codex has just deleted it
                problems.append(Problem(shown, f"It cannot be read: {cause(error)}."))
    records = parsed.pop(database.name, ParsedFile()) if database else ParsedFile()
    summaries = list(_summaries(parsed))
    told = {summary.thread_id for summary in summaries}
    only_in_database = [account for account in accounts(records) if account.thread_id not in told]
    return Store(
        root,
        layout or home.layout,
        tuple(parsed),
        (
            *(entry for file in parsed.values() for entry in file.entries),
            *(entry for entry in records.entries if entry.kind is Kind.RECORD or entry.thread_id not in told),
        ),
        tuple(_groups(parsed[HANDBOOK_FILE])) if HANDBOOK_FILE in parsed else (),
        (*summaries, *only_in_database),
        tuple(problems),
    )


def _has_settled(path: Path) -> bool:
    return abs(time.time() - stamp(path)[1] / 1e9) >= _SETTLED_SECONDS


def _is_memory(root: Path, name: str) -> bool:
    if name.casefold().endswith(MARKDOWN):
        return not _NOT_MEMORY.fullmatch(name)
    if not name.startswith(("skills/", "extensions/")) or "/." in name:
        return False
    try:
        with open_regular(root / name) as file:
            return "\0" not in decode(file.read(4096))  # a skill may come with images
    except OSError:
        return True  # reading it will say what is wrong


def _groups(handbook: ParsedFile) -> Iterator[TaskGroup]:
    members: dict[int | None, list[Entry]] = {}
    for entry in handbook.entries:
        members.setdefault(entry.group, []).append(entry)
    for position, title in enumerate(handbook.titles):
        entries = members.get(position, [])
        tasks: dict[tuple[int, str], list[Reference]] = {}
        for entry in entries:
            task = next(filter(None, map(TASK_HEADING.match, entry.section)), None)
            if (task or entry.kind is Kind.REFERENCE) and (reference := parse_reference(entry.text)):
                tasks.setdefault((int(task[1]), task[2]) if task else (0, ""), []).append(reference)
        scope = " ".join(entry.text for entry in entries if entry.kind is Kind.SCOPE)
        yield TaskGroup(
            title.removeprefix("Task Group:").strip(),
            scope,
            cwd_folders(scope),
            tuple(Task(number, name, tuple(references)) for (number, name), references in tasks.items()),
        )


def _summaries(parsed: dict[str, ParsedFile]) -> Iterator[RolloutSummary]:
    """One account for each thread. `raw_memories.md` only stands in where the summary's own file is missing."""
    seen = set()
    for name, file in parsed.items():
        if name.startswith(f"{SUMMARIES_FOLDER}/") and (file.entries or file.headers[0]):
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
