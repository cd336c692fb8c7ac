"""Turns edits of entries into a file's new bytes. Every byte outside the edited words stays as it was."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate
from operator import attrgetter
from pathlib import Path

from inspector.codex.entries import layer_of, parse_entries
from inspector.codex.store import memory_files
from inspector.context import Context
from inspector.fix.files import exact_bytes, exact_text, real
from inspector.fix.plan.cutting import Hunk, hunks, splice
from inspector.model import OWN_NOTE_SLUG, Entry, InspectorError, Layer, Layout
from inspector.projects.rules import is_rule_file, parse_rule, rule_files
from inspector.storage.files import is_utf16, read_file, stamp
from inspector.text.blocks import COLONS


class MemoryFile:
    """One file of a store, as read for a plan."""

    def __init__(self, layout: Layout, file: str, path: Path, data: bytes, entries: Sequence[Entry] = ()) -> None:
        self.layout, self.file, self.path, self.data = layout, file, path, data
        self.entries = entries or (parse_rule if is_rule_file(file) else parse_entries)(file, data)

    def children(self, entry: Entry) -> Sequence[Entry]:
        """The entries that it governs, at any depth."""
        first, last = (bisect_left(self.entries, at, key=attrgetter("start")) for at in (entry.end, entry.nested_end))
        return self.entries[first:last] if entry.nested else ()

    def edited(self, texts: Mapping[Entry, str]) -> MemoryFile:
        """Give each entry its new text. An empty one removes the entry, with all that is under it.

        A lead-in that is left with nothing to announce goes too, or it would govern the lines that come next.
        """
        removed = {each for entry, text in texts.items() if not text for each in (entry, *self.children(entry))}
        for entry in reversed(self.entries):
            under = self.children(entry) if entry.text.endswith(COLONS) else ()
            if under and removed.issuperset(under):
                removed.add(entry)
        data = self.data
        for entry in sorted({*texts, *removed}, key=lambda each: -each.start):
            lines = b"" if entry in removed else self._rewritten(entry, texts[entry])
            data = data[: entry.start] + lines + data[entry.end :]
        result = MemoryFile(self.layout, self.file, self.path, data)
        self._verify(
            result.entries, {entry: texts.get(entry, entry.text) for entry in self.entries if entry not in removed}
        )
        return result

    def _rewritten(self, entry: Entry, text: str) -> bytes:
        raw = exact_text(self.data[entry.start : entry.end])
        offsets = _offsets(raw, entry.text)
        edits: list[Hunk] = [(offsets[a], offsets[b], new) for a, b, new in hunks(entry.text, text)]
        return exact_bytes(splice(raw, edits))

    def _verify(self, found: Sequence[Entry], expected: Mapping[Entry, str]) -> None:
        """Read the result as the app will, so that an edit can never change the sense of the lines around it."""
        words = iter(word for entry in found for word in entry.text.split())  # an emptied heading may join them
        texts, depths = set(expected.values()), {(text, len(entry.lead_ins)) for entry, text in expected.items()}
        keeps_lead_ins = all((entry.text, len(entry.lead_ins)) in depths for entry in found if entry.text in texts)
        if not keeps_lead_ins or not all(word in words for text in expected.values() for word in text.split()):
            raise InspectorError(
                f"That edit would change how the lines around it in {self.file} are read, so it is refused. "
                "Use plain words that neither start with a Markdown mark nor add or drop a closing colon."
            )


def editable_files(context: Context) -> tuple[list[MemoryFile], list[str]]:
    """The files whose edits last, the shown store's first and the withheld rules last, and remarks on the others."""
    home = context.home
    texts: dict[object, MemoryFile] = {}
    remarks = []
    for layout in sorted(home.layouts, key=lambda each: each is not home.layout):
        root = home.store_path(layout)
        for file in memory_files(root):
            if layer_of(file) is Layer.SUMMARIES or OWN_NOTE_SLUG in file:
                continue
            try:
                data = read_file(root / file)
            except InspectorError as error:
                remarks.append(str(error))
                continue
            if data is not None and is_utf16(data):
                remarks.append(f"{root / file} is not saved as UTF-8, so it cannot be edited.")
            elif data is not None:
                is_parsed = layout is home.layout and context.stamps.get(file) == str(stamp(root / file))
                entries = context.store.by_file.get(file, ()) if is_parsed else ()
                texts.setdefault(real(root / file), MemoryFile(layout, file, root / file, data, entries))
    rules = (
        MemoryFile(home.layout, file, context.data / file, data) for file, data in rule_files(context.data).items()
    )
    return [*texts.values(), *rules], remarks


def _offsets(raw: str, text: str) -> list[int]:
    """Where each character of an entry's text, and its end, stands in the entry's lines.

    The text lacks the marker, the indents and the line endings, and has one U+FFFD for a run of invalid bytes.
    """
    shown = exact_bytes(raw).decode("utf-8", "replace")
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
    return exact_bytes(raw).decode("utf-8", "replace") == "\ufffd"
