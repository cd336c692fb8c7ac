"""Adds claims to an AGENTS.md."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from inspector.codex.agents_md import file_for
from inspector.codex.home import Home
from inspector.codex.paths import local_path
from inspector.fix.changes import change
from inspector.fix.disk import decode, encode, read, real
from inspector.fix.files import refuse_inside_store
from inspector.fix.pieces import line_ending
from inspector.model import InspectorError
from inspector.model.plan import Change
from inspector.text.clauses import untagged
from inspector.text.quoting import secrets_in

_TEXT_FILES = (".md", ".markdown", ".txt", "")


def instructions_file(home: Home, to: Path | str | None) -> Path:
    """For a folder, or None, the file that Codex really reads there."""
    if to is None and home.bare:
        raise InspectorError(f"{home.path} is only a memory folder, so it has no global AGENTS.md. Name a file.")
    path = None if to is None else (local_path(str(to), home.path) or Path(to).expanduser().absolute())
    if path is None or path.is_dir():
        path = file_for(home, None if path is None or real(path) == real(home.path) else path)
    elif not path.parent.is_dir() or not (path.suffix or path.exists()):
        raise InspectorError(f"The folder {path.parent if path.suffix else path} does not exist.")
    if path.suffix.lower() not in _TEXT_FILES:
        raise InspectorError(f"{path} is not a Markdown file. Name an AGENTS.md, or the folder of a project.")
    refuse_inside_store(home, path)
    return path


def moved(home: Home, target: Path, claims: Sequence[str]) -> tuple[list[Change], list[str]]:
    """The change that appends the claims which the file does not have yet, and remarks for the user."""
    before = read(target)
    text = decode(before or b"")
    if "\0" in text:
        raise InspectorError(f"{target} is not saved as UTF-8, so nothing can be added to it.")
    ending, present = line_ending(text), [line.strip() for line in text.splitlines()]
    bullets = [f"- {untagged(claim)}" for claim in claims]
    lines = [line for bullet in bullets if bullet.partition("\n")[0] not in present for line in bullet.split("\n")]
    remarks = []
    if secrets_in(*claims):
        remarks.append(f"This seems to hold a secret, and {target.name} is often shared with others.")
    read_by_codex = file_for(home, None if real(target.parent) == real(home.path) else target.parent)
    if real(read_by_codex) != real(target):
        remarks.append(f"In that folder Codex reads {read_by_codex.name}, not {target.name}.")
    elif before is None:
        remarks.append(f"{target} is created.")
    if not lines:
        return [], [f"{target} already says this."]
    gap = "" if not text or text.endswith(("\n", "\r")) else ending
    gap += ending if present and present[-1] and not present[-1].startswith("- ") else ""
    return [change(home, target, before, encode(text + gap + ending.join(lines) + ending))], remarks
