"""Passages from a Markdown file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, datetime, time
from pathlib import Path

from inspector.model import Store
from inspector.plugins.recall.dates import periods
from inspector.plugins.recall.importing.pieces import parts, pieces
from inspector.plugins.recall.passages import Passage, Writer, new_passage, now
from inspector.text.blocks import Block
from inspector.text.context import read_blocks
from inspector.text.unicode import well_formed

_SHORTEST_STATEMENT = 3  # words, in a heading that has nothing under it
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(.*?)\n---", re.DOTALL)
_PRIVATE = re.compile(r"^private: *[\"']?(?:true|yes)\b", re.IGNORECASE | re.MULTILINE)
_TURNED_DOWN = re.compile(r"\W*(?:curator )?status\W*:\W*(?:rejected|superseded|stale)\b", re.IGNORECASE)
_SCOPE = re.compile(r"(?:applies_to|cwd):.+")  # as in a copy of one of Codex's files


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
