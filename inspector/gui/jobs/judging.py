"""What the review by a model asks of the worker."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from inspector.model import InspectorError, Progress
from inspector.model.verdict import ReviewPlan, ReviewResult
from inspector.present import consent

if TYPE_CHECKING:
    from inspector.workspace import Workspace

Outcome = tuple[ReviewResult, str]  # with how the review now stands, in words


def plan(workspace: Workspace, again: bool, progress: Progress) -> tuple[ReviewPlan, str]:
    """With no judge to be found, the plan can still be exported. The second value then says what is wrong."""
    try:
        recipient, refusal = workspace.judge.recipient(), ""
    except InspectorError as error:
        recipient, refusal = None, str(error)
    return workspace.judge.plan(recipient, again=again, progress=progress), refusal


def run(workspace: Workspace, agreed: ReviewPlan, progress: Progress) -> Outcome:
    return workspace.judge.run(agreed, progress=progress), consent.outcome(workspace.judge.review())


def review_changes(workspace: Workspace, progress: Progress) -> Outcome | None:
    """Sends only what the setting `judge.automatic` has agreed to."""
    judge = workspace.judge
    if not judge.review().verdicts:
        return None
    changes = judge.plan(judge.recipient(), progress=progress)
    return run(workspace, changes, progress) if changes.questions and judge.is_agreed(changes) else None


def export(workspace: Workspace, folder: Path, again: bool, progress: Progress) -> Path:
    workspace.judge.export(workspace.judge.plan(again=again, progress=progress), folder)
    return folder


def import_answers(workspace: Workspace, folder: Path) -> Outcome:
    return workspace.judge.import_answers(workspace.judge.plan(), folder), consent.outcome(workspace.judge.review())
