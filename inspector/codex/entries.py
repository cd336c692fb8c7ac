"""Turns one memory file into entries."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from hashlib import blake2b

from inspector.codex.references import cwd_folders, folders, parse_reference
from inspector.model import (
    HANDBOOK_FILE,
    RAW_MEMORIES_FILE,
    SUMMARIES_FOLDER,
    SUMMARY_FILE,
    Entry,
    Kind,
    Layer,
)
from inspector.text.blocks import Block, scan

HEADER_KEYS = ("thread_id", "updated_at", "rollout_path", "cwd", "git_branch", "rollout_summary_file")
_HEADER = re.compile(rf"({'|'.join(HEADER_KEYS)}): ?(.*)")
_THREAD_HEADING = re.compile(r"Thread `?([\w-]+)`?$")
_ABOUT_USER = re.compile(r"\buser\b|用户|ユーザー|사용자|ผู้ใช้", re.IGNORECASE)
_HEADINGS = {
    Kind.SIGNAL: r"preference signals?",
    Kind.PREFERENCE: r"(?:(?!task\b)[\w'’-]+ ){0,2}preferences?(?: (?:and|&|/|\().*)?|\w{0,4}偏好",
    Kind.PROFILE: r"(?:user )?profile|用户(?:画像|简介|概况)",
    Kind.TIP: r"(?:general )?tips|通用(?:提示|建议|技巧)",
    Kind.TOPIC: r"what['’]?s in memory|older memory topics",
    Kind.REFERENCE: r"rollout[_ ]summary[_ ]files|references",
    Kind.KEYWORDS: r"keywords",
    Kind.KNOWLEDGE: r"reusable knowledge",
    Kind.FAILURE: r"failures(?: and .*)?",
    Kind.STEP: r"key steps",
}
_HEADING_KINDS = [(kind, re.compile(pattern)) for kind, pattern in _HEADINGS.items()]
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
    return MemoryFile(file, data).entries


@lru_cache(maxsize=1024)
def _heading_kind(heading: str) -> Kind | None:
    name = heading.strip("*_:：# ").casefold() if len(heading) < 80 else ""
    return next((kind for kind, pattern in _HEADING_KINDS if pattern.fullmatch(name)), None)


class MemoryFile:
    """The entries of one file. `headers` holds the `key: value` lines that open each account of a thread, and
    `titles` the headings that open each task group."""

    def __init__(self, file: str, data: bytes) -> None:
        self.file, self.layer = file, layer_of(file)
        self.entries: list[Entry] = []
        self.headers: list[dict[str, str]] = []
        self.titles: list[str] = []
        self._headings: list[Block] = []
        self._section: tuple[str, ...] = ()
        self._kind: Kind | None = None
        self._in_header = self.layer is Layer.SUMMARIES and file != RAW_MEMORIES_FILE
        self._projects: tuple[str, ...] = ()
        self._repeats: Counter[str] = Counter()
        if self._in_header:
            self.headers.append({})
        blocks = scan(data)
        for position, block in enumerate(blocks):
            if block.type == "heading":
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
        if is_empty and _heading_kind(block.text) is None and not block.text.startswith(("Raw Memories", "Task ")):
            self._add(block, Kind.TEXT)
        self._headings.append(block)
        self._enter()
        if self.file == SUMMARY_FILE:
            self._projects = tuple(folder for heading in self._section for folder in folders(heading))

    def _enter(self, *label: str) -> None:
        self._section = (*(heading.text for heading in self._headings), *label)
        known = [kind for kind in map(_heading_kind, self._section) if kind]
        self._kind = known[0 if self.file == SUMMARY_FILE else -1] if known else None

    def _is_structure(self, block: Block) -> bool:
        """Take in a line that describes the file and claims nothing."""
        text = block.text
        if block.type != "paragraph":
            return False
        if self._in_header and (found := _HEADER.fullmatch(text)):
            self.headers[-1].setdefault(found[1], found[2].strip())
            if found[1] == "cwd":
                self._projects = (found[2].strip(),)
            return True
        if self.layer is Layer.SUMMARIES and len(text) < 60 and text.rstrip("*").endswith(":"):
            self._enter(text.strip("*:"))
            return _heading_kind(text) is not None
        if self.file == HANDBOOK_FILE and text.startswith("applies_to:"):
            self._projects = cwd_folders(text)
        if self.file == RAW_MEMORIES_FILE:
            return not self.headers and text.startswith(_PLACEHOLDERS)
        return self.file == SUMMARY_FILE and text == "v1" and not self.entries

    def _kind_of(self, block: Block) -> Kind:
        if self.layer is Layer.NOTES:
            return Kind.NOTE
        if self.file.startswith("skills/"):
            return Kind.SKILL
        if self.layer is Layer.SUMMARIES:
            if self._kind is None:
                return Kind.SIGNAL if _ABOUT_USER.search(block.text, 0, 60) else Kind.TEXT
            return Kind.SIGNAL if self._kind is Kind.PREFERENCE else self._kind
        if block.type == "paragraph" and block.text.startswith(("scope:", "applies_to:")):
            return Kind.SCOPE
        if block.type == "code" or block.text.startswith("<!--") or self._kind is None:
            return Kind.TEXT
        if self._kind is Kind.PREFERENCE and block.type != "bullet":
            return Kind.TEXT
        return self._kind

    def _add(self, block: Block, kind: Kind) -> None:
        identity = entry_id(self.file, self._section, block.text)
        self._repeats[identity] += 1
        if repeat := self._repeats[identity] - 1:
            identity = entry_id(self.file, self._section, block.text, repeat)
        thread_id = self.headers[-1].get("thread_id") if self.headers else None
        if self.layer is Layer.INDEX and kind in (Kind.REFERENCE, Kind.TOPIC):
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
                block.level if block.type == "bullet" else 0,
                thread_id,
                self._projects,
                len(self.titles) - 1 if self.titles else None,
            )
        )
