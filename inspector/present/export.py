"""The one door to reports, for the window and the command line alike."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.codex.home import default_home
from inspector.model import SUMMARY_FILE, Audit, InspectorError, Progress
from inspector.present.background import add_background
from inspector.present.document import review_document
from inspector.present.recognition import is_replaceable
from inspector.present.redact import mask_document
from inspector.present.serialise import Json
from inspector.present.subject import Subject
from inspector.text.paths import user_path

if TYPE_CHECKING:
    from inspector.present.outline import Outline

# Each format's name for people, and its usual suffix.
FORMATS = {
    "html": ("Web page", ".html"),
    "pdf": ("PDF", ".pdf"),
    "markdown": ("Markdown", ".md"),
    "csv": ("Spreadsheet (CSV)", ".csv"),
    "json": ("JSON", ".json"),
    "text": ("Plain text", ".txt"),
}


def export(
    workspace: Subject,
    path: Path,
    format: str | None = None,
    *,
    share: bool = False,
    show_secrets: bool = False,
    audit: Audit | None = None,
    progress: Progress | None = None,
) -> Path:
    """Write the report to `path`, in `format` or the one that its suffix names, and return where it went.

    `share` hides quotes, paths and project names, and always masks secrets. An `audit` that is at hand is used.
    """
    format = format or format_of(path)
    check_target(workspace, path)
    content = render(workspace, format, share=share, show_secrets=show_secrets, audit=audit, progress=progress)
    target = check_target(workspace, path)  # again, since making the report can take minutes
    draft = target.with_name(f".report.{os.getpid()}.tmp")
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(content)  # a pipe or a device
        else:
            draft.write_bytes(content)
            draft.replace(target)
    except OSError as error:
        if os.path.lexists(draft):
            draft.unlink()
        raise InspectorError(f"The report cannot be written to {path}: {error.strerror}.") from error
    return target


def render(
    workspace: Subject,
    format: str,
    *,
    share: bool = False,
    show_secrets: bool = False,
    audit: Audit | None = None,
    progress: Progress | None = None,
) -> bytes:
    """The bytes of the report. Every format but PDF is UTF-8."""
    if format not in FORMATS:
        raise InspectorError(f"There is no report format called {format!r}. Use one of {', '.join(FORMATS)}.")
    document = review_document(workspace, audit or workspace.audit(progress))
    add_background(document, workspace, progress)
    document = redacted(document, workspace, share=share, show_secrets=show_secrets)
    if format == "json":
        return (json.dumps({"schema": 1, **document}, ensure_ascii=False, indent=1) + "\n").encode(errors="replace")
    if format == "csv":
        from inspector.present.spreadsheet import render_csv

        return render_csv(document).encode()
    from inspector.present.review import outline

    report = outline(document)
    privacy = "Quotes, paths and secrets are hidden." if share else f"Secrets are {'NOT ' * show_secrets}masked."
    return _draw(replace(report, footer=f"{report.footer}. {privacy}"), format)


def redacted(document: Json, workspace: Subject, *, share: bool, show_secrets: bool) -> Json:
    if share or not show_secrets:
        known = workspace.secrets
        document = mask_document(document, known)
    if share:
        from inspector.present.sharing import shareable

        document = shareable(document, workspace.store)
    return document


def format_of(path: Path) -> str:
    suffixes = {".htm": "html", ".markdown": "markdown"} | {suffix: name for name, (_, suffix) in FORMATS.items()}
    if path.suffix.lower() not in suffixes:
        raise InspectorError(f"The name {path.name} does not say which format to write. Choose one with --format.")
    return suffixes[path.suffix.lower()]


def check_target(workspace: Subject, path: Path) -> Path:
    """Codex would read a report in its store as memory, and a report replaces nothing but a report."""
    path = user_path(path)
    target = Path(os.path.realpath(path))
    homes = (workspace.home.path, default_home(), *map(workspace.home.store_path, workspace.home.layouts))
    in_home = any(target.is_relative_to(os.path.realpath(home)) for home in homes)
    if in_home or any(os.path.lexists(folder / SUMMARY_FILE) for folder in target.parents[:4]):
        raise InspectorError(
            f"{path} is inside a Codex home or store, where Codex could take it for memory. Choose another folder."
        )
    if target.is_relative_to(os.path.realpath(workspace.data)):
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


def _draw(report: Outline, format: str) -> bytes:
    if format == "pdf":
        try:
            from inspector.present.pdf import render_pdf
        except ImportError as error:
            raise InspectorError(f"A PDF needs Qt, which cannot be loaded: {error}. HTML needs nothing.") from error
        return render_pdf(report)
    if format == "html":
        from inspector.present.pages import render_page

        return render_page(report).encode()
    if format == "markdown":
        from inspector.present.markdown import render_markdown

        return render_markdown(report).encode()
    from inspector.present.text import render_text

    return render_text(report).encode()
