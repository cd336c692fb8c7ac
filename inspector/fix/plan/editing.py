"""Turns edits of entries into a file's new bytes. Every byte outside the edited words stays as it was."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from inspector.codex.entries import layer_of, parse_entries
from inspector.codex.home import Home
from inspector.codex.store import memory_files
from inspector.fix.plan.phrasing import Hunk, hunks, splice
from inspector.fix.write.disk import decode, encode, read, real
from inspector.model import OWN_NOTE_SLUG, Entry, InspectorError, Layer, Layout
from inspector.text.blocks import COLONS
from inspector.text.decoding import utf16_codec


class MemoryText:
    """One file of a store, as read for a plan."""

    def __init__(self, layout: Layout, file: str, path: Path, data: bytes) -> None:
        self.layout, self.file, self.path, self.data = layout, file, path, data

    @cached_property
    def entries(self) -> list[Entry]:
        return parse_entries(self.file, self.data)

    def children(self, entry: Entry) -> list[Entry]:
        """The entries that it governs, at any depth."""
        return [each for each in self.entries if entry.end <= each.start < entry.nested_end] if entry.nested else []

    def edited(self, texts: Mapping[Entry, str]) -> bytes:
        """Give each entry its new text. An empty one removes the entry, with all that is under it.

        A lead-in that is left with nothing to announce goes too, or it would govern the lines that come next.
        """
        removed = {each for entry, text in texts.items() if not text for each in (entry, *self.children(entry))}
        for entry in reversed(self.entries):
            under = self.children(entry) if entry.text.endswith(COLONS) else []
            if under and removed.issuperset(under):
                removed.add(entry)
        data = self.data
        for entry in sorted({*texts, *removed}, key=lambda each: -each.start):
            lines = b"" if entry in removed else self._rewritten(entry, texts[entry])
            data = data[: entry.start] + lines + data[entry.end :]
        self._verify(data, {entry: texts.get(entry, entry.text) for entry in self.entries if entry not in removed})
        return data

    def _rewritten(self, entry: Entry, text: str) -> bytes:
        raw = decode(self.data[entry.start : entry.end])
        offsets = _offsets(raw, entry.text)
        edits: list[Hunk] = [(offsets[a], offsets[b], new) for a, b, new in hunks(entry.text, text)]
        return encode(splice(raw, edits))

    def _verify(self, data: bytes, expected: Mapping[Entry, str]) -> None:
        """Read the result as the app will, so that an edit can never change the sense of the lines around it."""
        found = parse_entries(self.file, data)
        words = iter(word for entry in found for word in entry.text.split())  # an emptied heading may join them
        texts, depths = set(expected.values()), {(text, len(entry.lead_ins)) for entry, text in expected.items()}
        keeps_lead_ins = all((entry.text, len(entry.lead_ins)) in depths for entry in found if entry.text in texts)
        if not keeps_lead_ins or not all(word in words for text in expected.values() for word in text.split()):
            raise InspectorError(
                f"That edit would change how the lines around it in {self.file} are read, so it is refused. "
                "Use plain words that neither start with a Markdown mark nor add or drop a closing colon."
            )


def editable_files(home: Home) -> tuple[list[MemoryText], list[str]]:
    """The files whose edits last, the shown store's first, and remarks on those that cannot be edited."""
    texts: dict[object, MemoryText] = {}
    remarks = []
    for layout in sorted(home.layouts, key=lambda each: each is not home.layout):
        root = home.store_path(layout)
        for file in memory_files(root):
            if layer_of(file) is Layer.SUMMARIES or OWN_NOTE_SLUG in file:
                continue
            try:
                data = read(root / file)
            except InspectorError as error:
                remarks.append(str(error))
                continue
            if data is not None and utf16_codec(data):
                remarks.append(f"{root / file} is not saved as UTF-8, so it cannot be edited.")
            elif data is not None:
                texts.setdefault(real(root / file), MemoryText(layout, file, root / file, data))
    return list(texts.values()), remarks


def _offsets(raw: str, text: str) -> list[int]:
    """Where each character of an entry's text, and its end, stands in the entry's lines.

    The text lacks the marker, the indents and the line endings, and has one U+FFFD for a run of invalid bytes.
    """
    shown = encode(raw).decode("utf-8", "replace")
    starts = list(accumulate(_widths(raw, shown), initial=0))
    offsets: list[int] = []
    limit = len(shown)
    for line in reversed(text.split("\n")):
        at = shown.rfind(line, 0, limit)
        if at < 0:
            raise InspectorError("The entry's text cannot be found in its own lines. Edit that file by hand.")
        offsets += reversed(starts[at : at + len(line) + 1])
        limit = at
    return offsets[::-1]


def _widths(raw: str, shown: str) -> list[int]:
    """How many characters of `raw` each character of `shown` stands for."""
    widths, at = [], 0
    for character in shown:
        width = 1
        while character == "\ufffd" and at + width < len(raw) and _is_one_error(raw[at : at + width + 1]):
            width += 1
        widths.append(width)
        at += width
    return widths


def _is_one_error(raw: str) -> bool:
    return encode(raw).decode("utf-8", "replace") == "\ufffd"
