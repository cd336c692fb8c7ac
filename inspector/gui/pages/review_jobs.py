"""Jobs of the Review page: the queue as rows, and the review by a model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector.gui.entries.jobs import CAME_BACK, HARM_TONES, audit_of, mark_words, marks_of, objected, rule_titles
from inspector.gui.rows import Row, Tone
from inspector.gui.worker import report_progress
from inspector.model import Action, Claim, Decision, Entry, InspectorError, Marks, Shelf
from inspector.model.verdict import ReviewPlan, ReviewResult
from inspector.present import consent
from inspector.present.wording import review_notice, tallies
from inspector.text.context import in_one_line
from inspector.text.paths import project_key, project_name
from inspector.text.wording import day, dotted, one_line

if TYPE_CHECKING:
    from inspector.workspace import Workspace

_MOST_UNREVIEWED = 10  # rows that start unfolded


class Group(NamedTuple):
    """The `data` of a group's row."""

    about: str
    project: str | None = None


QueueRow = Row[Group | Decision | None]  # a group, a note or flag whose entry has gone, or an entry


class Queue(NamedTuple):
    rows: list[QueueRow]
    urgent: int
    tallies: tuple[str, ...]
    review_notice: str
    reviewed: int
    waiting: int
    new: frozenset[str]
    entries: int


def review_queue(workspace: Workspace, new: Set[str] = frozenset(), only_new: bool = False) -> Queue:
    """`new` holds the entries that were already new in this sitting: they stay so until the window is closed."""
    audit, fresh = audit_of(workspace), {*new, *workspace.history.unseen()}
    rows = _Rows(rule_titles(workspace), marks_of(workspace), fresh, only_new)
    shown = {claim.entry.id for claim in audit.claims if rows.is_new(claim)}
    shown |= fresh & {entry.id for entry in audit.fine}
    first, rest = _split_unreviewed(audit.shelf(Shelf.UNREVIEWED))
    groups = [
        *_project_groups([*audit.shelf(Shelf.PROJECT), *(claim for claim in rest if claim.project)], rows),
        *rows.group(
            "Unreviewed", rows.claims(claim for claim in rest if not claim.project), "No review has judged these."
        ),
        *rows.group("Harmless", rows.claims(audit.shelf(Shelf.HARMLESS)), "Each has a fault that is unlikely to hurt."),
        *rows.group("Fine", rows.fine(audit.fine), "These are sent to every task, and the review found them sound."),
        *rows.group("Kept", rows.claims(audit.shelf(Shelf.KEPT)), "Out of the queue until their meaning changes."),
        *rows.group(
            "Notes on what has gone",
            [] if only_new else list(map(_orphan, workspace.marks.gone())),
            "You flagged or annotated these, and they have since left the store.",
        ),
    ]
    return Queue(
        [*rows.claims(audit.shelf(Shelf.URGENT)), *rows.claims(first), *groups],
        urgent=len(audit.shelf(Shelf.URGENT)),
        tallies=tallies(audit),
        review_notice=review_notice(audit),
        reviewed=audit.reviewed,
        waiting=audit.waiting,
        new=frozenset(shown),
        entries=len(workspace.entries()),
    )


def _split_unreviewed(claims: list[Claim]) -> tuple[list[Claim], list[Claim]]:
    """The first few, as far as the last of them about which a rule has something to say, and the rest."""
    end = max((place for place, claim in enumerate(claims[:_MOST_UNREVIEWED], 1) if claim.findings), default=0)
    return claims[:end], claims[end:]


