"""What the Health and What Codex sees pages, and the second opinion, ask of the worker."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from inspector.gui.jobs.memo import remember
from inspector.model import Entry, Finding, Progress
from inspector.model.health import Briefing, Check, Fate, Outcome
from inspector.model.verdict import Opinion, OpinionPlan

if TYPE_CHECKING:
    from inspector.workspace import Workspace

MOST_THREADS = 500


@dataclass(frozen=True)
class Threads:
    """The newest of the `matching` threads. `counts` is over all of them."""

    shown: list[Fate]
    matching: int
    counts: dict[Outcome, int]


def checks(workspace: Workspace) -> list[Check]:
    return workspace.health.checks()


def threads(workspace: Workspace, outcome: str, words: str) -> Threads:
    fates: list[Fate] = remember(workspace, "fates", lambda: workspace.health.threads())
    wanted = words.casefold().split()

    def matches(fate: Fate) -> bool:
        about = f"{fate.thread.title} {fate.thread.id} {fate.thread.cwd or ''}".casefold()
        return outcome in ("", fate.outcome) and all(word in about for word in wanted)

    found = list(filter(matches, fates))
    return Threads(found[:MOST_THREADS], len(found), Counter(fate.outcome for fate in fates))


def projects(workspace: Workspace) -> list[str]:
    return workspace.health.projects()


def briefing(workspace: Workspace, project: str) -> Briefing:
    return workspace.health.sees(project or None)


def last_opinion(workspace: Workspace, entry_id: str) -> Opinion | None:
    return workspace.judge.saved().get(entry_id)


def question(workspace: Workspace, entry: Entry, finding: Finding | None, command: str | None) -> OpinionPlan:
    """With no `command` the judge is Codex, whatever the settings name."""
    codex = "" if command is None else None
    return workspace.judge.prepare(entry, finding, command=command, codex=codex)


def ask(workspace: Workspace, asked: OpinionPlan, progress: Progress) -> Opinion:
    return workspace.judge.ask(asked, progress=progress)
