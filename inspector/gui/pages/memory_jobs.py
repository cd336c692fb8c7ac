"""The store as a tree of parts, and one part as passages. A part is a short file, or a section of a long one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from inspector.gui.entries.jobs import HARM_TONES, audit_of, mark_words, marks_of
from inspector.gui.rows import Row, Styling, Tone, styled
from inspector.gui.worker import remembered
from inspector.model import (
    HANDBOOK_FILE,
    RAW_MEMORIES_FILE,
    SUMMARY_FILE,
    Entry,
    InspectorError,
    Layer,
    Marks,
    SearchResult,
)
from inspector.model.conversation import Project
from inspector.present.wording import Judgement, judgements
from inspector.projects.catalogue import StoreProjects, projects_of
from inspector.projects.ownership import origin_folders
from inspector.projects.rules import RULES_FOLDER, is_rule_file
from inspector.text.paths import project_name
from inspector.text.wording import clip, count, dotted, one_line

if TYPE_CHECKING:
    from inspector.workspace import Workspace

STATES = {"findings": "With findings", "flagged": "Flagged", "kept": "Kept", "notes": "With your notes"}
SENT, WITHHELD = "Sent to every task", "Sent in one project only"
_LAYERS = {
    Layer.INDEX: "Looked up when needed",
    Layer.NOTES: "Notes left for Codex",
    Layer.SUMMARIES: "Summaries of conversations",
    Layer.RAW: "Codex’s working records",
}
_BY_SECTION = (HANDBOOK_FILE, RAW_MEMORIES_FILE)
_GENERATED = re.compile(r"^ad_hoc/notes/|(?<=\d{4}-\d\d-\d\d)T\d\d-\d\d-\d\d")
_PART_ENTRIES = 300
_PART_LETTERS = 60_000
_LONGEST_PASSAGE = 3000


class Filter(NamedTuple):
    """An empty field lets everything through. `project` is a project's main folder, and `state` a key of STATES."""

    project: str = ""
    kind: str = ""
    state: str = ""


class Tree(NamedTuple):
    rows: list[Row[int]]  # with the number of entries in each
    projects: dict[str, str]  # names by folder
    kinds: list[str]
    entries: int


class Part(NamedTuple):
    key: str
    title: str
    rows: list[Row[Styling]]


def memory_tree(workspace: Workspace, wanted: Filter) -> Tree:
    """What Codex is sent comes first. Its long records stay folded until a filter is set."""
    passes, folded = _test(workspace, wanted), not any(wanted)
    files: dict[str, dict[str, list[Row]]] = {title: {} for title in (SENT, WITHHELD, *_LAYERS.values())}
    for key, entries in _parts(workspace).items():
        if number := sum(map(passes, entries)) if any(wanted) else len(entries):
            row = Row(key, _title(entries[0]), badge=f"{number:,}", data=number)
            files[_purpose(entries[0])].setdefault(entries[0].file, []).append(row)
    sent, withheld = ([row for rows in files.pop(title).values() for row in rows] for title in (SENT, WITHHELD))
    notes = _file_rows(files.pop(_LAYERS[Layer.NOTES]), folded=folded)
    groups = [
        sent[0]._replace(title=SENT, icon="memory") if len(sent) == 1 else _group(SENT, SENT, sent, folded=False),
        _group(WITHHELD, WITHHELD, withheld, folded=False),
        *(_group(title, title, _file_rows(each, folded=folded), folded=folded) for title, each in files.items()),
        _group(Layer.NOTES, _LAYERS[Layer.NOTES], notes, folded=False),
    ]
    return Tree([row for row in groups if row.data], *_choices(workspace), len(workspace.entries()))


def memory_part(workspace: Workspace, key: str, wanted: Filter) -> Part:
    entries = _parts(workspace).get(key, [])
    shown = list(filter(_test(workspace, wanted), entries))
    return Part(key, _caption(shown) if shown else "", _passages(workspace, shown))


def part_with(workspace: Workspace, entry_id: str) -> tuple[Part, str]:
    """The part that holds an entry, and the entry's whole id. A plugin's entry is a part by itself."""
    entry = workspace.entry(entry_id)
    for key, entries in _parts(workspace).items():
        if any(each.id == entry.id for each in entries):
            return memory_part(workspace, key, Filter()), entry.id
    return Part("", entry.file, _passages(workspace, [entry])), entry.id


def search(workspace: Workspace, query: str, limit: int) -> SearchResult:
    """From what is indexed so far, without what has left memory since. The session indexes in another process."""
    found = workspace.search(query, limit, update=False)
    return replace(found, hits=tuple(hit for hit in found.hits if hit.entry is None or stands(workspace, hit.entry)))


def stands(workspace: Workspace, entry_id: str | None) -> bool:
    with suppress(InspectorError):
        return bool(entry_id and workspace.entry(entry_id))
    return False


@remembered(lasting=True)
def known_projects(workspace: Workspace) -> StoreProjects:
    return projects_of(workspace.home, workspace.store, workspace.conversations)


def project_names(projects: Iterable[Project]) -> dict[str, str]:
    """For a picker, by folder. Two projects of one name are told apart by their folders."""
    ordered = sorted(set(projects), key=lambda each: (each.name.casefold(), each.folder))
    uses = Counter(each.name for each in ordered)
    return {each.folder: each.name if uses[each.name] == 1 else f"{each.name} ({each.folder})" for each in ordered}


