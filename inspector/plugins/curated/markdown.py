"""The lines of a hand-written file, with their byte spans, and the splices that edit one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from inspector.text.blocks import Block, scan

_BULLET = re.compile(
    r"(?:[-*+]|\d{1,9}[.)])(?:\s++|$)(?:\[[ xX]\]\s++)?|[•·・‣◦▪●–—−‐－]\s*+|-(?=[^\W\d]{2,20}+[:：]|\*\*)"
)
_LABEL = re.compile(r"([*_`]{0,3}+)([^\W_][\w /()'’-]{0,40}?)[*_`]{0,3}+\s{0,3}+[:：]([*_`]{0,3}+)")
_BOLD_LABEL = re.compile(r"(\*\*|__)([^\W_][\w /-]{0,40}?)\.?\1\s*+(?:[-–—=]\s)?")
_FENCES = ("```", "~~~")


@dataclass(frozen=True, slots=True)
class Line:
    """`text` has no indent, bullet or heading marks. `start:end` covers the line with its ending."""

    kind: Literal["heading", "bullet", "text", "code"]
    number: int
    start: int
    end: int
    text: str
    indent: int = 0
    level: int = 0  # of a heading


def lines(data: bytes) -> list[Line]:
    """Every line that is not blank, a ruler or part of a comment."""
    found, hidden_until = [], 0
    last_closer = data.rfind(b"-->")
    for block in scan(data):
        for line in _split(data, block):
            if line.start < hidden_until:
                continue
            if line.kind != "code" and line.text.startswith("<!--") and line.start < last_closer:
                hidden_until = data.find(b"-->", line.start)
            else:
                found.append(line)
    return found


def _split(data: bytes, block: Block) -> Iterator[Line]:
    """People mark items in more ways than Markdown does, so one block may hold several."""
    end, in_fence = block.start, False
    for number, raw in enumerate(data[block.start : block.end].splitlines(keepends=True), block.line):
        start, end = end, end + len(raw)
        whole = raw.decode("utf-8", "replace").rstrip().expandtabs(4)
        text = whole.lstrip().lstrip("\ufeff")
        indent = len(whole) - len(text)
        is_fence = text.startswith(_FENCES) and text[:3] not in text.lstrip(text[0])
        if block.type == "code" or in_fence or is_fence:
            in_fence ^= is_fence
            yield Line("code", number, start, end, text, indent)
        elif block.type == "heading":
            yield Line("heading", number, start, end, block.text.rstrip("# "), level=block.level)
        elif bullet := _BULLET.match(text):
            yield Line("bullet", number, start, end, text[bullet.end() :], indent)
        elif text:
            yield Line("text", number, start, end, text, indent)


def labelled(text: str) -> tuple[str, str] | None:
    """The lower-case label and the value of `Label: value`, however the label is dressed."""
    if found := _LABEL.match(text):
        value = text[found.end() if found[1] else found.start(3) :].strip()
        if found[1] and not found[3] and text[found.end(2)] not in "*_`":  # the whole line is bold
            value = value.removesuffix(found[1])
    elif found := _BOLD_LABEL.match(text):
        value = text[found.end() :].strip()
    else:
        return None
    return " ".join(re.split(r"[\s_-]+", found[2].casefold().strip())), value


def bare(text: str) -> str:
    """A short value without the emphasis, quotes or backticks around it."""
    return text.strip(" \t`*\"'“”").removeprefix("__").removesuffix("__")


def unwrapped(text: str) -> str:
    return " ".join(text.split())


def nested(label: str, text: bytes) -> bytes:
    """A field of several lines, indented so far that no heading or label in them starts anything new."""
    return f"- {label}:\n".encode() + b"".join(b"    " * bool(line) + line + b"\n" for line in text.splitlines())


def encode(text: str, like: bytes) -> bytes:
    """Text with the line endings of the file that it goes into."""
    return text.encode("utf-8", "replace").replace(b"\n", ending(like))


def ending(data: bytes) -> bytes:
    if b"\n" not in data:
        return b"\r" if b"\r" in data else b"\n"
    return b"\r\n" if 2 * data.count(b"\r\n") > data.count(b"\n") else b"\n"


def inserted(data: bytes, at: int, text: str) -> bytes:
    """With whole lines put in at the start of a line, or at the end of a file that may lack its last line ending."""
    is_open = at == len(data) and bool(data) and not data.endswith((b"\n", b"\r"))
    return data[:at] + encode(f"\n{text}" if is_open else text, data) + data[at:]


def appended(data: bytes, section: bytes) -> bytes:
    """With a section at the end, after a blank line, in the file's own line endings."""
    newline = ending(data or section)
    tail = data[-8:].replace(newline, b"\n")
    gap = 2 - min(len(tail) - len(tail.rstrip(b"\n")), 2) if data else 0
    return data + newline * gap + b"".join(line + newline for line in section.splitlines())


def removed(data: bytes, start: int, end: int) -> bytes:
    """Without some lines, and without the second blank line that they would leave."""
    newline = ending(data)
    if data.endswith(newline * 2, 0, start) and (end == len(data) or data.startswith(newline, end)):
        start -= len(newline)
    return data[:start] + data[end:]
