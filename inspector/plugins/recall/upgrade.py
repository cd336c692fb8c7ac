"""Brings the passages of a format 1 store up to date. It kept no lead-in, project or origin, and kept dialogue."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from inspector.model import Entry, Store
from inspector.plugins.recall.importing.markdown import place_of, stated, with_nested, without_tags
from inspector.plugins.recall.passages import CODEX_MEMORY, Passage, Writer, plain_lines
from inspector.plugins.recall.privacy import Privacy
from inspector.text.blocks import COLONS
from inspector.text.context import read_blocks
from inspector.text.secrets import Secrets
from inspector.text.wording import well_formed

_ONE_GO = timedelta(seconds=0.2)  # between two records
_LONGEST_LABEL = 40


def upgraded(passages: Sequence[Passage], memory: Store) -> list[Passage]:
    entries: dict[tuple[str, ...], list[Entry]] = {}
    for entry in stated(memory):
        entries.setdefault(plain_lines(entry.text), []).append(entry)
    found = [
        _from_memory(each, entries.get(plain_lines(each.text), [])) if each.writer is Writer.CODEX_MEMORY else each
        for each in _with_lead_ins(list(_with_batches(passages)))
    ]
    found = [replace(each, private=each.private or each.holds_secret) for each in found]
    return Privacy(found, Secrets.of_store(memory)).applied_to(found)


def _from_memory(passage: Passage, entries: Sequence[Entry]) -> Passage:
    """Its context is read from the memory. Where the memory no longer has it, it is outdated."""
    if not entries:
        return replace(passage, origin=CODEX_MEMORY, outdated=True)
    entry = next((each for each in entries if place_of(each) == passage.source), entries[0])
    return replace(
        passage,
        text=without_tags(with_nested(entry)) if entry.nested else passage.text,
        lead_ins=tuple(map(without_tags, entry.lead_ins)),
        projects=entry.projects,
        origin=CODEX_MEMORY,
    )


def _is_from_note(passage: Passage) -> bool:
    """Only an import of Markdown put the source in the occasion."""
    return isinstance(passage.source, str) and (passage.occasion or "").endswith(f" {well_formed(passage.source)}")


def _with_batches(passages: Sequence[Passage]) -> Iterator[Passage]:
    """The name of a file of JSON lines was not kept. Records that were read in one go get a name of their own."""
    batch, last = 0, None
    for passage in passages:
        if passage.writer is Writer.IMPORT and not _is_from_note(passage):
            batch += last is None or passage.added - last > _ONE_GO
            last = passage.added
            yield replace(passage, origin=f"batch {batch}")
        else:
            yield passage


def _with_lead_ins(passages: Sequence[Passage]) -> Iterator[Passage]:
    """A note's passage has its file's name and headings in `source`. Its lead-in was stored as an earlier passage."""
    lead_ins, begun = dict[str, str](), set[str]()
    for passage in passages:
        if not _is_from_note(passage):
            yield passage
            continue
        name, *headings = passage.source.split(" > ")
        if headings and passage.text.startswith(headings[-1]) and len(passage.text) <= max(len(headings[-1]), 100):
            headings.pop()  # a heading with nothing under it
        # Whether this was an item of that list, or came after it, was not recorded. So it is only quoted.
        above = [f"Earlier in its section: {lead_ins[passage.source]}"] if passage.source in lead_ins else []
        if _leads_a_list(passage.text, is_first=passage.source not in begun):
            lead_ins[passage.source], above = passage.text, []
        begun.add(passage.source)
        yield replace(passage, lead_ins=(*headings, *above), origin=name)


def _leads_a_list(text: str, *, is_first: bool) -> bool:
    """A bare label looks like an item that has lost its marker, so it counts only in bold or at a section's start."""
    may_be_label = text.startswith(("**", "__")) or (is_first and len(text) <= _LONGEST_LABEL)
    paragraph = text if may_be_label or text.endswith(COLONS) else f"{text}."
    return read_blocks(f"{paragraph}\n\n- item")[-1].lead_ins == (paragraph,)