@remembered(lasting=True)
def _parts(workspace: Workspace) -> dict[str, list[Entry]]:
    parts: dict[str, list[Entry]] = {}
    files, seen = workspace.store.by_file, Counter[str]()
    for file in sorted(files, key=lambda name: (name != SUMMARY_FILE, name != HANDBOOK_FILE)):
        for run in _runs(files[file]):
            name = f"{file}\n{run[0].section[:1] if file in _BY_SECTION else ''}"
            parts[f"{name}\n{seen[name]}"] = run
            seen[name] += 1
    for rule in workspace.withheld():
        folder = known_projects(workspace).of(rule.projects[0]).folder if rule.projects else ""
        parts.setdefault(f"{RULES_FOLDER}\n{folder}", []).append(rule)
    return parts


def _section(entry: Entry) -> object:
    if entry.file == RAW_MEMORIES_FILE and entry.thread_id:
        return entry.thread_id
    return entry.section[:1] if entry.file in _BY_SECTION else None


def _runs(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    """A file's entries in pieces that can each be drawn at once."""
    for _, section in groupby(entries, _section):
        run: list[Entry] = []
        letters = 0
        for entry in section:
            if len(run) >= _PART_ENTRIES or letters > _PART_LETTERS:
                yield run
                run, letters = [], 0
            run.append(entry)
            letters += min(len(entry.text), _LONGEST_PASSAGE)
        yield run


def _purpose(entry: Entry) -> str:
    return SENT if entry.is_sent else WITHHELD if is_rule_file(entry.file) else _LAYERS[entry.layer]


def _title(first: Entry) -> str:
    if is_rule_file(first.file):
        return project_name(first.projects[0]) if first.projects else first.file
    heading = first.section[0].removeprefix("Task Group:") if first.section else ""
    return one_line(heading, 80) or f"From line {first.line:,}"


def _caption(entries: Sequence[Entry]) -> str:
    first, number = entries[0], count(len(entries), "memory", "memories")
    if is_rule_file(first.file):
        return dotted(f"Sent only in {_title(first)}", number)
    if first.is_sent:
        return dotted(SENT, number, first.file)
    return dotted(number, first.file, _title(first) if first.file in _BY_SECTION else "")


def _file_rows(files: dict[str, list[Row]], *, folded: bool) -> list[Row]:
    folders: dict[str, list[Row]] = {}
    for file, parts in files.items():
        folder, _, name = file.partition("/") if "/" in file else ("", "", file)
        name = _GENERATED.sub("", name)
        row = (
            parts[0]._replace(title=name, icon="file") if len(parts) == 1 else _group(file, name, parts, folded=folded)
        )
        folders.setdefault("" if folder == "extensions" else folder, []).append(row)
    loose = folders.pop("", [])
    rows = [*loose, *(_group(name, name, rows, folded=folded) for name, rows in folders.items())]
    return list(rows[0].children) if len(rows) == 1 and rows[0].children else rows  # a lone heading only costs a click


def _group(key: str, title: str, rows: list[Row], *, folded: bool) -> Row:
    number = sum(row.data for row in rows)
    return Row(
        f"group {key}", title, badge=f"{number:,}" if number else "", children=tuple(rows), folded=folded, data=number
    )


@remembered(lasting=True)
def _choices(workspace: Workspace) -> tuple[dict[str, str], list[str]]:
    folders = {folder for entry in workspace.entries() for folder in entry.projects}
    kinds = sorted({str(entry.kind) for entry in workspace.entries()})
    return project_names(map(known_projects(workspace).of, folders)), kinds


@remembered()
def verdicts(workspace: Workspace) -> Mapping[str, Judgement]:
    return judgements(audit_of(workspace))


def verdict_tone(verdict: Judgement) -> Tone | None:
    return HARM_TONES[verdict.harm] if verdict.harm else None


def _test(workspace: Workspace, wanted: Filter) -> Callable[[Entry], bool]:
    marks = marks_of(workspace)
    in_state = {
        "findings": {key for key, each in verdicts(workspace).items() if each.findings},
        "flagged": {key for key, each in marks.items() if each.flagged},
        "kept": {key for key, each in marks.items() if each.kept},
        "notes": {key for key, each in marks.items() if each.notes},
    }.get(wanted.state)

    def in_project(entry: Entry) -> bool:
        folders = origin_folders(entry, workspace.why(entry.id) if entry.is_sent and not entry.projects else None)
        return any(known_projects(workspace).of(folder).folder == wanted.project for folder in folders)

    return lambda entry: (
        (not wanted.kind or entry.kind == wanted.kind)
        and (in_state is None or entry.id in in_state)
        and (not wanted.project or in_project(entry))
    )


def _passages(workspace: Workspace, entries: list[Entry]) -> list[Row[Styling]]:
    marks, judged = marks_of(workspace), verdicts(workspace)
    rows, above = [], tuple[str, ...]()
    for entry in entries:
        shared = next(
            (n for n, pair in enumerate(zip(above, entry.section, strict=False)) if pair[0] != pair[1]), len(above)
        )
        headings = tuple(enumerate(one_line(each) for each in entry.section))[shared:]
        text, styles = styled(clip(entry.text, _LONGEST_PASSAGE))
        own = marks.get(entry.id, Marks())
        icon = "flag" if own.flagged else "note" if own.notes else ""
        tone = Tone.GOOD if own.kept else verdict_tone(judged[entry.id])
        passage = Styling(headings, entry.depth, styles)
        rows.append(Row(entry.id, text, badge=mark_words(own), tone=tone, icon=icon, data=passage))
        above = entry.section
    return rows
