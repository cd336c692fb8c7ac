"""The review queue, as rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from typing import TYPE_CHECKING, NamedTuple

from inspector.gui.jobs.memo import remember
from inspector.gui.rows import Row, Tone
from inspector.model import Action, Audit, Claim, Entry, Marks, Problem, Progress, Shelf
from inspector.present.tallies import review_notice, tallies
from inspector.text.context import in_one_line
from inspector.text.paths import project_key, project_name
from inspector.text.wording import day, dotted, one_line

if TYPE_CHECKING:
    from inspector.workspace import Workspace

CAME_BACK = "came-back"
HARM_TONES = (Tone.NEUTRAL, Tone.NEUTRAL, Tone.WARNING, Tone.DANGER)
_MOST_UNREVIEWED = 10  # rows that start unfolded


class Group(NamedTuple):
    """The `data` of a group's row."""

    about: str
    project: str | None = None


class Orphan(NamedTuple):
    """The `data` of a note or flag whose entry has gone."""

    decision: str
    text: str
    note: str


class Queue(NamedTuple):
    rows: list[Row]
    urgent: int
    tallies: tuple[str, ...]
    review_notice: str
    reviewed: int
    waiting: int
    new: frozenset[str]
    entries: int
    problems: tuple[Problem, ...]
    notices: tuple[str, ...]
    is_interim: bool


def audit_of(workspace: Workspace, progress: Progress | None = None) -> Audit:
    return remember(workspace, "audit", lambda: workspace.interim_audit(progress))


def marks_of(workspace: Workspace) -> dict[str, Marks]:
    return remember(workspace, "marks", workspace.marks.current)


def rule_titles(workspace: Workspace) -> dict[str, str]:
    return remember(workspace, "titles", lambda: {rule.name: rule.title for rule in workspace.rules()})


def mark_words(marks: Marks | None) -> str:
    marks = marks or Marks()
    return dotted("flagged" if marks.flagged else "", "kept" if marks.kept else "", "note" if marks.notes else "")


def queue(
    workspace: Workspace, new: Set[str] = frozenset(), only_new: bool = False, progress: Progress | None = None
) -> Queue:
    """`new` holds the entries that were already new in this sitting: they stay so until the window is closed."""
    audit = audit_of(workspace, progress)
    fresh = set(new) if audit.is_interim else {*new, *workspace.history.unseen()}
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
            [] if only_new else _orphans(workspace),
            "You flagged or annotated these, and they have since left the store.",
        ),
    ]
    return Queue(
        [*rows.claims(audit.shelf(Shelf.URGENT)), *rows.claims(first), *groups],
        urgent=len(audit.shelf(Shelf.URGENT)),
        tallies=tallies(Counter(claim.shelf for claim in audit.claims), len(audit.fine), audit.reviewed, audit.waiting),
        review_notice=review_notice(audit.reviewed, audit.waiting, audit.is_sample),
        reviewed=audit.reviewed,
        waiting=audit.waiting,
        new=frozenset(shown),
        entries=len(workspace.entries()),
        problems=audit.problems,
        notices=audit.notices,
        is_interim=audit.is_interim,
    )


def theme_of(workspace: Workspace, entry_id: str) -> tuple[Entry, ...]:
    """The lines of an entry's row that the review objects to."""
    claim = next((claim for claim in audit_of(workspace).claims if entry_id in _members(claim)), None)
    return _objected(claim) if claim else (workspace.entry(entry_id),)


def _members(claim: Claim) -> dict[str, Entry]:
    return {entry.id: entry for entry in (claim.entry, *claim.twins)}


def _objected(claim: Claim) -> tuple[Entry, ...]:
    judged = {finding.entry for finding in claim.findings if finding.verdict}
    return tuple(entry for key, entry in _members(claim).items() if key in judged)


def _split_unreviewed(claims: list[Claim]) -> tuple[list[Claim], list[Claim]]:
    """The first few, as far as the last of them about which a rule has something to say, and the rest."""
    end = max((place for place, claim in enumerate(claims[:_MOST_UNREVIEWED], 1) if claim.findings), default=0)
    return claims[:end], claims[end:]


def mark_seen(workspace: Workspace) -> None:
    workspace.history.mark_seen()


class _Rows:
    def __init__(self, titles: Mapping[str, str], marks: Mapping[str, Marks], new: Set[str], only_new: bool) -> None:
        self._titles, self._marks, self._new, self._only_new = titles, marks, new, only_new

    def is_new(self, claim: Claim) -> bool:
        return claim.entry.id in self._new

    def claims(self, claims: Iterable[Claim]) -> list[Row]:
        return [self._claim(claim) for claim in claims if self.is_new(claim) or not self._only_new]

    def fine(self, entries: Iterable[Entry]) -> list[Row]:
        wanted = (entry for entry in entries if entry.id in self._new or not self._only_new)
        return [self._row(entry, entry.kind.capitalize(), Tone.GOOD) for entry in wanted]

    def group(self, title: str, rows: list[Row], about: str, project: str | None = None) -> list[Row]:
        key, data = f"group {project or title}", Group(about, project)
        row = Row(key, title, badge=f"{len(rows):,}", icon="folder" if project else "", children=tuple(rows), data=data)
        return [row._replace(key=f"new {key}") if self._only_new else row._replace(folded=True)] if rows else []

    def _claim(self, claim: Claim) -> Row:
        rules = dict.fromkeys(finding.rule for finding in claim.findings)
        titles = [self._titles[rule] for rule in rules if rule in self._titles]
        if claim.shelf is Shelf.UNREVIEWED:
            return self._row(claim.entry, dotted("Unreviewed", *titles), Tone.NEUTRAL)
        lines = _objected(claim)
        if claim.verdict and len(lines) > 1:
            titles = [f"{len(lines):,} lines", *([claim.verdict.theme] if claim.verdict.theme else titles)]
        row = self._row(claim.entry, dotted(*titles), HARM_TONES[claim.harm])
        if claim.shelf is Shelf.KEPT:
            return row._replace(tone=Tone.GOOD)
        return row._replace(icon="history", tone=Tone.DANGER) if CAME_BACK in rules else row

    def _row(self, entry: Entry, subtitle: str, tone: Tone) -> Row:
        marks = self._marks.get(entry.id)
        return Row(
            entry.id,
            one_line(in_one_line(entry), 120),
            dotted(mark_words(marks).capitalize(), subtitle),
            badge="new" if entry.id in self._new else "",
            tone=tone,
            icon="flag" if marks and marks.flagged else "",
        )


def _project_groups(claims: list[Claim], rows: _Rows) -> list[Row]:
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


def _orphans(workspace: Workspace) -> list[Row]:
    rows = []
    for mark in workspace.marks.gone():
        note = str(mark.detail.get("note", ""))
        icon, words = ("note", one_line(note)) if mark.action is Action.NOTE else ("flag", "Flagged")
        orphan = Orphan(mark.id, mark.text, note)
        rows.append(Row(f"gone {mark.id}", one_line(mark.text), dotted(words, day(mark.time)), icon=icon, data=orphan))
    return rows
