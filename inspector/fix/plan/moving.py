"""Adds claims to an AGENTS.md."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inspector.codex.agents_md import PROJECT_BYTES, agents_files, file_for
from inspector.codex.home import Home
from inspector.codex.paths import local_path
from inspector.codex.project_settings import folders_from_root, in_folder, trust_level, within_project
from inspector.fix.files import change, exact_bytes, exact_text, line_ending, real, refuse_inside_store
from inspector.model import Entry, InspectorError
from inspector.model.memory import RESTRICTED
from inspector.model.plan import Change
from inspector.storage.files import read_file
from inspector.text.blocks import Block
from inspector.text.context import as_markdown, read_blocks
from inspector.text.cues import cues
from inspector.text.paths import same_project, user_path
from inspector.text.secrets import Secrets
from inspector.text.tokens import TAG

_TEXT_FILES = (".md", ".markdown", ".txt", "")
_HEADING = "Moved from Codex's memory"
_STAYS = "So it stays in memory."
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_TAGS = re.compile(rf"(?: ?{TAG.pattern})+$", re.IGNORECASE | re.MULTILINE)


def instructions_file(home: Home, to: Path | str | None) -> Path:
    """For a folder, or None, the file that Codex really reads there."""
    if to is None and home.bare:
        raise InspectorError(f"{home.path} is only a memory folder, so it has no global AGENTS.md. Name a file.")
    typed = None if to is None else user_path(to)
    path = typed and (local_path(str(to), home.path) or typed)
    if path is None or path.is_dir():
        path = file_for(home, None if path is None or real(path) == real(home.path) else path)
    elif not path.parent.is_dir() or not (path.suffix or path.exists()):
        raise InspectorError(f"The folder {path.parent if path.suffix else path} does not exist.")
    if path.suffix.lower() not in _TEXT_FILES:
        raise InspectorError(f"{path} is not a Markdown file. Name an AGENTS.md, or the folder of a project.")
    refuse_inside_store(home, path)
    return path


def moved(
    home: Home, target: Path, claims: Sequence[tuple[Entry, str]], secrets: Secrets
) -> tuple[list[Change], list[str]]:
    """The change that appends these words of each entry, with all that belongs to them, and remarks for the user.

    It is refused unless Codex will read all of them there.
    """
    before = read_file(target)
    text = exact_text(before or b"")
    if "\0" in text:
        raise InspectorError(f"{target} is not saved as UTF-8, so nothing can be added to it.")
    is_global = real(target.parent) == real(home.path)
    whole = {entry for entry, words in claims if words == entry.text}
    bullets = dict.fromkeys(
        _bullet(entry, words, None if is_global else target.parent)
        for entry, words in claims
        if not any(each.file == entry.file and each.end <= entry.start < each.nested_end for each in whole)
    )
    present = _free_bullets(text)
    new = [bullet for bullet in bullets if bullet not in present]
    after = exact_bytes(text + _addition(text, new)) if new else before or b""
    _refuse_unread(home, target, is_global, len(after) - len(before or b""))
    if not new:
        return [], [f"{target} already says this."] if bullets else []
    remarks = [f"{target} is created."] if before is None else []
    if any(map(secrets.find, new)):
        remarks.append(f"This seems to hold a secret, and {target.name} is often shared with others.")
    return [change(home, target, before, after)], remarks


def _bullet(entry: Entry, words: str, folder: Path | None) -> str:
    """An entry that is tied to projects stays so, unless it goes to one of them."""
    own = replace(entry, nested=entry.nested if words == entry.text else "")
    if entry.projects and not (folder and any(same_project(str(folder), each) for each in entry.projects)):
        own = replace(own, lead_ins=(f"{RESTRICTED}{' or '.join(entry.projects)}:", *own.lead_ins))
    markdown = as_markdown(own, None if words == entry.text else words, bullet=True)
    return _TAGS.sub("", markdown)


def _free_bullets(text: str) -> set[str]:
    """The bullets of a file that hold as they stand, each with the lines under it."""
    blocks = read_blocks(_COMMENT.sub("", text))
    neutral = {_HEADING, *_title(blocks)}
    return {
        as_markdown(replace(block, lead_ins=()))
        for block in blocks
        if block.type == "bullet" and neutral.issuperset(block.lead_ins)
    }


def _title(blocks: Sequence[Block]) -> list[str]:
    """The heading that names the whole file, if there is one."""
    tops = [block for block in blocks if block.type == "heading" and block.level == 1]
    return [tops[0].text] if len(tops) == 1 and tops[0] is blocks[0] and not cues.has("governing", tops[0].text) else []


def _addition(text: str, bullets: Sequence[str]) -> str:
    """What to append. It gets a heading of its own if the file ends under another heading or a lead-in."""
    ending, last = line_ending(text), "".join(text.splitlines()[-1:])
    gap = "" if not text or text.endswith(("\n", "\r")) else ending
    blank = ending if last.strip() else ""
    lines = "".join(f"{bullet}\n" for bullet in bullets).replace("\n", ending)
    openings = (
        "" if last.startswith(("- ", "  ")) else blank,
        *(f"{blank}{marks} {_HEADING}{ending * 2}" for marks in ("##", "#")),
    )
    for opening in () if _is_left_open(text) else openings:
        if _free_bullets(text + gap + opening + lines).issuperset(_free_bullets(lines)):
            return gap + opening + lines
    raise InspectorError("That file ends in a code block or a comment that is never closed. Close it first.")


def _is_left_open(text: str) -> bool:
    """Whether a paragraph added to this Markdown would land inside a code block or a comment."""
    from markdown_it import MarkdownIt  # it takes 30 ms, which no other fix should pay

    return MarkdownIt().parse(text.removeprefix("\ufeff") + "\n\nmore")[-1].type != "paragraph_close"


def _refuse_unread(home: Home, target: Path, is_global: bool, growth: int) -> None:
    (home if is_global else in_folder(home, real(target.parent))).require_settings()
    read_by_codex = file_for(home, None if is_global else target.parent)
    if real(read_by_codex) != real(target):
        raise InspectorError(f"In that folder Codex reads {read_by_codex.name}, not {target.name}. {_STAYS}")
    if is_global:
        return
    folders = folders_from_root(home, real(target.parent), set())
    if trust_level(home, folders) == "untrusted":
        raise InspectorError(f"Codex does not read {target}: config.toml marks this project as untrusted. {_STAYS}")
    limit = within_project(home, folders, set()).config.get("project_doc_max_bytes")
    limit = limit if isinstance(limit, int) else PROJECT_BYTES
    files = (each for each in agents_files(home, real(target.parent)) if not each.is_global)
    if sum(each.size for each in files if each.text or real(each.path) == real(target)) + growth > limit:
        raise InspectorError(
            f"Codex reads only the first {limit:,} bytes of a project's instructions (project_doc_max_bytes), and "
            f"the end of {target} would lie beyond them. {_STAYS}"
        )
