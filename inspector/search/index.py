"""One search over memory and conversations."""

from __future__ import annotations

import math
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.codex.home import Home
from inspector.codex.store import load_store, store_stamps
from inspector.conversations.cache import ConversationCache
from inspector.model import Entry, Hit, IndexCounts, InspectorError, Layer, Progress, SearchResult, Span
from inspector.storage.cache import drop_cached, load_cached, save_cached
from inspector.storage.files import cause
from inspector.storage.locks import locked
from inspector.text.terms import Phrase, Query, placed_terms, terms

if TYPE_CHECKING:
    from inspector.search.memory import Document, MemoryIndex

# Raise the number whenever the terms or the schema change.
_FORMAT = 5
_UNDER_WAY = (b"", 0)
_WORD = re.compile(r"(?:project|layer):\S*|([^\W\d_]+)", re.IGNORECASE)
_WIDTH = 220  # characters of a snippet
_LEAD = 60  # of those, before the match


class _Cancelled(BaseException):
    """Carries what a progress function raised past the handling of a damaged index."""


class Search:
    """`projects` gives the folders of each project, so that `project:` also finds its worktrees and clones."""

    def __init__(
        self,
        home: Home,
        cache: Path,
        conversations: ConversationCache,
        projects: Callable[[], Sequence[Sequence[str]]] = tuple,
    ) -> None:
        self._home, self._conversations, self._projects = home, conversations, projects
        self._folder = cache / f"memory-{home.layout}"
        self._record = self._folder / "indexed.bin"  # what the index holds: a fingerprint, and how many entries
        self._more: Sequence[Entry] = ()

    def update(self, more: Sequence[Entry] = (), progress: Progress | None = None) -> IndexCounts:
        """Index the store, `more` entries from plugins, and every conversation. Raising from `progress` cancels."""
        self._more = more
        entries = self._update_memory(progress)
        coverage = self._conversations.index(progress)
        return IndexCounts(coverage.threads, coverage.turns, entries)

    def find(self, text: str, limit: int = 50) -> SearchResult:
        """Memory first, then conversations, from what is indexed. Words that find nothing are tried as prefixes."""
        query = Query.parse(text)
        if limit < 1 or not (query.phrases or query.layers or query.projects):
            return SearchResult(())
        if query.projects:
            named = [
                folder for folders in self._projects() if any(map(query.in_project, folders)) for folder in folders
            ]
            query = replace(query, projects=(*query.projects, *named))
        hits = self._hits(query, limit)
        if not hits and not query.is_exact and query.as_prefixes() != query:
            hits = self._hits(query.as_prefixes(), limit)
        return SearchResult(hits, None if hits else self._suggestion(text))

    def _hits(self, query: Query, limit: int) -> tuple[Hit, ...]:
        remembered, said = self._in_memory(query, limit), self._in_conversations(query, limit)
        remembered = remembered[: max(limit - len(said), (limit + 1) // 2)]
        return (*remembered, *said[: limit - len(remembered)])

    def _in_memory(self, query: Query, limit: int) -> list[Hit]:
        if not self._folder.is_dir():
            return []
        try:
            documents = self._memory.find(query, limit)
        except Exception:  # Whoosh has no error of its own for a damaged file
            if not self._is_built:
                return []  # it is being built
            drop_cached(self._record)
            self._update_memory(None)
            documents = self._memory.find(query, limit)
        return [_hit(document, query) for document in documents]

    def _in_conversations(self, query: Query, limit: int) -> list[Hit]:
        if not query.phrases or (query.layers and Layer.RAW not in query.layers):
            return []
        expression = " AND ".join(phrase.fts for phrase in query.phrases)
        turns = self._conversations.matching(expression, query.in_project if query.projects else None, limit)
        threads = {each: self._conversations.thread(each) for each in {turn.thread_id for turn in turns}}
        return [
            Hit(
                None,
                turn.thread_id,
                turn.speaker,
                *snippet(turn.text, query.phrases),
                None,
                turn.number,
                thread.cwd,
                turn.time,
            )
            for turn in turns
            if (thread := threads[turn.thread_id])
        ]

    def _suggestion(self, text: str) -> str | None:
        def corrected(found: re.Match[str]) -> str:
            words = terms(found[1] or "")
            if len(words) != 1 or self._conversations.matching(f'"{words[0]}"', None, 1):
                return found[0]
            return self._memory.correction(words[0]) or found[0]

        if len(text) > 100 or not self._is_built:
            return None
        suggestion = _WORD.sub(corrected, text)
        return suggestion if suggestion != text and self._hits(Query.parse(suggestion), 1) else None

    @property
    def _is_built(self) -> bool:
        return self._record.exists() and load_cached(self._record, _FORMAT) != _UNDER_WAY

    @property
    def _memory(self) -> MemoryIndex:
        from inspector.search.memory import MemoryIndex  # an update that finds no change does without Whoosh

        return MemoryIndex(self._folder)

    def _update_memory(self, progress: Progress | None) -> int:
        """Returns the number of entries. With nothing changed, neither the store nor Whoosh is loaded."""

        def wait() -> None:
            if progress:
                progress("Waiting for another copy of the app to finish indexing", 0, 0)

        fingerprint = blake2b(ascii((store_stamps(self._home), self._more)).encode()).digest()
        indexed, count = load_cached(self._record, _FORMAT) or (None, 0)
        if indexed == fingerprint:
            return int(count)
        try:
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with locked(self._folder.with_suffix(".lock"), wait=math.inf, on_wait=wait):
                if load_cached(self._record, _FORMAT) is None:
                    shutil.rmtree(self._folder, ignore_errors=True)
                save_cached(self._record, _UNDER_WAY, _FORMAT)  # so that a cancelled run is resumed
                stored = load_store(self._home, self._folder.parent).entries
                # Our notes quote what was demoted, and perhaps purged.
                entries = [*(entry for entry in stored if not entry.is_own_note), *self._more]
                self._index(entries, progress)
                save_cached(self._record, (fingerprint, len(entries)), _FORMAT)
                return len(entries)
        except _Cancelled as cancelled:
            raise cancelled.args[0] from None
        except OSError as error:
            raise InspectorError(f"The search index in {self._folder} cannot be written: {cause(error)}.") from error

    def _index(self, entries: list[Entry], progress: Progress | None) -> None:
        def report(stage: str, done: int, total: int) -> None:
            try:
                if progress:
                    progress(stage, done, total)
            except Exception as error:
                raise _Cancelled(error) from None

        try:
            self._memory.update(entries, report)
        except Exception:  # damaged, as above
            shutil.rmtree(self._folder, ignore_errors=True)
            self._memory.update(entries, report)


def _hit(document: Document, query: Query) -> Hit:
    entry, text, file, thread_id, _, projects, _ = document
    return Hit(entry, thread_id, None, *snippet(text, query.phrases), file, project=next(iter(projects), None))


def snippet(text: str, phrases: Sequence[Phrase]) -> tuple[str, tuple[Span, ...]]:
    """One line of the text, and the spans in it to highlight."""
    text = " ".join(text.split())
    placed = list(placed_terms(text))
    found = [term for term, _, _ in placed]
    matches = sorted(
        (placed[start][1], _end(phrase, placed[start + len(phrase.terms) - 1]), which)
        for which, phrase in enumerate(phrases)
        for start in phrase.starts_in(found)
    )

    def variety(position: int) -> int:
        limit = matches[position][0] + _WIDTH - _LEAD
        return len({which for start, _, which in matches[position : position + 20] if start < limit})

    anchor, anchor_end, _ = matches[max(range(min(len(matches), 200)), key=variety)] if matches else (0, 0, 0)
    begin = max(0, min(anchor - _LEAD, len(text) - _WIDTH))
    begin = text.find(" ", begin, anchor) + 1 or begin if begin else 0
    end = max(begin + _WIDTH, anchor_end)
    if end < len(text) and (space := text.rfind(" ", max(anchor_end, end - 30), end + 1)) > 0:
        end = space
    shift = bool(begin) - begin
    spans: list[Span] = []
    for start, stop, _ in matches:
        if begin <= start and stop <= end:
            if spans and start + shift <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(spans[-1][1], stop + shift)
            else:
                spans.append((start + shift, stop + shift))
    return "…" * bool(begin) + text[begin:end] + "…" * (end < len(text)), tuple(spans)


def _end(phrase: Phrase, last: tuple[str, int, int]) -> int:
    """A lone Chinese character matches the pair that it starts, and only it is highlighted."""
    _, start, end = last
    return start + 1 if end - start == 2 and len(phrase.terms[-1]) == 1 and not last[0].isascii() else end
