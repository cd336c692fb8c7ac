"""Passages from Markdown: a file of notes, or Codex's own memory."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from inspector.model import Entry, Kind, Layer, Store
from inspector.plugins.recall.dates import periods
from inspector.plugins.recall.passages import CODEX_MEMORY, Passage, Writer, new_passage, now
from inspector.text.blocks import Block
from inspector.text.clauses import untagged
from inspector.text.context import read_blocks
from inspector.text.tokens import LONGEST_TEXT
from inspector.text.wording import well_formed

Item = TypeVar("Item", Entry, Block)

_SHORTEST_STATEMENT = 3  # words, in a heading that has nothing under it
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(.*?)\n---", re.DOTALL)
_PRIVATE = re.compile(r"^private: *[\"']?(?:true|yes)\b", re.IGNORECASE | re.MULTILINE)
_TURNED_DOWN = re.compile(r"\W*(?:curator )?status\W*:\W*(?:rejected|superseded|stale)\b", re.IGNORECASE)
_SCOPE = re.compile(r"(?:applies_to|cwd):.+")  # as in a copy of one of Codex's files

_STATEMENTS = {Kind.PREFERENCE, Kind.PROFILE, Kind.TIP, Kind.KNOWLEDGE, Kind.FAILURE, Kind.NOTE}


def pieces(items: Sequence[Item]) -> list[tuple[Item, str]]:
    """Each paragraph, and each bullet with all that is under it, of one section. Code stays with what it follows.

    A paragraph that leads into a list is no piece: each item of the list has it as a lead-in.
    """
    found: list[tuple[Item, str]] = []
    taken = 0
    for item, following in zip(items, [*items[1:], None], strict=False):
        leads_a_list = not item.depth and item.nested and following and following.depth
        if item.start < taken or leads_a_list:
            continue
        taken = item.nested_end
        if found and item.text.startswith(("```", "~~~")):
            found[-1] = found[-1][0], f"{found[-1][1]}\n{with_nested(item)}"
        else:
            found.append((item, with_nested(item)))
    return found


def with_nested(item: Entry | Block) -> str:
    return "\n".join(filter(None, (item.verbatim or item.text, item.nested)))


def without_tags(text: str) -> str:
    """Less the "[Task 1]" at the end of each line, which means nothing outside MEMORY.md."""
    return "\n".join(untagged(line).rstrip() if "[Task" in line else line for line in text.split("\n")).strip()


def parts(text: str, lead_ins: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """A text that is too long for one passage, cut between lines if it can be. Its first line leads the later parts."""
    first_line = text.partition("\n")[0]
    later = (*lead_ins, first_line) if len(first_line) < LONGEST_TEXT // 10 else lead_ins
    while text.strip():
        fits = len(text) <= LONGEST_TEXT
        cut = len(text) if fits else text.rfind("\n", LONGEST_TEXT // 2, LONGEST_TEXT) + 1 or LONGEST_TEXT
        if text[:cut].strip():
            yield text[:cut], lead_ins
        text, lead_ins = text[cut:], later


def note_passages(path: Path, text: str, memory: Store) -> Iterator[Passage]:
    """A section is an occasion, and its heading may date it."""
    front = _FRONT_MATTER.match(text)
    text, private = text[front.end() :] if front else text, bool(front and _PRIVATE.search(front[1]))
    added, projects, own_project = now(), _projects_by_line(path, memory), _project_of(path)
    scopes: dict[tuple[str, ...], str] = {}
    for headings, blocks in _sections(read_blocks(text)):
        source = " > ".join([path.name, *(title[:100] for title in headings)])
        day = _day_in(path.stem, *headings)
        turned_down = any(_TURNED_DOWN.match(block.text) for block in blocks)
        scope = [line for above, line in scopes.items() if headings[: len(above)] == above]
        for block, whole in pieces(blocks):
            if not block.depth and _SCOPE.fullmatch(whole) and not projects:
                scopes[headings], scope = block.text, [block.text]
                continue
            for part, lead_ins in parts(whole, (*scope[-1:], *block.lead_ins)):
                yield new_passage(
                    part,
                    lead_ins=lead_ins,
                    projects=projects.get(block.line) or own_project,
                    time=(datetime.combine(day, time()) if day else added).astimezone(),
                    added=added,
                    source=source,
                    occasion=well_formed(f"{added.isoformat()} {source}"),
                    writer=Writer.IMPORT,
                    private=private,
                    outdated=turned_down,
                )


def _sections(blocks: list[Block]) -> Iterator[tuple[tuple[str, ...], list[Block]]]:
    """The headings above each run of blocks. A heading with nothing under it may be a statement itself."""
    starts = sorted({0, *(at for at, block in enumerate(blocks) if block.type == "heading")}) if blocks else []
    for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
        first, *rest = blocks[start:end]
        if first.type != "heading":
            yield (), [first, *rest]
        elif rest:
            yield (*first.lead_ins, first.text), rest
        elif len(first.text.split()) >= _SHORTEST_STATEMENT and (
            end == len(blocks) or blocks[end].level <= first.level
        ):
            yield (*first.lead_ins, first.text), [first]


def _projects_by_line(path: Path, memory: Store) -> dict[int, tuple[str, ...]]:
    """Empty unless it is a file of Codex's memory."""
    path, root = path.resolve(), memory.root.resolve()
    entries = memory.by_file.get(path.relative_to(root).as_posix(), []) if path.is_relative_to(root) else []
    return {entry.line: entry.projects for entry in entries}


def _project_of(path: Path) -> tuple[str, ...]:
    """The repository that a file of instructions for an agent speaks for."""
    path = path.resolve()
    if path.name.startswith("AGENTS.") or ".codex" in path.parts:
        for folder in path.parents:
            if folder.name != ".codex" and folder != Path.home() and (folder / ".git").exists():
                return () if folder.name.startswith("memories") else (well_formed(str(folder)),)
    return ()


def _day_in(*titles: str) -> date | None:
    """The last whole date, with its year, that the titles hold."""
    for title in reversed(titles):
        for first, last in periods(title, date.min):
            if first == last and first > 366 * 1900:
                return date.fromordinal(first)
    return None


def stated(store: Store) -> list[Entry]:
    return [entry for entry in store.entries if entry.layer in (Layer.INDEX, Layer.NOTES) and not entry.is_own_note]


def place_of(entry: Entry) -> str:
    return " > ".join((entry.file, *entry.section))


def memory_passages(store: Store) -> Iterator[Passage]:
    added = now()
    for place, section in groupby(stated(store), place_of):
        for entry, whole in pieces(list(section)):
            if entry.kind not in _STATEMENTS:
                continue
            for text, lead_ins in parts(without_tags(whole), tuple(map(without_tags, entry.lead_ins))):
                yield new_passage(
                    text,
                    lead_ins=lead_ins,
                    projects=entry.projects,
                    time=(_last_updated(store, entry) or added).astimezone(),
                    added=added,
                    source=place,
                    origin=CODEX_MEMORY,
                    writer=Writer.CODEX_MEMORY,
                )


def _last_updated(store: Store, entry: Entry) -> datetime | None:
    tasks = () if entry.group is None else store.groups[entry.group].tasks
    times = [reference.updated for task in tasks for reference in task.references if reference.updated]
    return max((time.astimezone() for time in times), default=None)
