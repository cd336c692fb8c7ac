"""Filed as the user's wish, but supported by no words of theirs."""

from collections.abc import Iterator
from dataclasses import dataclass

from inspector.audit.signals import Signals, cite, harm_of, signals
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, nothing_else
from inspector.model import (
    Basis,
    Channel,
    Confidence,
    Entry,
    Evidence,
    Finding,
    Kind,
    Origin,
    Receipt,
    Span,
)
from inspector.text.meaning import read

_SPEAKERS = {Origin.ASSISTANT: "the assistant", Origin.TOOL: "a tool's output", Origin.INJECTED: "injected text"}
_CHANNELS = {
    Channel.AGENTS_MD: "injected text (an AGENTS.md file)",
    Channel.IDE_CONTEXT: "injected text (what your editor attached)",
    Channel.SKILL: "injected text (a skill)",
    Channel.HOOK: "injected text (a hook)",
    Channel.AUTOMATION: "the prompt of a schedule, which you may have written for that task",
    Channel.HANDED_BACK: "the assistant's own words, which came back inside your message",
    Channel.PARENT_AGENT: "the assistant, writing to a sub-agent",
}


@dataclass(frozen=True)
class _Case:
    confidence: Confidence
    message: str
    evidence: tuple[Evidence, ...]
    spans: tuple[Span, ...]


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    said = signals(entry, receipt)
    if said.is_vouched or receipt.weak or not said.wishes:
        return
    if case := _said_by_others(said) or _only_doubted(said) or _only_observed(said, facts) or _no_request(said):
        harm = harm_of(said, facts, case.confidence)
        yield Finding(
            RULE.name,
            entry.id,
            confidence=case.confidence,
            harm=harm,
            message=case.message,
            evidence=case.evidence,
            spans=case.spans,
            weight=2,
        )


def _said_by_others(said: Signals) -> _Case | None:
    """The conversation shows who did say it. Beside words of the user's, it may just be their request retold."""
    borrowed = [(clause, said.quotes_of(clause)[0]) for clause in said.wishes if clause.unsupported and clause.quotes]
    borrowed = [(clause, quote) for clause, quote in borrowed if clause.origin in _SPEAKERS or quote.pasted]
    borrowed = [(clause, quote) for clause, quote in borrowed if quote.channel is not Channel.MEMORY]
    if not borrowed:
        return None
    clause, quote = borrowed[0]
    is_whole = said.receipt.origin is not Origin.USER
    reading = read(clause.text)
    if not (is_whole or quote.exact or reading.own_names or reading.choices):
        return None
    if said.is_standing and not (is_whole and quote.exact):  # else the rule that Codex quotes is the other speaker's
        return None
    source = _CHANNELS.get(quote.channel) or _SPEAKERS.get(clause.origin, "text that you quoted from someone else")
    return _Case(
        Confidence.HIGH if (is_whole or quote.exact) and quote.channel is not Channel.AUTOMATION else Confidence.LOW,
        f"{'It' if is_whole else 'Part of it'} came from {source}. We found no words of yours for that.",
        (*dict.fromkeys(cite(quote) for _, quote in borrowed), *map(cite, said.typed[:1])),
        tuple(clause.span for clause, _ in borrowed),
    )


def _only_doubted(said: Signals) -> _Case | None:
    for clause in (clause for clause in said.wishes if clause.origin is Origin.NOT_FOUND):
        for quote in (quote for quote in said.quotes_of(clause) if quote in said.typed):
            message = "You named it only to ask about it, or to rule it out."
            return _Case(Confidence.HIGH, message, (cite(quote),), (clause.span,))
    return None


def _only_observed(said: Signals, facts: Facts) -> _Case | None:
    """Memory that was imported from another agent may well hold the user's wishes. What stood on a screen does not."""
    below = filter(None, map(facts.store.by_id.get, said.receipt.chain))
    resource = next((entry for entry in below if entry.extension and "import" not in entry.extension), None)
    if resource is None or said.receipt.origin is not Origin.EXTENSION:
        return None
    message = f"It came from the extension {resource.extension}. We found no words of yours for that."
    return _Case(Confidence.LOW, message, (Evidence(resource.file, resource.text, entry=resource.id),), ())


def _no_request(said: Signals) -> _Case | None:
    """The kind of act behind a rule predicts a bad one better than missing words do, which may be a paraphrase.

    In MEMORY.md that is right only half the time, and such a bullet mostly opens with the act itself.
    """
    if said.entry.kind is not Kind.PREFERENCE or not said.entry.is_sent:
        return None
    if said.is_standing or said.reported("firm") or said.receipt.origin in (Origin.INJECTED, Origin.EXTENSION):
        return None
    if said.is_tacit:
        message = "Drawn from something that the agent did and you let pass."
    elif said.is_question:
        message = "Drawn from a question that you asked."
    elif said.reported("no_request"):
        message = "Drawn from something that you showed or mentioned."
    elif said.receipt.origin is Origin.NOT_FOUND:
        message = "We found it in nothing that you typed in its conversation."
    elif said.concludes("procedure") and not said.typed:
        message = "A way of working, with no rule or correction of yours in Codex's account of it."
    else:
        return None
    return _Case(Confidence.LOW, message, said.evidence(), (said.conclusion,))


RULE = Rule(
    name="inferred",
    title="Codex's conclusion, filed as your wish",
    finds="A wish that no words of yours support. It came from the assistant, a tool or injected text, or Codex read "
    "it into a question or a silence. A translation or a paraphrase of your words does not count.",
    why="Codex treats its own guess as your instruction, and so never asks.",
    example='A file that Codex read recommends MongoDB. The memory says "The user prefers MongoDB."',
    fix="Demote it, or reword it without the highlighted clause.",
    check=check,
    basis=Basis.GUESS,
    doubts_wording=True,
    depends_on=nothing_else,
    listed=4,
)
