"""Turns one memory file into entries."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from hashlib import blake2b

from inspector.codex.headings import heading_kind, kinds_by_position, promote_labels, says_it_is_empty
from inspector.codex.references import cwd_folders, folders, parse_reference
from inspector.model import (
    HANDBOOK_FILE,
    RAW_MEMORIES_FILE,
    SUMMARIES_FOLDER,
    SUMMARY_FILE,
    Entry,
    InspectorError,
    Kind,
    Layer,
)
from inspector.model.memory import NAMING_THREADS
from inspector.storage.files import is_utf16
from inspector.storage.limits import MAX_ENTRY, MAX_MEMORY_LINES, MAX_NESTING
from inspector.text.blocks import Block, scan, scan_plain
from inspector.text.context import add_context

MARKDOWN = (".md", ".markdown", ".txt")
HEADER_KEYS = ("thread_id", "updated_at", "rollout_path", "cwd", "git_branch", "rollout_summary_file")
_HEADER = re.compile(rf"({'|'.join(HEADER_KEYS)}): ?(.*)")
_THREAD_HEADING = re.compile(r"Thread `?([\w-]+)`?$")
_OWN_HEADING = re.compile(r"task(?: group\b| \d)|thread `?[\w-]+`?$|memory(?: summary)?$", re.IGNORECASE)
_ABOUT_USER = re.compile(r"\buser\b|用户|ユーザー|사용자|ผู้ใช้", re.IGNORECASE)
_NESTED_IN_LINE = re.compile(rf"(?:(?:[-*+]|\d{{1,9}}[.)]) {{1,4}}|> ?){{{MAX_NESTING}}}")
_CONTROL = re.compile(rb"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_LONGEST_HEADING = 1000
_PLACEHOLDERS = ("No raw memories yet.", "Merged stage-1 raw memories")


def layer_of(file: str) -> Layer:
    if file == RAW_MEMORIES_FILE or file.startswith(f"{SUMMARIES_FOLDER}/"):
        return Layer.SUMMARIES
    return Layer.NOTES if file.startswith("extensions/") else Layer.INDEX


def entry_id(file: str, section: tuple[str, ...], text: str, repeat: int = 0) -> str:
    key = "\0".join((file, *section, " ".join(text.split()), str(repeat)))
    return blake2b(key.encode("utf-8", "replace"), digest_size=5).hexdigest()


def parse_entries(file: str, data: bytes) -> list[Entry]:
    """The entries of a memory file, or of an old copy of one. `file` is relative to the store."""
    return parse_file(file, data).entries


@dataclass(slots=True)
class ParsedFile:
    """`headers` holds the `key: value` lines that open each account of a thread, `titles` the headings that open
    each task group, and `faults` a sentence on each thing that could not be read."""

    entries: list[Entry] = field(default_factory=list)
    headers: list[dict[str, str]] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def parse_file(file: str, data: bytes) -> ParsedFile:
    faults = []
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_MEMORY_LINES:
        data, faults = b"", [f"It has more than the limit of {MAX_MEMORY_LINES:,} lines, and was skipped."]
    elif is_utf16(data):
        if file == SUMMARY_FILE:
            faults.append("It is saved as UTF-16, which Codex cannot read. It is shown here; save it as UTF-8.")
    elif b"\0" in data:
        data = b"\n".join(map(_text_only, data.split(b"\n")))
        faults.append("It holds binary data, which was skipped." + (" Its text was read." if data.strip() else ""))
    elif line := _first_invalid_line(data):
        faults.append(f"Line {line} is not valid UTF-8. The file was read, with \ufffd for the bad bytes.")
    blocks = scan(data) if file.casefold().endswith(MARKDOWN) else scan_plain(data)
    refused: dict[str | None, list[Block]] = {}
    for block in blocks:
        refused.setdefault(_past_limit(block), []).append(block)
    accepted = refused.pop(None, [])
    promote_labels(file, accepted)
    try:
        add_context(accepted, data, _Outline(file).is_codex_own)
    except InspectorError as error:
        accepted = []
        faults.append(f"{error} The file was skipped.")
    parser = _Parser(file, accepted)
    if file == SUMMARY_FILE and (unread := _unknown_section(parser.entries)):
        faults.append(
            f"No preferences were found in it. The list under “{unread[:60]}” is taken for plain text. "
            "Name that heading `## User preferences` if it holds them."
        )
    for limit, (first, *more) in refused.items():
        faults.append(
            f"The entry on line {first.line} {limit}, and was skipped{f' with {len(more)} more' * bool(more)}."
        )
    return ParsedFile(parser.entries, parser.headers, parser.titles, faults)


def _first_invalid_line(data: bytes) -> int | None:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return data.count(b"\n", 0, error.start) + 1
    return None


def _text_only(line: bytes) -> bytes:
    """A line of a damaged file, with spaces for what is no text, so that the other lines keep their places."""
    text = line.strip(b"\0").replace(b"\0", b" ")
    is_scrap = len(text) < 8 and not text.startswith((b"v1", b"# ", b"## ", b"- "))
    return (b"" if is_scrap or _CONTROL.search(text) or _first_invalid_line(text) else text).ljust(len(line))


def _unknown_section(entries: list[Entry]) -> str | None:
    """The heading of a list that may be the preferences, in a summary in which none were found."""
    if any(entry.kind is Kind.PREFERENCE for entry in entries):
        return None
    listed = (each for each in entries if each.kind is Kind.TEXT and each.depth and not says_it_is_empty(each.text))
    return next((each.section[-1] for each in listed if each.section), None)


def _past_limit(block: Block) -> str | None:
    if len(block.text) > MAX_ENTRY:
        return f"is longer than the limit of {MAX_ENTRY:,} characters"
    if block.level > MAX_NESTING or (len(block.text) >= MAX_NESTING and _NESTED_IN_LINE.match(block.text)):
        return f"is nested deeper than the limit of {MAX_NESTING} levels"
    return None


class _Outline:
    """Tells the headings and labels that Codex sorts a file by from those that say something. Ask in file order."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._is_account = layer_of(file) is Layer.SUMMARIES
        self._topics_level = 0

    def is_codex_own(self, block: Block) -> bool:
        if block.type != "heading":
            is_label = ": " not in block.text and heading_kind(block.text) is not None
            return is_label or (self._file == SUMMARY_FILE and block.text == "v1")
        kind = heading_kind(block.text)
        if 0 < self._topics_level < block.level:
            return True
        self._topics_level = block.level if kind is Kind.TOPIC else 0
        is_title = self._is_account and block.level == 1
        return kind is not None or is_title or _OWN_HEADING.match(block.text) is not None


