"""Finds where else a claim stands: in the profile, the index, MEMORY.md, skills, earlier notes and a second layout."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from inspector.codex.entries import layer_of
from inspector.codex.home import Home
from inspector.codex.store import memory_files
from inspector.fix.disk import read, real
from inspector.fix.editing import MemoryText
from inspector.fix.phrasing import cut
from inspector.model import OWN_NOTE_SLUG, Entry, InspectorError, Kind, Layer, Span
from inspector.model.plan import Request, Twin
from inspector.text.comebacks import follows, is_denial
from inspector.text.statements import Likeness, body, statements

_POINTERS = (Kind.REFERENCE, Kind.KEYWORDS, Kind.SCOPE)
_MOST_UNCERTAIN = 12  # for one claim; a longer list would not be read
_UTF16 = (b"\xff\xfe", b"\xfe\xff")


@dataclass(frozen=True)
class Found:
    """An entry that a plan may edit. `certain` ones start ticked."""

    source: MemoryText
    entry: Entry
    spans: tuple[Span, ...]
    certain: bool
    reason: str

    def twin(self, home: Home, request: Request) -> Twin:
        """In the store that is not shown, ids and names carry their layout, since the ids may be the same."""
        layout, entry = self.source.layout, self.entry
        id_, file = entry.id, entry.file
        if layout is not home.layout:
            id_, file = f"{layout}:{id_}", f"{home.store_path(layout).name}/{file}"
        return Twin(id_, file, entry.line, entry.text, self.spans, is_ticked(id_, request, self.certain), self.reason)


def is_ticked(twin_id: str, request: Request, default: bool) -> bool:
    for fits in (str.__eq__, names_twin):
        for chosen, ticked in ((request.skip, False), (request.also, True)):
            if any(fits(name, twin_id) for name in chosen):
                return ticked
    return default


def names_twin(name: str, twin_id: str) -> bool:
    return bool(name) and any(id_.startswith(name.casefold()) for id_ in (twin_id, twin_id.rpartition(":")[2]))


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
            if data is not None and data.startswith(_UTF16):
                remarks.append(f"{root / file} is not saved as UTF-8, so it cannot be edited.")
            elif data is not None:
                texts.setdefault(real(root / file), MemoryText(layout, file, root / file, data))
    return list(texts.values()), remarks


def remainder(text: str, spans: Sequence[Span]) -> str:
    """What is left of an entry without these spans. Empty if that says nothing, such as a lone `learnings:`."""
    start, end = body(text)
    inside = [(max(first, start) - start, min(last, end) - start) for first, last in spans]
    if all(start <= first and last <= end for first, last in spans) and not cut(text[start:end], inside):
        return "" if not text.startswith("rollout_summaries/") else cut(text, spans)
    return cut(text, spans)


def find_twins(texts: Sequence[MemoryText], gone: str, instead: str, chain: Set[str]) -> list[Found]:
    """The entries that state `gone`. `chain` holds the ids of those that the claim's receipt passes through."""
    found = sorted(_search(texts, gone, instead, chain), key=lambda each: -each[0])
    doubtful = [each for likeness, each in found if likeness is Likeness.MAYBE]
    return [each for likeness, each in found if likeness > Likeness.MAYBE] + doubtful[:_MOST_UNCERTAIN]


def _search(texts: Sequence[MemoryText], gone: str, instead: str, chain: Set[str]) -> Iterator[tuple[Likeness, Found]]:
    for source in texts:
        for entry in source.entries:
            if entry.kind in _POINTERS:
                continue
            stated = [
                each
                for each in statements(gone, entry.text)
                if not is_denial(gone, entry.text, each.span) and not follows(instead, gone, entry.text, each.span)
            ]
            if not stated:
                continue
            # The receipt is a second witness, so it lifts a likely match to a sure one.
            enough = Likeness.LIKELY if entry.id in chain else Likeness.SURE
            best = max(each.likeness for each in stated)
            spans = tuple(each.span for each in stated if each.likeness >= min(best, enough))
            certain, reason = _verdict(source, entry, spans, best >= enough, entry.id in chain)
            yield (
                max(best, Likeness.LIKELY) if entry.id in chain else best,
                Found(source, entry, spans, certain, reason),
            )


def _verdict(source: MemoryText, entry: Entry, spans: tuple[Span, ...], sure: bool, chained: bool) -> tuple[bool, str]:
    is_whole = not remainder(entry.text, spans)
    if not sure:
        return False, "the memory was drawn from it, but it may say more" if chained else "may be the same claim"
    if entry.kind is Kind.SKILL:
        return False, "the same claim, in a skill"
    if entry.layer is Layer.NOTES:
        return False, "the same claim, in an earlier note"
    if is_whole and source.children(entry):
        return False, "the same claim, but the lines under it would go too"
    return True, "the same claim" if is_whole else "holds the same claim; the rest of it stays"
