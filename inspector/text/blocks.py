"""Cuts Markdown into headings, bullets and paragraphs, with their byte spans.

A CommonMark parser reads memory files wrongly: it folds a label such as "Key steps:" into the bullet above it,
takes the last line of front matter for a heading, and lets an unclosed fence swallow the file. This scanner makes
one pass over the lines, and has no limit on nesting.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from itertools import accumulate
from json import detect_encoding
from textwrap import dedent
from typing import Literal

_HEADING = re.compile(r"(#{1,6})[ \t\xa0\u3000]+(?=\S)")
_SPACED_MARKER = r"[-*+–—−－＊·]|\d{1,9}[.)]|\(\d{1,3}\)|[a-z]\)"
_TIGHT_MARKER = r"[•‣⁃◦▪▫●○■□◆◇▸►・①-⑳]|（?(?:\d{1,3}|[一二三四五六七八九十]{1,3})[、．）](?!\d)"
_BULLET = re.compile(rf"(?:{_SPACED_MARKER})(?:[ \t\xa0\u3000]+|$)|(?:{_TIGHT_MARKER})[ \t\xa0\u3000]*")
_QUOTE = re.compile(r"([ \t]*)(?:> ?){1,9}")
FIELD = re.compile(r"\*{0,2}[A-Za-z][\w /-]{0,48}\*{0,2}:\*{0,2}(?:\s|$)")
_RULER = re.compile(r"(?:-{3,}+|\*{3,}+|_{3,}+)$")
ENDINGS = (".", "!", "?", "]", "。", "！", "？")
COLONS = tuple(colon + emphasis for colon in ":：" for emphasis in ("", "*", "**", "_", "__"))
_FENCES = ("```", "~~~")


@dataclass(slots=True)
class Block:
    """`level` is a heading's level or a bullet's depth from 1. `start:end` covers its whole lines, but no BOM.

    The fields after `text` are those of an `Entry`. `scan` leaves them empty, and `text.context` fills them in.
    """

    type: Literal["heading", "bullet", "paragraph", "code"]
    level: int
    line: int
    start: int
    end: int
    text: str
    lead_ins: tuple[str, ...] = ()
    verbatim: str = ""
    nested: str = ""
    nested_end: int = 0

    @property
    def depth(self) -> int:
        return self.level if self.type == "bullet" else 0


def scan(data: bytes) -> list[Block]:
    """Every block of a UTF-8 or UTF-16 file. Invalid bytes become U+FFFD in the text, and stay within the spans."""
    lines, offsets = _lines(data)
    last_closer = {
        fence: next((n for n in reversed(range(len(lines))) if lines[n].lstrip().startswith(fence)), 0)
        for fence in _FENCES
        if fence[0].encode() in data
    }
    blocks: list[Block] = []
    more: dict[int, list[str]] = {}
    indents: list[int] = []  # for each open bullet, the least indent of a child
    is_open, in_quoted_list, fence = False, False, ""
    for number, line in enumerate(lines):
        if ">" in line and (in_quoted_list or not fence) and (quote := _QUOTE.match(line)):
            quoted = line[quote.end() :]
            goes_on = in_quoted_list and bool(fence or not quoted[:1].strip())
            if in_quoted_list := goes_on or _BULLET.match(quoted.lstrip()) is not None:
                line = (quote[1] + quoted).rstrip()
        else:
            in_quoted_list = False
        if not line and not fence:
            is_open = False
            continue
        start, end = offsets[number], offsets[number + 1]
        body = line.lstrip()
        indent = len(line[: len(line) - len(body)].expandtabs(4)) if len(body) < len(line) else 0
        block = None
        if fence:
            body = line
            if line.lstrip().startswith(fence) and not line.strip().strip(fence[0]):
                fence, is_open = "", False
        elif _RULER.match(body):
            is_open = False
            continue
        elif (
            body.startswith(_FENCES) and last_closer.get(body[:3], 0) > number and body[:3] not in body.lstrip(body[0])
        ):
            fence = body[:3]
            if not (is_open and indent and blocks[-1].type == "bullet"):
                block = Block("code", 0, number + 1, start, end, body)
        elif indent < 4 and (found := _HEADING.match(body)):
            block = Block("heading", len(found[1]), number + 1, start, end, body[found.end() :])
            indents.clear()
        elif found := _BULLET.match(body):
            while indents and indents[-1] > indent:
                indents.pop()
            indents.append(indent + (1 if body.endswith(COLONS) else 2))  # one space is a slip, unless a list is due
            block = Block("bullet", len(indents), number + 1, start, end, body[found.end() :])
        elif not is_open or (not indent and _stands_alone(body, blocks[-1], lines[number - 1])):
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


def _stands_alone(line: str, block: Block, previous: str) -> bool:
    """Whether an unindented line is no continuation. Markdown would join any to a bullet, and it would go with it."""
    if FIELD.match(line):
        return True
    is_finished = previous.endswith(ENDINGS) and not line[0].islower()
    return block.type == "bullet" and (is_finished or line.startswith(("<!--", ">", "|")))


def indent_of(block: Block, data: bytes) -> int:
    line = data[block.start : min(block.end, block.start + 1000)].expandtabs(4)
    return len(line) - len(line.lstrip(b" "))


def source_lines(data: bytes, start: int, end: int) -> str:
    """Whole lines of a file, joined with LF, less the indent and the quote mark that they share."""
    codec = detect_encoding(data)
    mark = data[:2] if codec == "utf-16" else b""  # it gives the byte order
    text = (mark + data[start:end]).decode(codec if codec.startswith("utf-16") else "utf-8", "replace")
    lines = text.replace("\r\n" if "\n" in text else "\r", "\n").split("\n")
    if all(_QUOTE.match(line) for line in lines if line.strip()) and any(
        _BULLET.match(line.lstrip("> \t")) for line in lines
    ):
        lines = [_QUOTE.sub(r"\1", line, count=1) for line in lines]
    return dedent("\n".join(lines)).strip("\n")


def own_lines(block: Block, data: bytes) -> str:
    """A block's text with the indents that it has in the file, relative to its first word."""
    source = source_lines(data, block.start, block.end)
    marker = _BULLET.match(source) if block.type == "bullet" else None
    if marker is None:
        return source
    first, _, rest = source[marker.end() :].partition("\n")
    return f"{first}\n{dedent(rest)}".strip()


def scan_plain(data: bytes) -> list[Block]:
    """The runs of lines in a file that is no Markdown, such as a skill's script."""
    lines, offsets = _lines(data)
    blocks, first = [], 0
    for number, line in enumerate([*lines, ""]):
        if not line:
            if first < number:
                blocks.append(
                    Block("code", 0, first + 1, offsets[first], offsets[number], "\n".join(lines[first:number]))
                )
            first = number + 1
    return blocks


def _lines(data: bytes) -> tuple[list[str], list[int]]:
    """The lines without trailing space, and the byte at which each begins, followed by the file's length."""
    if (codec := detect_encoding(data)).startswith("utf-16"):
        first, text = 2 if codec == "utf-16" else 0, data.decode(codec, "replace")
        lines = text.split("\n" if "\n" in text else "\r")
        sizes = [len(line.encode("utf-16-le")) + 2 for line in lines]
    else:
        first = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
        raw = data[first:].split(b"\n" if b"\n" in data else b"\r")
        lines = [line.decode("utf-8", "replace") for line in raw]
        sizes = [len(line) + 1 for line in raw]
    return [line.rstrip() for line in lines], [*accumulate(sizes[:-1], initial=first), len(data)]
