"""How each root is doing: whether its project is alive, how much of its inbox is junk, and what the page shows."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from inspector.model import InspectorError
from inspector.plugins.curated.checks import TITLES, faults_of
from inspector.plugins.curated.files import GLOBAL
from inspector.plugins.curated.inbox import Candidate, review
from inspector.plugins.curated.lessons import Reviewed, read_lessons, reviewed_lessons
from inspector.plugins.curated.records import Record, read_records
from inspector.plugins.curated.roots import ARCHIVE, Root, Roots, first_topics
from inspector.projects.ownership import is_outside
from inspector.text.paths import same_project
from inspector.text.secrets import Secrets
from inspector.workspace import Workspace

IDLE_DAYS = 45

_WEEKS = 6


@dataclass(frozen=True)
class Listing:
    """One row of the registry. `state` is `ok`, `idle`, `gone` or `unreadable`, and `remark` explains it."""

    project: str
    folder: str
    root: str
    inbox: str
    curator: str
    status: str
    cadence: str
    last_run: str
    targets: list[str]
    waiting: int
    state: str
    remark: str


@dataclass
class Tally:
    """`junk` counts candidates by their first fault."""

    lessons: int = 0
    junk: Counter[str] = field(default_factory=Counter)

    @property
    def total(self) -> int:
        return self.lessons + self.junk.total()

    @property
    def kinds(self) -> str:
        return ", ".join(f"{TITLES[name]} ({count})" for name, count in self.junk.most_common())

    def fields(self) -> dict[str, object]:
        return {"lessons": self.lessons, "junk": self.junk.total(), "kinds": dict(self.junk)}

    def add(self, fault: str | None) -> None:
        if fault:
            self.junk[fault] += 1
        else:
            self.lessons += 1


@dataclass
class Weekly:
    """`waiting` is the inbox today. `weeks` counts all that was proposed in each week, under its Monday."""

    project: str
    waiting: Tally
    weeks: dict[date, Tally]
    problem: str = ""

    def fields(self) -> dict[str, object]:
        weeks = [{"week": monday.isoformat(), **tally.fields()} for monday, tally in self.weeks.items()]
        return {"project": self.project, **self.waiting.fields(), "weeks": weeks, "problem": self.problem or None}


def listings(roots: Roots) -> list[Listing]:
    every = roots.all()
    activity = roots.workspace.conversations.activity() if any(root.project for root in every) else {}
    return [_listing(roots, root, activity) for root in every]


def _listing(roots: Roots, root: Root, activity: dict[str, datetime]) -> Listing:
    records: list[Record] = []
    try:
        inbox = root.inbox
        records = read_records(roots.files.read(inbox))
        state, remark = _state(root, records, activity)
    except InspectorError as error:
        inbox, state, remark = root.folder, "unreadable", str(error)
    return Listing(
        root.name,
        root.key,
        str(root.folder),
        str(inbox),
        root.setting("curator"),
        "active" if root.is_active else "paused",
        root.setting("cadence"),
        root.setting("last_run") or "never",
        root.targets,
        len(records),
        state,
        remark,
    )


def _state(root: Root, records: list[Record], activity: dict[str, datetime]) -> tuple[str, str]:
    """A curator's own edits are no sign of life, so the files' times count only where nothing else is known."""
    if root.project is None:
        return "ok", ""
    if not root.folder.is_dir():
        return "gone", f"The {'root' if root.project.is_dir() else 'project'} folder is gone."
    days = [time.date() for folder, time in activity.items() if not is_outside(folder, [str(root.project)])]
    days += [record.day for record in records if record.day and not record.is_forwarded_copy]
    last = max(days, default=datetime.fromtimestamp(root.project.stat().st_mtime, UTC).date())
    idle = (datetime.now(UTC).date() - last).days
    return ("idle", f"No thread or candidate for {idle} days.") if idle >= IDLE_DAYS else ("ok", "")


def weekly(roots: Roots, root: Root, weeks: int) -> Weekly:
    """Candidates that were promoted or archived still count in their week."""
    today = datetime.now(UTC).date()
    mondays = [today - timedelta(today.weekday() + 7 * back) for back in range(weeks)]
    result = Weekly(root.name, Tally(), {monday: Tally() for monday in mondays})
    try:
        candidates, archive = review(roots, root, receipts=False), roots.files.read(root.file(ARCHIVE))
        promoted = [lesson.record for lesson in read_lessons(roots.files, root) if lesson.record]
    except InspectorError as error:
        result.problem = str(error)
        return result
    waiting = [(each.record, next((f.name for f in each.faults if f.is_junk), None)) for each in candidates]
    archived = [(each, _archived_fault(each, archive)) for each in read_records(archive) if not _was_loose(each)]
    for _, fault in waiting:
        result.waiting.add(fault)
    for record, fault in (*waiting, *archived, *((record, None) for record in promoted)):
        if record.day and (tally := result.weeks.get(record.day - timedelta(record.day.weekday()))):
            tally.add(fault)
    return result


def _was_loose(record: Record) -> bool:
    """A plain bullet of a topic file was never proposed."""
    return record.get("archived").startswith("as ") and not record.all("evidence")


def _archived_fault(record: Record, archive: bytes) -> str | None:
    if record.all("promoted"):
        return None
    named = (name for name in ("secret", "duplicate") if name in record.get("archived"))
    return next(named, None) or next((fault.name for fault in faults_of(record, archive, Secrets())), None)


@dataclass
class RootView:
    """One root, with all that the page shows of it."""

    listing: Listing
    weekly: Weekly
    candidates: list[Candidate] = field(default_factory=list)
    lessons: list[Reviewed] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    problem: str = ""

    @property
    def name(self) -> str:
        return self.listing.project

    @property
    def place(self) -> str:
        return self.listing.folder


def is_set_up(workspace: Workspace) -> bool:
    return bool(Roots(workspace).all())


def views(workspace: Workspace) -> list[RootView]:
    roots, found = Roots(workspace), []
    for root, listing in zip(roots.all(), listings(roots), strict=True):
        view = RootView(listing, weekly(roots, root, _WEEKS))
        try:
            present = [path.relative_to(root.folder).as_posix() for path in root.topics()]
            view.topics = list(dict.fromkeys([*first_topics(root), *present]))
            view.candidates = review(roots, root)
            view.lessons = reviewed_lessons(roots, root)
        except InspectorError as error:
            view.problem = str(error)
        found.append(view)
    return found


def inboxes(workspace: Workspace, project: str | None) -> list[tuple[str, str, str]]:
    """The place, name and path of each inbox that a memory can be sent to. That of `project` comes first."""
    roots = Roots(workspace)
    usable = [root for root in roots.all() if root.project and root.folder.is_dir()]
    is_own = {root.key: bool(project and same_project(project, root.key)) for root in usable}
    ordered = sorted([roots.at(GLOBAL), *usable], key=lambda root: not is_own.get(root.key))
    return [(root.key, root.name, str(root.inbox)) for root in ordered]
