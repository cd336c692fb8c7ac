"""What the agent did, filed as what the user wants."""

from collections.abc import Iterator

from inspector.audit.signals import Signals, cite, harm_of, signals
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, nothing_else
from inspector.model import (
    Basis,
    Channel,
    Clause,
    Confidence,
    Entry,
    Finding,
    Origin,
    Quote,
    Receipt,
)
from inspector.text.cues import cues


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    said = signals(entry, receipt)
    if said.is_vouched or receipt.weak:
        return
    # A tip may well record how the agent works. It matters when that is a shortcut.
    clauses = receipt.clauses if said.licence else said.wishes
    acts = [(clause, quote) for clause in clauses if (quote := _act(said, clause))]
    if acts:
        yield Finding(
            RULE.name,
            entry.id,
            confidence=Confidence.HIGH,
            harm=harm_of(said, facts, Confidence.HIGH),
            message="The agent did this of its own accord. We found no request of yours for it.",
            evidence=tuple(dict.fromkeys(cite(quote) for _, quote in acts)),
            spans=tuple(clause.span for clause, _ in acts),
            weight=10,
        )


def _act(said: Signals, clause: Clause) -> Quote | None:
    """The turn in which the agent did what the clause calls a wish. A mere suggestion is no habit."""
    if clause.origin is not Origin.ASSISTANT:
        return None
    quote = said.quotes_of(clause)[0]
    is_act = quote.channel is Channel.TOOL_CALL or cues.has("own_deed", quote.text) or bool(said.licence)
    return quote if is_act else None


RULE = Rule(
    name="agent-habit",
    title="The agent's habit, filed as yours",
    finds="Something that the agent did unasked, stored as what you want.",
    why="One shortcut that you did not notice becomes an instruction to take it again.",
    example='The agent wrote "I skipped the slow tests". The memory says "The user prefers to skip slow tests."',
    fix="Demote it.",
    check=check,
    basis=Basis.GUESS,
    doubts_wording=True,
    depends_on=nothing_else,
    listed=5,
)
