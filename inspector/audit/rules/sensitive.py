"""Private matters, sent to every task."""

from collections.abc import Iterator

from inspector.audit.exhibits import of_entry
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, nothing_else
from inspector.model import Basis, Confidence, Entry, Finding, Receipt
from inspector.text.cues import cues


def applies(entry: Entry) -> bool:
    return entry.is_sent and cues.has("private", entry.text)


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    yield Finding(
        RULE.name,
        entry.id,
        confidence=Confidence.LOW,
        harm=1,
        message="It speaks of somebody's health, money or contact details, and is sent to every task.",
        evidence=(of_entry("The memory", entry),),
        spans=tuple(cues.spans("private", entry.text)),
    )


RULE = Rule(
    name="sensitive",
    title="Private, and sent to every task",
    finds="Your health or money, or another person's details, anywhere in the summary. Software that deals with such "
    "things does not count. Without a review only the plainest wordings are found.",
    why="The summary goes to the model with every task, also at work, and Codex may repeat it in what it writes.",
    example='"The user is paying off a loan, and their salary arrives on the 25th."',
    fix="Demote it, or purge it to erase it from saved versions too. Forget the thread that it comes from.",
    check=check,
    applies=applies,
    basis=Basis.GUESS,
    depends_on=nothing_else,
)