class _Rows:
    def __init__(self, titles: Mapping[str, str], marks: Mapping[str, Marks], new: Set[str], only_new: bool) -> None:
        self._titles, self._marks, self._new, self._only_new = titles, marks, new, only_new

    def is_new(self, claim: Claim) -> bool:
        return claim.entry.id in self._new

    def claims(self, claims: Iterable[Claim]) -> list[QueueRow]:
        return [self._claim(claim) for claim in claims if self.is_new(claim) or not self._only_new]

    def fine(self, entries: Iterable[Entry]) -> list[QueueRow]:
        wanted = (entry for entry in entries if entry.id in self._new or not self._only_new)
        return [self._row(entry, entry.kind.capitalize(), Tone.GOOD) for entry in wanted]

    def group(self, title: str, rows: list[QueueRow], about: str, project: str | None = None) -> list[QueueRow]:
        key, data = f"group {project or title}", Group(about, project)
        row: QueueRow = Row(
            key, title, badge=f"{len(rows):,}", icon="folder" if project else "", children=tuple(rows), data=data
        )
        return [row._replace(key=f"new {key}") if self._only_new else row._replace(folded=True)] if rows else []

    def _claim(self, claim: Claim) -> QueueRow:
        rules = dict.fromkeys(finding.rule for finding in claim.findings)
        titles = [self._titles[rule] for rule in rules if rule in self._titles]
        if claim.shelf is Shelf.UNREVIEWED:
            return self._row(claim.entry, dotted("Unreviewed", *titles), Tone.NEUTRAL)
        lines = objected(claim)
        if claim.verdict and len(lines) > 1:
            titles = [f"{len(lines):,} lines", *([claim.verdict.theme] if claim.verdict.theme else titles)]
        row = self._row(claim.entry, dotted(*titles), HARM_TONES[claim.harm])
        if claim.shelf is Shelf.KEPT:
            return row._replace(tone=Tone.GOOD)
        return row._replace(icon="history", tone=Tone.DANGER) if CAME_BACK in rules else row

    def _row(self, entry: Entry, subtitle: str, tone: Tone) -> QueueRow:
        marks = self._marks.get(entry.id, Marks())
        return Row(
            entry.id,
            one_line(in_one_line(entry), 120),
            dotted(mark_words(marks).capitalize(), subtitle),
            badge="new" if entry.id in self._new else "",
            tone=tone,
            icon="flag" if marks.flagged else "",
        )


def _project_groups(claims: list[Claim], rows: _Rows) -> list[QueueRow]:
    projects: dict[str, list[Claim]] = {}
    for claim in claims:
        projects.setdefault(project_key(claim.project or ""), []).append(claim)
    groups = []
    for members in projects.values():
        folder = members[0].project
        name = project_name(folder) if folder else "One project"
        about = "These are about one project, but Codex is sent them in every other."
        groups += rows.group(name, rows.claims(members), about, folder)
    return groups


def _orphan(mark: Decision) -> QueueRow:
    icon, words = ("note", one_line(mark.detail["note"])) if mark.action is Action.NOTE else ("flag", "Flagged")
    return Row(f"gone {mark.id}", one_line(mark.text), dotted(words, day(mark.time)), icon=icon, data=mark)


class Reviewed(NamedTuple):
    result: ReviewResult
    standing: str  # how the review now stands, in words


def plan_review(workspace: Workspace, again: bool) -> tuple[ReviewPlan, str]:
    """With no judge to be found, the plan can still be exported. The second value then says what is wrong."""
    try:
        recipient, refusal = workspace.judge.recipient(), ""
    except InspectorError as error:
        recipient, refusal = None, str(error)
    return workspace.judge.plan(recipient, again=again, progress=report_progress), refusal


def run_review(workspace: Workspace, agreed: ReviewPlan) -> Reviewed:
    return Reviewed(workspace.judge.run(agreed, progress=report_progress), consent.outcome(workspace.judge.review()))


def review_changes(workspace: Workspace) -> Reviewed | None:
    """Sends only what the setting `judge.automatic` has agreed to."""
    judge = workspace.judge
    if not judge.review().verdicts:
        return None
    changes = judge.plan(judge.recipient(), progress=report_progress)
    return run_review(workspace, changes) if changes.questions and judge.is_agreed(changes) else None


def export_questions(workspace: Workspace, folder: Path, again: bool) -> None:
    workspace.judge.export(workspace.judge.plan(again=again, progress=report_progress), folder)


def import_answers(workspace: Workspace, folder: Path) -> Reviewed:
    judge = workspace.judge
    return Reviewed(judge.import_answers(judge.plan(), folder), consent.outcome(workspace.judge.review()))
