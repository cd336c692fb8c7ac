"""How much of the summary Codex is sent, and what is left out of memory."""

from __future__ import annotations

from collections import Counter

from inspector.codex.home import Home
from inspector.codex.injection import SUMMARY_BYTES, as_sent
from inspector.context import Context
from inspector.fix.plan.memory_file import MemoryFile
from inspector.history.exclusions import exclusions
from inspector.model import SUMMARY_FILE, InspectorError, Layout
from inspector.model.room import Cut, Exclusion
from inspector.storage.files import read_file


class Room:
    """It only reads. `Fixes.plan` plans a trim or an exclusion."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def cut(self) -> Cut:
        """What Codex cuts out of the shown store's summary today. Raises InspectorError if it would send none."""
        return cut_of(read_summary(self._context.home))

    def exclusions(self) -> list[Exclusion]:
        """Those that stand, the oldest first. `Request(Action.EXCLUDE, repeats=ID)` takes the new threads of one."""
        return exclusions(self._context)

    def providers(self) -> dict[str, int]:
        """For a picker: how many threads each model provider has, the most first."""
        threads = self._context.conversations.heads()
        return dict(Counter(thread.provider for thread in threads if thread.provider).most_common())


def read_summary(home: Home) -> MemoryFile:
    path = home.store_path() / SUMMARY_FILE
    data = read_file(path)
    if data is None:
        raise InspectorError(f"There is no {SUMMARY_FILE} in {path.parent}, so there is nothing to trim.")
    if data.strip() and (withheld := as_sent(data).withheld):
        raise InspectorError(f"{withheld} Save it as UTF-8 first.")
    return MemoryFile(home.layout, SUMMARY_FILE, path, data)


def cut_of(summary: MemoryFile) -> Cut:
    sent = as_sent(summary.data)
    first, last = sent.cut_lines or (0, 0)
    touched = (each for each in summary.entries if first <= each.line + each.text.count("\n") and each.line <= last)
    return Cut(sent, bytes_over(summary.layout, summary.data), tuple(touched))


def bytes_over(layout: Layout, data: bytes, room: int = 0) -> int:
    """Codex cuts a summary by its size without the space around it. In v2 the whole file must be under the limit."""
    size = len(data) + 1 if layout is Layout.V2 else as_sent(data).size
    return max(size + room - SUMMARY_BYTES, 0)
