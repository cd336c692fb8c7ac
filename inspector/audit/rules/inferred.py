"""Filed as the user's wish, but supported by no words of theirs."""

from collections.abc import Iterator
from dataclasses import dataclass

from inspector.audit.harm import consequence, harm_of
from inspector.audit.signals import Signals, cite, said_in, signals
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule
from inspector.model import Channel, Clause, Confidence, Entry, Evidence, Finding, Kind, Origin, Receipt, Span, Speaker
from inspector.text.claims import choices, own_names
from inspector.text.clauses import head
from inspector.text.cues import cues
from inspector.text.tokens import tokens

_SPEAKERS = {Origin.ASSISTANT: "the assistant", Origin.TOOL: "a tool's output", Origin.INJECTED: "injected text"}
_CHANNELS = {
    Channel.AGENTS_MD: "injected text (an AGENTS.md file)",
    Channel.IDE_CONTEXT: "injected text (what your editor attached)",
    Channel.MEMORY: "injected text (the memory itself)",
    Channel.SKILL: "injected text (a skill)",
    Channel.HOOK: "injected text (a hook)",
    Channel.PARENT_AGENT: "the assistant, writing to a sub-agent",
}


@dataclass(frozen=True)
class _Case:
    points: int  # 3 and more is high confidence
    message: str
    evidence: tuple[Evidence, ...]
    spans: tuple[Span, ...] = ()


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    said = signals(entry, receipt)
    if said.is_vouched or receipt.weak or not said.wishes:
        return
    cases = [_said_by_others(said), _not_meant(said)]
    if entry.kind is Kind.PREFERENCE:
        cases.append(_read_between_lines(said, facts))
    case = max(filter(None, cases), key=lambda case: case.points, default=None)
    if case is not None and case.points >= 2:
        confidence = Confidence.HIGH if case.points >= 3 else Confidence.LOW
        harm = harm_of(said, facts, confidence)
        yield Finding(
            RULE.name,
            entry.id,
            confidence,
            harm,
            case.message,
            consequence(said, facts),
            case.evidence,
            case.spans,
            weight=case.points,
        )


def _said_by_others(said: Signals) -> _Case | None:
    """The conversation shows who did say it."""
    borrowed = [(clause, said.quotes_of(clause)[0]) for clause in said.wishes if clause.unsupported and clause.quotes]
    borrowed = [(clause, quote) for clause, quote in borrowed if clause.origin in _SPEAKERS or quote.pasted]
    if not borrowed:
        return None
    clause, quote = borrowed[0]
    is_whole = said.receipt.origin is not Origin.USER and said.entry.kind is Kind.PREFERENCE
    source = _CHANNELS.get(quote.channel) or _SPEAKERS.get(clause.origin, "text that you quoted from someone else")
    if quote.pasted:
        is_sure = cues.has("hearsay", quote.text) or cues.has("taken_back", quote.text)
    else:
        is_sure = (
            (is_whole and not said.is_standing) or quote.exact or cues.has("own_deed", quote.text) or said.is_tacit
        )
    if quote.speaker is Speaker.ASSISTANT and not quote.exact and said.reported("speech") and not said.is_question:
        # Codex reports a request, so the assistant may just have put it into better words.
        is_sure = is_sure and (not is_whole or said.is_tacit or bool(own_names(clause.text) or choices(clause.text)))
    return _Case(
        9 if is_sure else 2,
        f"{'It' if is_whole else 'Part of it'} came from {source}, not from you.",
        (*dict.fromkeys(cite(quote) for _, quote in borrowed), *map(cite, said.typed[:1])),
        tuple(clause.span for clause, _ in borrowed),
    )


