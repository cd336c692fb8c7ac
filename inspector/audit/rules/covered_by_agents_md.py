"""Already said in an AGENTS.md file."""

from collections.abc import Iterator

from inspector.audit.instructions import Instructions
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, nothing_else, speaks_for_user
from inspector.model import Confidence, Entry, Finding, Kind, Receipt
from inspector.text.context import in_one_line
from inspector.text.meaning import covered, likeness, restates, same


def applies(entry: Entry) -> bool:
    return speaks_for_user(entry) and entry.kind is not Kind.PROFILE


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    # The summary reaches every project, so only the global file can stand in for it.
    folders = entry.projects if not entry.is_sent and len(entry.projects) == 1 else ()
    meant = in_one_line(entry)
    for file in facts.once(Instructions).files(*folders):
        near = file.near(entry.text)
        written = [statement.order for statement in near]
        if near and (covered(meant, *written) or any(restates(meant, order) for order in written)):
            closest = max(near, key=lambda statement: likeness(entry.text, statement.order))
            yield Finding(
                RULE.name,
                entry.id,
                confidence=Confidence.HIGH if same(meant, closest.order) else Confidence.LOW,
                harm=0,
                message=f"{closest.path.name} already says this.",
                consequence=f"If you change the rule in {closest.path.name}, Codex will still remember the old one.",
                evidence=(closest.evidence,),
            )
            return


RULE = Rule(
    name="covered-by-agents-md",
    title="Already in AGENTS.md",
    finds="An entry that says nothing beyond an AGENTS.md file which Codex reads in the same tasks. An entry that adds "
    "a clause does not count, nor does a general one that only one project's file repeats.",
    why="It takes up room in the summary, and it goes stale when you edit the file.",
    example='Both the global AGENTS.md and the summary say "Never commit `.env` files."',
    fix="Demote it. The file stays in force.",
    check=check,
    applies=applies,
    depends_on=nothing_else,
)
