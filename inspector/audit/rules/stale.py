"""A principle of a project that has been left or is gone."""

from collections.abc import Iterator

from inspector.audit.belonging import belonging, source_project
from inspector.audit.harm import harm_of
from inspector.audit.signals import signals
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule
from inspector.model import Confidence, Entry, Evidence, Finding, Kind, Receipt
from inspector.model.project import Project
from inspector.text.cues import cues

IDLE_DAYS = 45
LEFT_DAYS = 120  # from here idleness is sure, and enough for an entry that is only looked up


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    said = signals(entry, receipt)
    project = source_project(said, facts)
    if not entry.is_sent and not (project and _is_left(project)):
        return
    found = belonging(said, facts) if entry.is_sent else None
    project = found.project if found else project
    if project is None or not (project.gone or project.idle_days >= IDLE_DAYS):
        return
    if found is None:
        # Nothing ties its words to the project. What the user meant for good outlives the place where it was said.
        is_general = said.is_vouched or said.is_standing or said.is_everywhere or cues.has("everywhere", said.voice)
        if is_general or entry.kind is not Kind.PREFERENCE or not _is_left(project):
            return
    is_sure = _is_left(project) and found is not None and found.confidence is Confidence.HIGH
    confidence = Confidence.HIGH if is_sure or (project.gone and found is not None) else Confidence.LOW
    state = "whose folder is gone" if project.gone else f"which was idle for the store's last {project.idle_days} days"
    last = f", last active on {project.last_active:%Y-%m-%d}" if project.last_active else ""
    yield Finding(
        RULE.name,
        entry.id,
        confidence,
        0 if found and found.is_named else harm_of(said, facts, confidence),
        f"Comes from {project.name}, {state}.",
        "Codex will carry a principle of a project that you left into the ones that you work on now.",
        (Evidence(f"The project's folder{last}", project.folder), *said.evidence()),
        project=project.folder,
        weight=1,
    )


def _is_left(project: Project) -> bool:
    return project.gone or project.idle_days >= LEFT_DAYS


RULE = Rule(
    name="stale",
    title="From a project that you left",
    finds=f"A principle of a project whose folder is gone, or that was idle for {IDLE_DAYS} days or more before the "
    "store's newest activity. A folder is never called gone when the store came from another machine.",
    why="Codex does not notice that a project has ended, and goes on applying its design to new work.",
    example='"Model all state as an event log", from a pilot that was last touched in spring.',
    fix="Demote it, or retire the whole project.",
    check=check,
)
