"""Tells one of our reports from any other file, so that only a report is ever replaced."""

from __future__ import annotations

import os
import re
from pathlib import Path

_READ = 4096
_FOOTER = rb"\bCodex Memory Inspector \d[^\n]*+"
_MAKER = rb"(?:\xfe\xff)?\x00?" + b"\x00?".join(bytes([letter]) for letter in b"Codex Memory Inspector")
# How a report of each format begins and ends. One that somebody has added to at the end is theirs.
_MARKS = (
    (rb"\s*+<!DOCTYPE html>.*?<title>Codex memory audit</title>", _FOOTER + rb"\s*+</body>\s*+</html>"),
    (rb"(?:# )?Codex memory audit\s", _FOOTER),
    (rb"%PDF-.*?/Creator \(" + _MAKER, rb"%%EOF"),
    (rb"\xef\xbb\xbfstatus,entry,file,line,text,rule,", rb'"|,opinion'),
    (rb'\{\s*+"schema": 1,\s*+"findings": \[', rb"\}"),
)


def is_replaceable(path: Path) -> bool:
    """Whether the file is a report of any release and format, or empty. One that cannot be read is neither."""
    try:
        with path.open("rb") as file:
            head = file.read(_READ)
            file.seek(max(file.seek(0, os.SEEK_END) - _READ, 0))
            tail = file.read()
    except OSError:
        return False
    return not head or any(
        re.match(opening, head, re.DOTALL) and re.search(b"(?:" + closing + rb")\s*+\Z", tail)
        for opening, closing in _MARKS
    )
