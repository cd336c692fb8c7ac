"""Tells text from binary data, and UTF-16 from UTF-8."""

from __future__ import annotations

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

_CONTROL = re.compile(rb"[\x00-\x06\x0e-\x1a\x1c-\x1f]")


def utf16_codec(data: bytes) -> str | None:
    """The codec of a file that Notepad or PowerShell saved as "Unicode", with or without its mark."""
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return "utf-16-le" if data.startswith(BOM_UTF16_LE) else "utf-16-be"
    even, odd = data[0:8:2], data[1:8:2]
    if len(data) < 4 or any(even) == any(odd) or b"\0" in (even if any(even) else odd):
        return None
    return "utf-16-le" if any(even) else "utf-16-be"


def first_invalid_line(data: bytes) -> int | None:
    """The number of the first line that is not UTF-8."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return data.count(b"\n", 0, error.start) + 1
    return None


def is_binary(data: bytes) -> bool:
    if utf16_codec(data):
        return False
    return b"\0" in data or (first_invalid_line(data) is not None and _CONTROL.search(data) is not None)


def without_binary(data: bytes) -> bytes:
    """The same bytes, with spaces for the lines that are no text, so that the others keep their places."""

    def cleaned(line: bytes) -> bytes:
        text = line.strip(b"\0").replace(b"\0", b" ")
        is_junk = len(text) < 8 and not text.startswith((b"v1", b"# ", b"## ", b"- "))
        if is_junk or _CONTROL.search(text) or first_invalid_line(text):
            return b" " * len(line)
        return text.ljust(len(line))

    return b"\n".join(map(cleaned, data.split(b"\n")))
