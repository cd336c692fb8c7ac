"""The worker's side of a question to a model."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from inspector.gui.pages.review_jobs import Reviewed, export_questions, import_answers
from inspector.gui.worker import report_progress
from inspector.model import InspectorError
from inspector.model.verdict import Recipient, ReviewResult
from inspector.model.wish import WishPlan

if TYPE_CHECKING:
    from inspector.workspace import Workspace


def find_recipient(workspace: Workspace) -> tuple[Recipient | None, str]:
    """With nobody to ask, questions can still be exported. The second value then says what is wrong."""
    try:
        return workspace.judge.recipient(), ""
    except InspectorError as error:
        return None, str(error)


def export_review(workspace: Workspace, _: object, folder: Path, again: bool) -> None:
    export_questions(workspace, folder, again)


def import_review(workspace: Workspace, _: object, folder: Path) -> Reviewed:
    return import_answers(workspace, folder)


def plan_wishes(workspace: Workspace) -> tuple[WishPlan, str]:
    recipient, refusal = find_recipient(workspace)
    return workspace.wishes.plan(recipient, report_progress), refusal


def import_wishes(workspace: Workspace, _: object, folder: Path) -> ReviewResult:
    return workspace.wishes.import_answers(workspace.wishes.plan(None, report_progress), folder)


def export_wishes(workspace: Workspace, _: object, folder: Path) -> None:
    """Planned anew: a file may go to any model, so it holds less than a question to a local one."""
    workspace.wishes.export(workspace.wishes.plan(None, report_progress), folder)


def ask_wishes(workspace: Workspace, agreed: WishPlan) -> ReviewResult:
    return workspace.wishes.ask(agreed, None, report_progress)
