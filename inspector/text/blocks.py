"""Cuts Markdown into headings, bullets and paragraphs, with their byte spans.

A CommonMark parser reads memory files wrongly: it folds a label such as "Key steps:" into the bullet above it,
takes the last line of front matter for a heading, and lets an unclosed fence swallow the file. This scanner makes
one pass over the lines, and has no limit on nesting.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from typing import Literal

_HEADING = re.compile(r"(#{1,6})[ \t]+(?=\S)")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,9}[.)])(?:[ \t]+|$)")
_FIELD = re.compile(r"\*{0,2}[A-Za-z][\w /-]{0,48}\*{0,2}:\*{0,2}(?:\s|$)")
_RULER = re.compile(r"(?:-{3,}+|\*{3,}+|_{3,}+)$")
_FENCES = ("```", "~~~")


@dataclass(slots=True)
class Block:
    """`level` is a heading's level or a bullet's depth from 1. `start:end` covers its whole lines, but no BOM."""

    type: Literal["heading", "bullet", "paragraph", "code"]
    level: int
    line: int
    start: int
    end: int
    text: str


def scan(data: bytes) -> list[Block]:
    """Every block of a UTF-8 file. Invalid bytes become U+FFFD in the text, and stay within the spans."""
    first = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
    lines = data[first:].split(b"\n" if b"\n" in data else b"\r")
    last_closer = {line.strip()[:3]: n for n, line in enumerate(lines) if line.strip()[:3] in (b"```", b"~~~")}
    blocks: list[Block] = []
    more: dict[int, list[str]] = {}
    indents: list[int] = []
    is_open, fence, end = False, "", first
    for number, raw in enumerate(lines):
        start, end = end, min(end + len(raw) + 1, len(data))
        line = raw.decode("utf-8", "replace").rstrip()
        body = line.lstrip()
        indent = len(line[: len(line) - len(body)].expandtabs(4))
        block = None
        if fence:
            body = line
            if line.lstrip().startswith(fence) and not line.strip().strip(fence[0]):
                fence, is_open = "", False
        elif not body or _RULER.match(body):
            is_open = False
            continue
        elif (
            body.startswith(_FENCES)
            and last_closer.get(body[:3].encode(), 0) > number
            and body[:3] not in body.lstrip(body[0])
        ):
            fence = body[:3]
            if not (is_open and indent and blocks[-1].type == "bullet"):
                block = Block("code", 0, number + 1, start, end, body)
        elif indent < 4 and (found := _HEADING.match(body)):
            block = Block("heading", len(found[1]), number + 1, start, end, body[found.end() :])
            indents.clear()
        elif found := _BULLET.match(body):
            while indents and indents[-1] >= indent:
                indents.pop()
            indents.append(indent)
            block = Block("bullet", len(indents), number + 1, start, end, body[found.end() :])
        elif not is_open or (not indent and _FIELD.match(body)):
            block = Block("paragraph", 0, number + 1, start, end, body)
            if not indent:
                indents.clear()
        if block is None:
            more.setdefault(len(blocks) - 1, []).append(body)
            blocks[-1].end = end
        else:
            blocks.append(block)
            is_open = block.type != "heading"
    for position, rest in more.items():
        blocks[position].text = "\n".join([blocks[position].text, *rest]).strip()
    return [block for block in blocks if block.text]
