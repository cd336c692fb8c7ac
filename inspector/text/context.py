"""What belongs to a block of Markdown: the lead-ins that govern it, and the lines nested under it.

"fire tiles overnight" under "Never do these:" is a ban. Text that is compared, or that leaves its file, therefore
goes through `in_one_line` or `as_markdown`. Both take an `Entry`, or a block from `read_blocks`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from textwrap import indent
from typing import Protocol

from inspector.model.errors import InspectorError
from inspector.text.blocks import COLONS, ENDINGS, FIELD, Block, indent_of, own_lines, scan, source_lines

_POINTS_AHEAD = re.compile(
    r"\b(?:following|below|these|siguientes?|seguintes?|suivante?s?|folgende\w*|следующ\w+)\b"
    r"|以下|如下|下列|下記|次の|다음|ต่อไปนี้|التالي|يلي",
    re.IGNORECASE,
)
_LONGEST_LABEL = 100
_MOST_NESTED = 64 << 20  # bytes; a line is held once more for each block that it is nested under


class InContext(Protocol):
    """An entry or a block. `Entry` describes the fields."""

    @property
    def text(self) -> str: ...
    @property
    def depth(self) -> int: ...
    @property
    def lead_ins(self) -> tuple[str, ...]: ...
    @property
    def verbatim(self) -> str: ...
    @property
    def nested(self) -> str: ...


def as_markdown(item: InContext, text: str | None = None, *, bullet: bool = False) -> str:
    """The item as Markdown that means the same wherever it is put. It has no final line ending.

    Each lead-in becomes a parent bullet, so that it cannot govern what is written after it. `text` replaces the
    item's own words. A paragraph that nothing governs stays a paragraph, unless `bullet` is set.
    """
    markdown = (item.verbatim or item.text) if text is None else text
    if bullet or item.depth or item.lead_ins:
        markdown = _bullet(markdown, item.nested)
    elif item.nested:
        markdown += "\n" + item.nested
    for lead_in in reversed(item.lead_ins):
        markdown = _bullet(lead_in, markdown)
    return markdown


def in_one_line(item: InContext, *, nested: bool = False) -> str:
    """The lead-ins and the item's words, for comparing meanings: "Never do these: fire tiles overnight".

    With `nested`, the lines under it follow, parted by semicolons.
    """
    if not item.lead_ins and not (nested and item.nested):
        return " ".join(item.text.split())
    parts = [*item.lead_ins, item.text]
    if nested and item.nested:
        parts.append("; ".join(block.text for block in scan(item.nested.encode())))
    return " ".join(": ".join([*(part.strip("*_").rstrip(":：.。*_ ") for part in parts[:-1]), parts[-1]]).split())


def read_blocks(note: str) -> list[Block]:
    """The blocks of any Markdown note, each with its context. Every heading above a block is one of its lead-ins."""
    data = note.encode("utf-8", "replace")
    blocks = scan(data)
    add_context(blocks, data, lambda _block: False)
    return blocks


def add_context(blocks: Sequence[Block], data: bytes, is_structure: Callable[[Block], bool]) -> None:
    """Fill in the context of blocks scanned from `data`.

    A heading or label that `is_structure` only sorts a file's lines. It governs nothing, nor does a heading above it.
    Raises InspectorError if the nesting would take too much memory.
    """
    headings: list[tuple[int, tuple[str, ...]]] = []
    parents: list[Block] = []
    held = 0
    for position, block in enumerate(blocks):
        if block.type == "heading":
            while headings and headings[-1][0] >= block.level:
                headings.pop()
            block.lead_ins = headings[-1][1] if headings else ()
            headings.append((block.level, () if is_structure(block) else (*block.lead_ins, block.text)))
            parents.clear()
            continue
        while parents and not _is_under(block, parents[-1], blocks[position - 1], data):
            parents.pop()
        if parents:
            block.lead_ins = (*parents[-1].lead_ins, parents[-1].text)
        elif headings:
            block.lead_ins = headings[-1][1]
        held += len(parents) * (block.end - block.start + 8)
        if held > _MOST_NESTED:
            raise InspectorError(f"Its nested lists pass the limit of {_MOST_NESTED >> 20} MB at line {block.line}.")
        for parent in parents:
            parent.nested_end = block.end
        if block.type == "bullet" or (block.type == "paragraph" and not is_structure(block)):
            parents.append(block)
    for block in blocks:
        if "\n" in block.text:
            block.verbatim = own_lines(block, data)
        if block.nested_end:
            block.nested = source_lines(data, block.end, block.nested_end)


def _is_under(block: Block, parent: Block, previous: Block, data: bytes) -> bool:
    announces = parent.text.endswith(COLONS)
    if parent.type == "paragraph":
        further = indent_of(block, data) - indent_of(parent, data)
        if previous is parent and further >= 0:
            return _introduces(parent.text) if block.type != "paragraph" else announces and _is_prose(block.text)
        is_in_list = previous.type != "paragraph" or indent_of(previous, data) > indent_of(parent, data)
        return is_in_list and (further > 0 or (further == 0 and block.type == "bullet"))
    if block.type != "bullet":
        is_its_code = block.type == "code" and previous is parent and announces
        return is_its_code or indent_of(block, data) > indent_of(parent, data)
    if block.level != parent.level:
        return block.level > parent.level
    # A bullet that announces a list, whose items were then not indented.
    is_flat_list = previous is parent or (previous.level == parent.level and parent.text in previous.lead_ins)
    return announces and is_flat_list and block.start == previous.end and not block.text.endswith(COLONS)


def _introduces(paragraph: str) -> bool:
    """Whether a paragraph is about the list or the code that follows it."""
    if paragraph.endswith(COLONS):
        return True
    if not _is_prose(paragraph):
        return False
    is_label = len(paragraph) <= _LONGEST_LABEL and not paragraph.endswith(ENDINGS)
    return is_label or _POINTS_AHEAD.search(paragraph[-_LONGEST_LABEL:]) is not None


def _is_prose(paragraph: str) -> bool:
    return not paragraph.startswith(("<!--", "|")) and (paragraph.endswith(COLONS) or not FIELD.match(paragraph))


def _bullet(words: str, under: str) -> str:
    return "- " + indent(f"{words}\n{under}" if under else words, "  ").removeprefix("  ")
