"""What the export dialog has the worker do."""

from __future__ import annotations

from pathlib import Path

from inspector.gui.worker import report_progress
from inspector.present.export import check_target, preview, render, save
from inspector.present.report import Report
from inspector.workspace import Workspace


def draft(
    workspace: Workspace, path: Path, format: str, parts: list[str], hide: list[str] | None, show_secrets: bool
) -> tuple[Report, str]:
    """The report, and its preview if it is to be shared, which a list to `hide` says."""
    check_target(path, workspace.home, workspace.data)
    share = hide is not None
    report = workspace.report(share=share, hide=hide or (), show_secrets=show_secrets, progress=report_progress)
    return report, preview(report, format, parts) if share else ""


def write(workspace: Workspace, path: Path, format: str, parts: list[str], report: Report) -> Path:
    return save(render(report, format, parts), path, workspace.home, workspace.data)
