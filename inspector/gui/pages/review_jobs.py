"""Jobs of the Review page: the queue as rows, what Codex forgot, and the review by a model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector.gui.entries.jobs import CAME_BACK, HARM_TONES, audit_of, marks_of, objected, rule_titles
from inspector.gui.rows import Row, Tone
from inspector.gui.worker import report_progress
from inspector.model import Action, Claim, Decision, Entry, InspectorError, Marks, Quote, Shelf
from inspector.model.health import Check, State
from inspector.model.verdict import ReviewPlan, ReviewResult
from inspector.model.wish import WishState
from inspector.present import consent
from inspector.present.wishes import how_often, lapsed
from inspector.present.wording import instruction, judgement, review_notice, tallies
from inspector.text.context import in_one_line
from inspector.text.paths import project_key, project_name
from inspector.text.wording import day, dotted, one_line

if TYPE_CHECKING:
    from inspector.workspace import Workspace

TOO_LARGE = "summary-size"
_MOST_UNREVIEWED = 10  # rows that start unfolded
_MOST_QUOTES = 4
_NOT_TOLD = {
    WishState.MISSING: "You asked for this, and Codex is not told.",
    WishState.CONTRADICTED: "You asked for this, and Codex is told the opposite.",
}


class Group(NamedTuple):
    """The `data` of a group's row."""

    about: str
    project: str | None = None


class Forgotten(NamedTuple):
    """The `data` of a row that is put right on another page, which knows it as `target`."""

    about: str
    page: str
    target: str
    quotes: tuple[Quote, ...] = ()


QueueRow = Row[Group | Forgotten | Decision | None]  # a Decision is a mark whose entry has gone, and None an entry


class Queue(NamedTuple):
    """`urgent`, `new` and `returned` are the rows that the page's figures count."""

    rows: list[QueueRow]
    urgent: list[QueueRow]
    new: list[QueueRow]
    returned: list[QueueRow]
    headline: str
    review_notice: str
    reviewed: int
    waiting: int
    entries: int


class Gaps(NamedTuple):
    """What is slower to find than the queue. `is_checked` once a model has read the conversations for wishes."""

    forgotten: list[QueueRow]
    can_check: bool
    is_checked: bool
    problems: list[Check]


def review_queue(workspace: Workspace, new: Set[str] = frozenset()) -> Queue:
    """`new` holds the entries that were already new in this sitting: they stay so until the window is closed."""
    audit, fresh = audit_of(workspace), {*new, *workspace.history.unseen()}
    rows = _Rows(rule_titles(workspace), marks_of(workspace), fresh)
    urgent = rows.claims(audit.shelf(Shelf.URGENT))
    first, rest = _split_unreviewed(audit.shelf(Shelf.UNREVIEWED))
    if audit.reviewed > audit.waiting:  # beside verdicts, guesses would only distract
        first, rest = [], [*first, *rest]
    unreviewed = rows.claims(claim for claim in rest if not claim.project)
    gone = list(map(_orphan, workspace.marks.gone()))
    groups = [
        *_project_groups([*audit.shelf(Shelf.PROJECT), *(claim for claim in rest if claim.project)], rows),
        *_group("Not reviewed", unreviewed, "No review has judged these."),
        *_group("Harmless", rows.claims(audit.shelf(Shelf.HARMLESS)), "Each has a fault that is unlikely to hurt."),
        *_group("Fine", rows.fine(audit.fine), "These are sent to every task, and the review found them sound."),
        *_group("Kept", rows.claims(audit.shelf(Shelf.KEPT)), "Out of the queue until their meaning changes."),
        *_group("Notes on what has gone", gone, "You flagged or annotated these, and they have since left the store."),
    ]
    queue = [*urgent, *rows.claims(first), *groups]
    leaves = [leaf for row in queue for leaf in row.children or (row,)]
    back = {claim.entry.id for claim in audit.claims if any(each.rule == CAME_BACK for each in claim.findings)}
    return Queue(
        queue,
        urgent,
        new=[row for row in leaves if row.key in fresh],
        returned=[row for row in urgent if row.key in back],
        headline=tallies(audit)[0],
        review_notice=review_notice(audit),
        reviewed=audit.reviewed,
        waiting=audit.waiting,
        entries=len(workspace.entries()),
    )


def find_gaps(workspace: Workspace) -> Gaps:
    found = workspace.wishes.list()
    rows: list[QueueRow] = []
    for each in workspace.fixes.decisions():
        if each.label == "dropped":
            data = Forgotten(each.reason, "decisions", each.decision.id)
            rows.append(Row(data.target, one_line(each.decision.text), "Dropped", tone=Tone.WARNING, data=data))
    for wish in found.wishes:
        if wish.state in _NOT_TOLD:
            why = f"{_NOT_TOLD[wish.state]} {lapsed(wish.lapse) if wish.lapse else ''}"
            data = Forgotten(why, "wishes", wish.id, wish.quotes[: -_MOST_QUOTES - 1 : -1])
            about = dotted(wish.state.capitalize(), how_often(wish))
            rows.append(Row(wish.id, one_line(wish.text), about, tone=Tone.WARNING, data=data))
    problems = [check for check in workspace.health.checks() if check.state is State.PROBLEM]
    problems.sort(key=lambda check: check.name != TOO_LARGE)
    return Gaps(rows, found.turns > 0, found.waiting < found.turns, problems)


def _split_unreviewed(claims: list[Claim]) -> tuple[list[Claim], list[Claim]]:
    """The first few, as far as the last of them about which a rule has something to say, and the rest."""
    end = max((place for place, claim in enumerate(claims[:_MOST_UNREVIEWED], 1) if claim.findings), default=0)
    return claims[:end], claims[end:]


class _Rows:
    def __init__(self, titles: Mapping[str, str], marks: Mapping[str, Marks], new: Set[str]) -> None:
        self._titles, self._marks, self._new = titles, marks, new

    def claims(self, claims: Iterable[Claim]) -> list[QueueRow]:
        return list(map(self._claim, claims))

    def fine(self, entries: Iterable[Entry]) -> list[QueueRow]:
        return [self._row(entry, "Fine", Tone.GOOD) for entry in entries]

    def _claim(self, claim: Claim) -> QueueRow:
        rules, verdict = dict.fromkeys(finding.rule for finding in claim.findings), judgement(claim)
        titles = [self._titles[rule] for rule in rules if rule in self._titles]
        if claim.verdict and len(lines := objected(claim)) > 1:
            titles = [f"{len(lines):,} lines", *([claim.verdict.theme] if claim.verdict.theme else titles)]
        tone = Tone.GOOD if claim.shelf is Shelf.KEPT else HARM_TONES[verdict.harm or 0]
        row = self._row(claim.entry, dotted(verdict.words, *titles), tone)
        return row._replace(icon="history") if CAME_BACK in rules else row

    def _row(self, entry: Entry, subtitle: str, tone: Tone) -> QueueRow:
        marks = self._marks.get(entry.id, Marks())
        return Row(
            entry.id,
            instruction(in_one_line(entry), 120),
            dotted(subtitle, "note" if marks.notes else ""),
            badge="new" if entry.id in self._new else "",
            tone=tone,
            icon="flag" if marks.flagged else "",
        )


def _group(title: str, rows: list[QueueRow], about: str, project: str | None = None) -> list[QueueRow]:
    key, icon, data = f"group {project or title}", "folder" if project else "", Group(about, project)
    return (
        [Row(key, title, "", f"{len(rows):,}", icon=icon, children=tuple(rows), folded=True, data=data)] if rows else []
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
        groups += _group(name, rows.claims(members), about, folder)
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
