"""Finds the AGENTS.md files that Codex reads for a task. Checked against Codex 0.163 and 0.169."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from inspector.codex.home import Home
from inspector.codex.injection import trim
from inspector.codex.project_settings import (
    Consulted,
    as_given,
    folders_from_root,
    in_folder,
    names_in,
    trust_level,
    within_project,
)
from inspector.model.health import AgentsFile
from inspector.storage.files import cause, read_limited

AGENTS_FILE = "AGENTS.md"
OVERRIDE_FILE = "AGENTS.override.md"
PROJECT_BYTES = 32 * 1024  # the default of `project_doc_max_bytes`, shared by all of a project's files


def agents_files(home: Home, project: Path | None = None, consulted: Consulted | None = None) -> list[AgentsFile]:
    """The global file, then the files from the root of `project` down to it, in the order that Codex sends them.

    Files that Codex passes over are listed too, with no `text` and a `note` that says why.
    """
    seen = set() if consulted is None else consulted
    files = [] if home.bare else list(_global_files(home, seen))
    if project is not None:
        files += _project_files(home, as_given(project), seen)
    return files


def file_for(home: Home, folder: Path | None = None) -> Path:
    """The file in which a new instruction for `folder` (or for every project) takes effect. It may not exist yet.

    Creating AGENTS.md blindly can do nothing, beside an override, or hide a fallback such as CLAUDE.md.
    """
    if folder is None:
        return next((file.path for file in _global_files(home, set()) if file.text), home.path / AGENTS_FILE)
    return next(iter(_present(folder, _project_names(in_folder(home, folder)), set())), folder / AGENTS_FILE)


def joined(files: Sequence[AgentsFile]) -> str:
    """The text that Codex puts between its INSTRUCTIONS tags."""
    parts = ("\n\n".join(file.text for file in files if file.text and file.is_global is own) for own in (True, False))
    return "\n\n--- project-doc ---\n\n".join(filter(None, parts))


def _global_files(home: Home, consulted: Consulted) -> Iterator[AgentsFile]:
    """The first that is not blank wins. It has no size limit."""
    winner = None
    for path in _present(home.path, (OVERRIDE_FILE, AGENTS_FILE), consulted):
        data, failure = _read(path)
        text = trim(data.decode(errors="replace"))
        if winner:
            yield AgentsFile(path, True, size=len(data), note=f"Not read: {winner.name} takes its place.")
        elif text:
            winner = path
            yield AgentsFile(path, True, text, len(data))
        else:
            yield AgentsFile(path, True, size=len(data), note=failure or "It is empty.")


def _project_files(home: Home, project: Path, consulted: Consulted) -> Iterator[AgentsFile]:
    """In each folder the first name that exists wins, even if the file is blank."""
    folders = folders_from_root(home, project, consulted)
    untrusted = trust_level(home, folders) == "untrusted"
    settings = within_project(home, folders, consulted)
    limit = settings.config.get("project_doc_max_bytes")
    limit = room = max(limit, 0) if isinstance(limit, int) else PROJECT_BYTES
    over = f"a project's files may hold {limit:,} bytes together (project_doc_max_bytes)."
    for folder in folders:
        present = _present(folder, _project_names(settings), consulted)
        for path in present:
            data, failure = _read(path)
            text = data[:room].decode(errors="replace")
            if path != present[0]:
                text, note = "", f"Not read: {present[0].name} takes its place."
            elif untrusted:
                text, note = "", "Not read: config.toml marks this project as untrusted."
            elif not trim(text):
                text, note = "", failure or (f"Not read: {over}" if data and not room else "It is empty.")
            else:
                note = f"Cut after {room:,} bytes: {over}" if len(data) > room else ""
                room = max(room - len(data), 0)
            yield AgentsFile(path, False, text, len(data), note or None)


def _project_names(settings: Home) -> list[str]:
    fallbacks = names_in(settings.config.get("project_doc_fallback_filenames"))
    return list(dict.fromkeys((OVERRIDE_FILE, AGENTS_FILE, *fallbacks)))


def _present(folder: Path, names: Sequence[str], consulted: Consulted) -> list[Path]:
    paths = [folder / name for name in names]
    consulted.update(paths)
    return list(filter(os.path.isfile, paths))


def _read(path: Path) -> tuple[bytes, str | None]:
    try:
        return read_limited(path), None
    except OSError as error:
        return b"", f"It cannot be read: {cause(error)}."
