"""A report's bytes in each format, and where they may be written."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.codex.home import Home, default_home
from inspector.model import SUMMARY_FILE, InspectorError
from inspector.storage.files import write_atomic
from inspector.text.paths import user_path

if TYPE_CHECKING:
    from inspector.present.report import Report

# Each format's name for people, and its usual suffix.
FORMATS = {
    "html": ("Web page", ".html"),
    "pdf": ("PDF", ".pdf"),
    "markdown": ("Markdown", ".md"),
    "csv": ("Spreadsheet (CSV)", ".csv"),
    "json": ("JSON", ".json"),
    "text": ("Plain text", ".txt"),
}

# What may follow the first page, in this order.
PARTS = {
    "evidence": "The evidence for the things to do, in short",
    "queue": "Every memory that needs a look, in full",
    "rest": "Memories that are harmless, kept or fine",
    "wishes": "All your wishes",
    "notes": "Your flags and notes",
    "health": "Health",
    "changes": "Your changes",
    "strength": "How well each memory is supported",
    "history": "History",
    "sees": "What Codex sees",
}
USUAL_PARTS = ("evidence", "notes")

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


def render(report: Report, format: str, parts: Collection[str] = USUAL_PARTS) -> bytes:
    """Every format but PDF is UTF-8. The libraries that draw are loaded here, so that `audit --json` is spared them."""
    from inspector.present.formats import render_csv, render_markdown, render_page
    from inspector.present.outline import outline
    from inspector.present.text import render_text

    if format == "json":
        document = json.dumps({"schema": 1, **report.as_json()}, ensure_ascii=False, indent=1)
        return f"{document}\n".encode(errors="replace")
    if format == "csv":
        return render_csv(report.as_json()).encode()
    if format == "pdf":
        try:
            from inspector.present.pdf import render_pdf
        except ImportError as error:
            raise InspectorError(f"A PDF needs Qt, which cannot be loaded: {error}. HTML needs nothing.") from error
        return render_pdf(outline(report, parts))
    if format not in FORMATS:
        raise InspectorError(f"There is no report format called {format!r}. Use one of {', '.join(FORMATS)}.")
    draw = render_page if format == "html" else render_markdown if format == "markdown" else render_text
    return draw(outline(report, parts)).encode()


def preview(report: Report, format: str, parts: Collection[str]) -> str:
    """What a shared report hides, and then what it says. JSON and CSV hold every part."""
    from inspector.present.vocabulary import possible_names

    names = ", ".join(f"{name} as {stand_in}" for name, stand_in in report.hidden.items()) or "none"
    words = render(report, "text", PARTS if format in ("json", "csv") else parts).decode()
    left = ", ".join(possible_names(words)[:40]) or "none"
    return f"Hidden: {names}.\nStill there, and perhaps names: {left}.\n\nThe report begins here.\n\n{words}"


def listed_words(typed: str) -> list[str]:
    return [word.strip() for word in re.split("[,，、،]", typed) if word.strip()]


def check_parts(parts: Collection[str]) -> None:
    if unknown := [name for name in parts if name not in PARTS]:
        raise InspectorError(f"A report has no part called {unknown[0]!r}. The parts are {', '.join(PARTS)}.")


def save(content: bytes, path: Path, home: Home, data: Path) -> Path:
    """The target is checked now, even if it was before, since making a report can take minutes."""
    target = check_target(path, home, data)
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(content)  # a pipe or a device
        else:
            write_atomic(target, content)
    except OSError as error:
        raise InspectorError(f"The report cannot be written to {path}: {error.strerror}.") from error
    return target


def format_of(path: Path) -> str:
    suffixes = {".htm": "html", ".markdown": "markdown"} | {suffix: name for name, (_, suffix) in FORMATS.items()}
    if path.suffix.lower() not in suffixes:
        raise InspectorError(f"The name {path.name} does not say which format to write. Choose one with --format.")
    return suffixes[path.suffix.lower()]


def check_target(path: Path, home: Home, data: Path) -> Path:
    """Codex would read a report in its store as memory, and a report replaces nothing but a report."""
    path = user_path(path)
    target = Path(os.path.realpath(path))
    homes = (home.path, default_home(), *map(home.store_path, home.layouts))
    in_home = any(target.is_relative_to(os.path.realpath(each)) for each in homes)
    if in_home or any(os.path.lexists(folder / SUMMARY_FILE) for folder in target.parents[:4]):
        raise InspectorError(
            f"{path} is inside a Codex home or store, where Codex could take it for memory. Choose another folder."
        )
    if target.is_relative_to(os.path.realpath(data)):
        raise InspectorError(f"{path} is among the inspector's own files. Choose another folder.")
    if target.is_dir():
        raise InspectorError(f"{path} is a folder. Name the file to write.")
    if path.exists() and not path.is_file():
        return path
    if not target.parent.is_dir():
        raise InspectorError(f"The folder {path.parent} does not exist.")
    if target.exists() and not is_replaceable(target):
        raise InspectorError(f"{path} exists and is not one of our reports. Choose another name, or move it away.")
    return target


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
