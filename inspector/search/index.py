"""One search over memory and conversations."""

from __future__ import annotations

import json
import re
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

from inspector import __version__
from inspector.codex.home import Home
from inspector.codex.store import store_stamps
from inspector.codex.store_cache import load_store
from inspector.conversations.cache import ConversationCache
from inspector.model import Entry, Hit, IndexCounts, InspectorError, Layer, Progress, SearchResult
from inspector.search.snippets import snippet
from inspector.storage.files import cause
from inspector.text.query import Query
from inspector.text.terms import terms

if TYPE_CHECKING:
    from inspector.search.memory import MemoryIndex

# Raise the number whenever the terms or the schema change.
_FORMAT = f"3 {__version__}"
_WORD = re.compile(r"(?:project|layer):\S*|([^\W\d_]+)", re.IGNORECASE)


class _Cancelled(BaseException):
    """Carries what a progress function raised past the handling of a damaged index."""


class Search:
    def __init__(self, home: Home, cache: Path, conversations: ConversationCache) -> None:
        self._home, self._conversations = home, conversations
        self._folder = cache / f"memory-{home.layout}"
        self._record = self._folder / "indexed.json"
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
            return self._memory.find(query, limit)
        except Exception:  # Whoosh has no error of its own for a damaged file
            if not self._record.exists():
                return []  # it is being built
        with suppress(OSError):
            self._record.write_text("")
        self._update_memory(None)
        return self._memory.find(query, limit)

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

        if len(text) > 100 or not self._record.exists():
            return None
        suggestion = _WORD.sub(corrected, text)
        return suggestion if suggestion != text and self._hits(Query.parse(suggestion), 1) else None

    @property
    def _memory(self) -> MemoryIndex:
        from inspector.search.memory import MemoryIndex  # an update that finds no change does without Whoosh

        return MemoryIndex(self._folder)

    def _update_memory(self, progress: Progress | None) -> int:
        """Returns the number of entries. With nothing changed, neither the store nor Whoosh is loaded."""
        about = ascii((store_stamps(self._home), self._more))
        fingerprint = blake2b(about.encode(), digest_size=16).hexdigest()
        if (record := self._read_record()).get("fingerprint") == fingerprint:
            return int(record["entries"])
        try:
            with self._alone(progress):
                if (record := self._read_record()).get("fingerprint") == fingerprint:
                    return int(record["entries"])
                if record.get("format") != _FORMAT and self._record.exists():
                    shutil.rmtree(self._folder)
                stored = load_store(self._home, self._folder.parent).entries
                # Our notes quote what was demoted, and perhaps purged.
                entries = [*(entry for entry in stored if not entry.is_own_note), *self._more]
                self._index(entries, progress)
                record = {"format": _FORMAT, "fingerprint": fingerprint, "entries": str(len(entries))}
                self._record.write_text(json.dumps(record))
        except _Cancelled as cancelled:
            raise cancelled.args[0] from None
        except (OSError, sqlite3.Error) as error:
            raise InspectorError(f"The search index in {self._folder} cannot be written: {cause(error)}.") from error
        return len(entries)

    def _index(self, entries: list[Entry], progress: Progress | None) -> None:
        def report(stage: str, done: int, total: int) -> None:
            try:
                if progress:
                    progress(stage, done, total)
            except Exception as error:
                raise _Cancelled(error) from None

        if self._record.exists():
            self._record.write_text(json.dumps({"format": _FORMAT}))
        try:
            self._memory.update(entries, report)
        except Exception:  # damaged, as above
            shutil.rmtree(self._folder, ignore_errors=True)
            self._memory.update(entries, report)

    def _read_record(self) -> dict[str, str]:
        try:
            record = json.loads(self._record.read_bytes())
        except (OSError, ValueError):
            return {}
        return record if isinstance(record, dict) and record.get("format") == _FORMAT else {}

    @contextmanager
    def _alone(self, progress: Progress | None) -> Iterator[None]:
        """Wait for any other process that is indexing memory. SQLite's lock works everywhere, and dies with it."""
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self._folder.with_suffix(".lock")
        path.write_bytes(b"")
        with closing(sqlite3.connect(path, timeout=0.2, isolation_level=None)) as lock:
            while True:
                try:
                    lock.execute("BEGIN EXCLUSIVE")
                    break
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorname != "SQLITE_BUSY":
                        raise
                    if progress:
                        progress("Waiting for another copy of the app to finish indexing", 0, 0)
            yield
