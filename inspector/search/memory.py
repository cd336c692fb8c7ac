"""The Whoosh index of memory entries.

It is kept in segments of a few thousand entries. A segment that holds an outdated entry is thrown away and its other
entries are indexed again, because Whoosh would keep the text of a document that is only marked as deleted.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from whoosh import fields, index, query
from whoosh.codec.whoosh3 import W3Codec
from whoosh.formats import Existence

from inspector.model import SUMMARY_FILE, Entry, Kind, Layer, Progress
from inspector.model.memory import POINTERS
from inspector.text.terms import Phrase, Query, is_unspaced, terms

_SEGMENT = 2000
_WEIGHTS = {Layer.INDEX: 2.0, Layer.NOTES: 2.0, Layer.SUMMARIES: 1.0, Layer.RAW: 0.5}
_MOST_COMPLETIONS = 300
# Entry id, text, file, thread, layer, folders and weight: all that a hit needs, so a search does not load the store.
Document = tuple[str, str, str, str | None, str, tuple[str, ...], float]


class _Terms(fields.FieldType):  # type: ignore[misc]
    """A field of our own terms, each weighted by its count."""

    def __init__(self) -> None:
        super().__init__(Existence(), analyzer=None, scorable=True)

    def index(self, value: str, **_: Any) -> list[tuple[bytes, int, float, bytes]]:
        return [(term.encode(), count, float(count), b"") for term, count in Counter(terms(value)).items()]


def _schema() -> fields.Schema:
    """Word order is not indexed: a phrase is checked in the few entries that have all of its words."""
    return fields.Schema(
        text=_Terms(),
        layer=fields.ID(),
        sent=fields.BOOLEAN(),
        project=fields.ID(),
        document=fields.STORED(),
    )


class MemoryIndex:
    """The caller makes sure that only one process updates it at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def update(self, entries: Sequence[Entry], progress: Progress | None) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        exists = index.exists_in(self._folder)
        opened = index.open_dir(self._folder) if exists else index.create_in(self._folder, _schema())
        missing = dict.fromkeys(
            (entry.id, entry.text, entry.file, entry.thread_id, entry.layer.value, entry.projects, _weight(entry))
            for entry in entries
        )
        total, outdated = len(missing), set()
        with opened.reader() as reader:
            for leaf, _ in reader.leaf_readers() if reader.doc_count_all() else ():
                held = [stored["document"] for stored in leaf.all_stored_fields()]
                if len(held) == _SEGMENT and all(document in missing for document in held):
                    for document in held:
                        del missing[document]
                else:
                    outdated.add(leaf.segment().segment_id())
        reader = leaf = None  # they keep the old segments mapped, and Windows cannot delete a mapped file
        waiting = list(missing)
        for first in range(0, len(waiting) or 1, _SEGMENT):
            with opened.writer(timeout=5, codec=W3Codec(compression=0)) as writer:
                writer.mergetype = lambda _, segments: [each for each in segments if each.segment_id() not in outdated]
                for done, document in enumerate(waiting[first : first + _SEGMENT], total - len(waiting) + first):
                    if progress and done % 100 == 0:
                        progress("Indexing memory", done, total)
                    _, text, file, _, layer, projects, _ = document
                    writer.add_document(
                        text=text, layer=layer, sent=file == SUMMARY_FILE, project=list(projects), document=document
                    )

    def find(self, wanted: Query, limit: int) -> list[Document]:
        """What Codex sends to every task comes first, however well the rest matches."""
        with self._searcher() as searcher:
            reader = searcher.reader()
            parts = [part for phrase in wanted.phrases for part in _parts(reader, phrase)]
            if wanted.layers:
                parts.append(query.Or([query.Term("layer", layer.value) for layer in wanted.layers]))
            if wanted.projects:
                folders = filter(wanted.in_project, reader.field_terms("project") if reader.doc_count_all() else ())
                parts.append(query.Or([query.Term("project", folder) for folder in folders]))
            if not all(part.estimate_size(reader) for part in parts):
                return []
            sent = set(searcher.docs_for_query(query.Term("sent", True)))
            results = list(searcher.search(query.And(parts), limit=None))
            first = _best((each for each in results if each.docnum in sent), wanted, limit)
            return first + _best((each for each in results if each.docnum not in sent), wanted, limit - len(first))

    def correction(self, term: str) -> str | None:
        """The nearest word in memory, if `term` itself is not there."""
        if len(term) < 4 or is_unspaced(term) or not term.isalpha():
            return None
        from rapidfuzz.distance import OSA

        with self._searcher() as searcher:
            reader = searcher.reader()
            if not reader.doc_count_all() or ("text", term) in reader:
                return None
            near = {word for leaf, _ in reader.leaf_readers() for word in leaf.terms_within("text", term, 2)}
            ranked = [(OSA.distance(term, word), -reader.doc_frequency("text", word), word) for word in near]
        distance, _, word = min(ranked, default=(0, 0, None))
        return word if distance == 1 or len(term) > 5 else None

    @contextmanager
    def _searcher(self) -> Iterator[Any]:
        with index.open_dir(self._folder).searcher() as searcher:
            yield searcher


def _best(results: Iterable[Any], wanted: Query, limit: int) -> list[Document]:
    ranked: list[tuple[float, Document]] = []
    for result in results:
        if len(ranked) >= 4 * limit:
            break
        document = result["document"]
        found = terms(document[1])
        if all(next(phrase.starts_in(found), None) is not None for phrase in wanted.phrases):
            ranked.append((result.score * document[6], document))
    ranked.sort(key=lambda pair: -pair[0])
    return [document for _, document in ranked[:limit]]


def _weight(entry: Entry) -> float:
    """Lines that only point elsewhere come last."""
    is_pointer = entry.kind in (*POINTERS, Kind.TOPIC)
    return 0.7 if is_pointer else _WEIGHTS[entry.layer]


def _parts(reader: Any, phrase: Phrase) -> list[Any]:
    *first, last = phrase.terms
    endings = [last]
    if phrase.prefix and reader.doc_count_all():
        endings = sorted(reader.expand_prefix("text", last), key=len)[:_MOST_COMPLETIONS]
    return [*(query.Term("text", term) for term in first), query.Or([query.Term("text", term) for term in endings])]
