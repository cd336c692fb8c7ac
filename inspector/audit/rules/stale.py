"""A principle of a project that has been left or is gone."""

from collections.abc import Iterator

from inspector.audit.rules.project_specific import belonging
from inspector.audit.signals import harm_of, signals
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, nothing_else, speaks_for_user
from inspector.model import Basis, Confidence, Entry, Evidence, Finding, Receipt

IDLE_DAYS = 45
LEFT_DAYS = 120  # from here idleness is sure


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    said = signals(entry, receipt)
    found = belonging(said, facts)
    project = found.project if found else None
    if found is None or project is None or not (project.gone or project.idle_days >= IDLE_DAYS):
        return
    confidence = found.confidence if project.gone or project.idle_days >= LEFT_DAYS else Confidence.LOW
    state = "whose folder is gone" if project.gone else f"which was idle for the store's last {project.idle_days} days"
    last = f", last active on {project.last_active:%Y-%m-%d}" if project.last_active else ""
    yield Finding(
        RULE.name,
        entry.id,
        confidence=confidence,
        harm=0 if found.is_named else harm_of(said, facts, confidence),
        message=f"Comes from {project.name}, {state}.",
        evidence=(Evidence(f"The project's folder{last}", project.folder), *said.evidence()),
        project=project.folder,
        weight=1,
    )


RULE = Rule(
    name="stale",
    title="From a project that you left",
    finds=f"A principle of a project whose folder is gone, or that was idle for {IDLE_DAYS} days or more before the "
    "store's newest activity. A folder is never called gone when the store came from another machine.",
    why="Codex does not notice that a project has ended, and goes on applying its design to new work.",
    example='"Model all state as an event log", from a pilot that was last touched in spring.',
    fix="Demote it, or retire the whole project.",
    check=check,
    applies=lambda entry: entry.is_sent and speaks_for_user(entry),
    basis=Basis.GUESS,
    about_project=True,
    depends_on=nothing_else,
    listed=3,
)
