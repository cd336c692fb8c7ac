"""True of one project, but sent to all of them."""

from collections.abc import Iterator

from inspector.audit.belonging import belonging
from inspector.audit.harm import harm_of
from inspector.audit.signals import signals
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, speaks_for_user
from inspector.model import Basis, Entry, Finding, Kind, Receipt
from inspector.model.memory import RESTRICTED


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    said = signals(entry, receipt)
    found = None if entry.text.startswith(RESTRICTED) else belonging(said, facts)
    if found is None:
        return
    is_inert = found.is_named or (entry.kind is Kind.TIP and not said.licence)
    yield Finding(
        RULE.name,
        entry.id,
        found.confidence,
        0 if is_inert else max(harm_of(said, facts, found.confidence), 1),
        f"About {found.project.name if found.project else 'one project'}, but sent to every project. {found.reason}",
        evidence=found.evidence,
        spans=found.spans,
        project=found.project.folder if found.project else None,
        weight=3 if entry.kind is Kind.PREFERENCE else 0,
    )


RULE = Rule(
    name="project-specific",
    title="True of one project, sent to all",
    finds="An entry of the summary that holds for one project only: you said so, you chose otherwise elsewhere, or it "
    "names that project.",
    why="Every task gets the whole summary. Without its project's name, such an entry is applied everywhere. With the "
    "name it is harmless, but uses up the 10,000 bytes that Codex is sent.",
    example='You typed "no mocks in this repo". The summary says "Do not use mocks."',
    fix="Restrict it to its project, or move it to that project's AGENTS.md.",
    check=check,
    applies=lambda entry: entry.is_sent and speaks_for_user(entry),
    basis=Basis.GUESS,
    doubts_wording=True,
    about_project=True,
)