class _Parser:
    def __init__(self, file: str, blocks: list[Block]) -> None:
        self.file, self.layer = file, layer_of(file)
        self.entries: list[Entry] = []
        self.headers: list[dict[str, str]] = []
        self.titles: list[str] = []
        self._headings: list[Block] = []
        self._section: tuple[str, ...] = ()
        self._kind: Kind | None = None
        self._in_header = self.layer is Layer.SUMMARIES and file != RAW_MEMORIES_FILE
        self._projects: tuple[str, ...] = ()
        self._repeats: dict[str, int] = {}
        self._by_position = kinds_by_position(file, blocks)
        if self._in_header:
            self.headers.append({})
        for position, block in enumerate(blocks):
            if block.type == "heading" and len(block.text) <= _LONGEST_HEADING:
                self._open_heading(block, blocks[position + 1] if position + 1 < len(blocks) else None)
            elif not self._is_structure(block):
                self._add(block, self._kind_of(block))

    def _open_heading(self, block: Block, following: Block | None) -> None:
        while self._headings and self._headings[-1].level >= block.level:
            self._headings.pop()
        thread = _THREAD_HEADING.match(block.text) if self.file == RAW_MEMORIES_FILE else None
        self._in_header = thread is not None
        if thread:
            self.headers.append({"thread_id": thread[1]})
            self._headings.clear()
            self._projects = ()
        elif self.file == HANDBOOK_FILE and (block.level == 1 or block.text.casefold().startswith("task group")):
            self.titles.append(block.text)
            self._projects = ()
        self._enter()
        is_empty = following is None or (following.type == "heading" and following.level <= block.level)
        if is_empty and heading_kind(block.text) is None and block.text != "Raw Memories":
            self._add(block, Kind.TEXT)
        self._headings.append(block)
        self._enter()
        if self.file == SUMMARY_FILE:
            self._projects = tuple(folder for heading in self._section for folder in folders(heading))

    def _enter(self, *label: str) -> None:
        self._section = (*(heading.text for heading in self._headings), *label)
        known = [kind for name in self._section if (kind := heading_kind(name) or self._by_position.get(name))]
        self._kind = known[0 if self.file == SUMMARY_FILE else -1] if known else None

    def _is_structure(self, block: Block) -> bool:
        """Take in a line that describes the file and claims nothing."""
        text = block.text
        if block.type != "paragraph":
            return False
        if self._in_header and (found := _HEADER.fullmatch(text)):
            if self.headers[-1].setdefault(found[1], found[2].strip()) != found[2].strip():
                return False
            if found[1] == "cwd":
                self._projects = (found[2].strip(),)
            return True
        if self.layer is Layer.SUMMARIES and len(text) < 60 and "\n" not in text and text.rstrip("*").endswith(":"):
            self._enter(text.strip("*:"))
            return heading_kind(text) is not None
        if self.file == HANDBOOK_FILE and text.startswith("applies_to:"):
            self._projects = cwd_folders(text)
        if self.file == RAW_MEMORIES_FILE:
            return not self.headers and "\n" not in text and text.startswith(_PLACEHOLDERS)
        return self.file == SUMMARY_FILE and text == "v1" and not self.entries

    def _kind_of(self, block: Block) -> Kind:
        if self.layer is Layer.SUMMARIES:
            if self._kind is None:
                return Kind.SIGNAL if _ABOUT_USER.search(block.text, 0, 60) else Kind.TEXT
            return Kind.SIGNAL if self._kind is Kind.PREFERENCE else self._kind
        if self.layer is Layer.NOTES:
            return Kind.NOTE if self.file.startswith("extensions/ad_hoc/") else Kind.RESOURCE
        if self.file.startswith("skills/"):
            return Kind.SKILL
        if block.type == "paragraph" and block.text.startswith(("scope:", "applies_to:")):
            return Kind.SCOPE
        if block.type == "code" or block.text.startswith("<!--") or self._kind is None:
            return Kind.TEXT
        if self._kind is Kind.PREFERENCE and block.type != "bullet":
            return Kind.TEXT
        return Kind.TEXT if self.file == SUMMARY_FILE and says_it_is_empty(block.text) else self._kind

    def _add(self, block: Block, kind: Kind) -> None:
        identity = entry_id(self.file, self._section, block.text)
        repeat = self._repeats[identity] = self._repeats.get(identity, -1) + 1
        if repeat:
            identity = entry_id(self.file, self._section, block.text, repeat)
        thread_id = self.headers[-1].get("thread_id") if self.headers else None
        if kind in NAMING_THREADS and self.layer is Layer.INDEX:
            reference = parse_reference(block.text)
            thread_id = reference.thread_id if reference else None
        self.entries.append(
            Entry(
                identity,
                self.layer,
                kind,
                self.file,
                block.line,
                block.text,
                self._section,
                block.start,
                block.end,
                block.depth,
                thread_id,
                self._projects,
                len(self.titles) - 1 if self.titles else None,
                block.lead_ins,
                block.verbatim,
                block.nested,
                block.nested_end,
            )
        )