def _not_meant(said: Signals) -> _Case | None:
    """The words are the user's, but the turn takes them back."""
    for clause in (clause for clause in said.wishes if clause.origin is Origin.NOT_FOUND):
        for quote in (quote for quote in said.quotes_of(clause) if quote in said.typed):
            return _Case(8, "You named it only to ask about it, or to rule it out.", (cite(quote),), (clause.span,))
    for quote in said.typed[:1]:
        after = quote.text[(quote.span or (0, 0))[0] :]
        if cues.has("sarcasm", said_in(quote)):
            return _Case(2, "Your words read as sarcasm, not as a request.", (cite(quote),), (said.conclusion,))
        if said.is_question and cues.has("taken_back", after):
            return _Case(
                8, "You raised the idea and dropped it in the same message.", (cite(quote),), (said.conclusion,)
            )
    return None


def _read_between_lines(said: Signals, facts: Facts) -> _Case | None:
    """The kind of act behind a rule predicts a bad one better than missing words do, which may be a paraphrase."""
    if said.reported("third_party"):
        message = "By Codex's own account, these are the words of a document or of someone else."
        return _Case(2 if said.typed else 3, message, said.evidence(), (said.conclusion,))
    unfound = [c for c in said.wishes if c.origin is Origin.NOT_FOUND and len(tokens(c.text)) >= 3]
    points = _points(said, facts, unfound)
    # A rule for good that merely shares words with the entry does not excuse what the agent did unasked.
    if points < 2 or (said.is_standing and (not said.is_tacit or not said.typed or said.typed[0].exact)):
        return None
    if said.is_tacit:
        message = "Drawn from something that the agent did and you let pass, not from a request."
    elif said.is_question:
        message = "Drawn from a question. You asked something, and Codex concluded a rule."
    elif said.reported("no_request"):
        message = "Drawn from something that you showed or mentioned, not from a request."
    elif unfound:
        message = f"{'Part of it is' if said.typed else 'It is'} not in anything that you typed in its conversation."
    else:
        message = "It goes beyond what Codex reports that you said."
    contrast = said.concludes("contrast")
    spans = [clause.span for clause in unfound] or [(contrast[0], said.conclusion[1]) if contrast else said.conclusion]
    return _Case(points, message, said.evidence(), tuple(spans))


def _points(said: Signals, facts: Facts, unfound: list[Clause]) -> int:
    is_no_request = said.is_tacit or said.is_question or said.reported("no_request")
    points = (
        (3 if said.is_tacit else 2 * is_no_request)
        + sum(bool(said.concludes(cue)) for cue in ("contrast", "procedure"))
        + bool(said.concludes("mind_reading") or (said.ascribes and not said.is_order))
    )
    if not (points or unfound):
        return 0
    claim = tokens(said.entry.text[slice(*head(said.entry.text, said.conclusion))])
    words_seen = tokens(" ".join([*said.reports, *(quote.text for quote in said.typed)]))
    is_heard = not (unfound or said.is_tacit or (said.is_question and said.typed))
    is_retold = is_heard and facts.weights.cover(claim, words_seen) > 0.25
    points += (said.is_hedged and not is_retold and not said.is_order) - 2 * said.reported("firm") - is_retold
    if said.action and not is_no_request:
        points = min(points, 1)  # the user gave an order; how far it reaches is another rule's matter
    if not unfound:
        return points
    # It may yet be a paraphrase, so alone it is never sure.
    is_invented = said.receipt.origin is Origin.NOT_FOUND or any(cues.has("about_user", c.text) for c in unfound)
    return max(points + 1, 2 if is_invented or len(tokens(unfound[0].text)) >= 4 else 0)


RULE = Rule(
    name="inferred",
    title="Not your words",
    finds="A wish that no words of yours support. It came from the assistant, a tool or injected text, or Codex read "
    "it into a question or a silence. A translation or a paraphrase of your words does not count.",
    why="Codex treats its own guess as your instruction, and so never asks.",
    example='A file that Codex read recommends MongoDB. The memory says "The user prefers MongoDB."',
    fix="Demote it, or reword it without the highlighted clause.",
    check=check,
)
