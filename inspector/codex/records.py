"""Turns the rows of the memory database into entries."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from inspector.codex.databases import read_folders, read_memory_database
from inspector.codex.entries import ParsedFile, entry_id, parse_file
from inspector.codex.home import Home
from inspector.codex.references import parse_time
from inspector.codex.snapshots import UnreadableDatabase
from inspector.model import SUMMARIES_FOLDER, Entry, Kind, Layer, Layout, RolloutSummary
from inspector.storage.limits import MAX_ENTRY


def read_records(home: Home, layout: Layout | None) -> ParsedFile:
    """Each row as one RECORD, followed by the entries that its rollout summary file would have.

    Their `file` is the database's name, and their `line` the row's number. Raises UnreadableDatabase.
    """
    database = read_memory_database(home, layout)
    parsed = ParsedFile()
    if database.path is None:
        return parsed
    if database.problems:
        raise UnreadableDatabase(database.problems[0])
    name = database.path.name
    folders = read_folders(home, (row.thread_id for row in database.extractions))
    for number, row in enumerate(database.extractions, 1):
        text = "\n\n".join(filter(None, (row.rollout_summary.strip(), row.raw_memory.strip())))
        if len(text) > MAX_ENTRY:
            parsed.faults.append(
                f"The row of thread {row.thread_id} is longer than the limit of {MAX_ENTRY:,} characters."
            )
        elif text:
            section, cwd = (f"Thread {row.thread_id}",), folders.get(row.thread_id, "")
            identity, projects = entry_id(name, section, text), (cwd,) if cwd else ()
            record = Entry(
                identity, Layer.RAW, Kind.RECORD, name, number, text, section, 0, 0, 0, row.thread_id, projects
            )
            parts = parse_file(f"{SUMMARIES_FOLDER}/{row.thread_id}.md", (row.rollout_summary or text).encode()).entries
            parsed.entries.append(record)
            parsed.entries += (
                replace(
                    record,
                    id=entry_id(name, section, part.id),
                    kind=part.kind,
                    text=part.text,
                    section=section + part.section,
                    depth=part.depth,
                    lead_ins=part.lead_ins,
                    verbatim=part.verbatim,
                    nested=part.nested,
                )
                for part in parts
            )
            updated = row.source_updated.isoformat() if row.source_updated else ""
            parsed.headers.append({"thread_id": row.thread_id, "updated_at": updated, "cwd": cwd})
    return parsed


def accounts(records: ParsedFile) -> Iterator[RolloutSummary]:
    """What the database says of each thread, for where no file says it."""
    by_thread: dict[str | None, list[Entry]] = {}
    for entry in records.entries:
        if entry.kind is not Kind.RECORD:
            by_thread.setdefault(entry.thread_id, []).append(entry)
    for header in records.headers:
        entries = tuple(by_thread.get(header["thread_id"], ()))
        title = next((entry.section[1] for entry in entries if entry.section[1:]), "")
        updated = parse_time(header["updated_at"])
        yield RolloutSummary(None, header["thread_id"], header["cwd"] or None, updated, title, entries, on_disk=False)
