"""Which lines of Markdown make one passage."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

from inspector.model import Entry
from inspector.text.blocks import Block
from inspector.text.clauses import untagged
from inspector.text.tokens import LONGEST_TEXT

Item = TypeVar("Item", Entry, Block)


def pieces(items: Sequence[Item]) -> list[tuple[Item, str]]:
    """Each paragraph, and each bullet with all that is under it, of one section. Code stays with what it follows.

    A paragraph that leads into a list is no piece: each item of the list has it as a lead-in.
    """
    found: list[tuple[Item, str]] = []
    taken = 0
    for item, following in zip(items, [*items[1:], None], strict=False):
        leads_a_list = not item.depth and item.nested and following and following.depth
        if item.start < taken or leads_a_list:
            continue
        taken = item.nested_end
        if found and item.text.startswith(("```", "~~~")):
            found[-1] = found[-1][0], f"{found[-1][1]}\n{with_nested(item)}"
        else:
            found.append((item, with_nested(item)))
    return found


def with_nested(item: Entry | Block) -> str:
    return "\n".join(filter(None, (item.verbatim or item.text, item.nested)))


def without_tags(text: str) -> str:
    """Less the "[Task 1]" at the end of each line, which means nothing outside MEMORY.md."""
    return "\n".join(untagged(line).rstrip() if "[Task" in line else line for line in text.split("\n")).strip()


def parts(text: str, lead_ins: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """A text that is too long for one passage, cut between lines if it can be. Its first line leads the later parts."""
    first_line = text.partition("\n")[0]
    later = (*lead_ins, first_line) if len(first_line) < LONGEST_TEXT // 10 else lead_ins
    while text.strip():
        fits = len(text) <= LONGEST_TEXT
        cut = len(text) if fits else text.rfind("\n", LONGEST_TEXT // 2, LONGEST_TEXT) + 1 or LONGEST_TEXT
        if text[:cut].strip():
            yield text[:cut], lead_ins
        text, lead_ins = text[cut:], later
