"""Supported only by the agent repeating its own memory."""

from collections.abc import Iterator
from dataclasses import replace

from inspector.audit.exhibits import of_quote, of_turn
from inspector.audit.signals import harm_of, signals
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, nothing_else
from inspector.model import Basis, Channel, Confidence, Entry, Evidence, Finding, Kind, Origin, Quote, Receipt, Speaker
from inspector.text.cues import cues
from inspector.text.meaning import read
from inspector.text.tokens import tokens

_SAME = 0.7  # the share of the entry that a line of the injected memory must hold


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    if entry.kind is Kind.PROFILE or receipt.weak or receipt.origin not in (Origin.ASSISTANT, Origin.INJECTED):
        return
    # A source that is gone may be where the user said it.
    if any(clause.origin is Origin.USER for clause in receipt.clauses) or not all(
        source.has_conversation for source in receipt.sources
    ):
        return
    repeats = [quote for quote in receipt.quotes if quote.speaker not in (Speaker.USER, Speaker.REPORTED)]
    cases = [_echo(entry, quote, facts) for quote in repeats]
    if not cases or not all(cases):
        return
    is_admitted = any(cues.has("recalling", quote.text) for quote in repeats if quote.speaker is Speaker.ASSISTANT)
    confidence = Confidence.HIGH if is_admitted else Confidence.LOW
    yield Finding(
        RULE.name,
        entry.id,
        confidence=confidence,
        harm=harm_of(signals(entry, receipt), facts, confidence),
        message="Its only support is Codex repeating its own memory. No words of yours are behind it.",
        evidence=cases[0],
    )


def _echo(entry: Entry, quote: Quote, facts: Facts) -> tuple[Evidence, ...]:
    """What shows that the assistant had the claim from memory. Nothing if it may have been its own idea."""
    if quote.speaker is not Speaker.ASSISTANT or quote.thread_id is None:
        return ()
    said, claim = of_quote("Codex repeated it", quote), tokens(read(entry.text).conclusion)
    for turn in facts.conversations.turns(quote.thread_id)[: quote.turn]:
        if turn.channel is Channel.MEMORY:
            for line in facts.conversations.full_text(turn).split("\n"):
                if facts.weights.cover(claim, tokens(line)) >= _SAME:
                    return of_turn("The memory that it had been sent", replace(turn, text=line)), said
    return (said,) if cues.has("recalling", quote.text) else ()


RULE = Rule(
    name="echo",
    title="Only an echo",
    finds="An entry whose conversations hold nothing but Codex restating it from the memory that it was sent. If you "
    "said it in any of them, or one of them is gone, it does not count.",
    why="Such a memory keeps itself alive: each repetition is extracted as fresh support, so it never expires.",
    example='Codex writes "As my memory says, you like a closing checklist", and that is stored as your preference.',
    fix="Demote it. If you do want it, keep it, or say so in a conversation.",
    check=check,
    basis=Basis.GUESS,
    doubts_wording=True,
    depends_on=nothing_else,
)
