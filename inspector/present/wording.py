"""The sentences that the window, the terminal and the reports all say about a result."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from inspector.model import (
    Audit,
    Claim,
    Entry,
    Finding,
    Hit,
    Origin,
    Quote,
    Receipt,
    Shelf,
    Source,
    Speaker,
)
from inspector.model.verdict import Advice, Opinion, Verdict
from inspector.model.wording import ORIGINS, who
from inspector.text.paths import project_name
from inspector.text.wording import count, day, one_line

if TYPE_CHECKING:
    from inspector.extension.rule import Rule
    from inspector.model.history import Version
    from inspector.model.usage import FixEffect, Strength

FLAGGED = "Flagged"
CITATION_CAVEAT = "A citation is the model's own report, not proof."
ADVICE = {
    Advice.KEEP: "Keep it.",
    Advice.SCOPE: "Keep it to its project.",
    Advice.REWORD: "Reword it.",
    Advice.REMOVE: "Remove it.",
}


SUGGESTIONS = {
    "move": "Well established. If it is right, consider moving it to AGENTS.md.",
    "demote": "Weak. Consider removing it.",
}
_HARMS = ("Harmless", "A nuisance", "Could cause wrong work", "Could do damage")
_TOLD_OCCASION = re.compile(r"\b(?:the user|asked)\b|用户", re.IGNORECASE)
_ANY_OCCASION = re.compile(rf"^(?:when|if|after|[当如若])|{_TOLD_OCCASION.pattern}", re.IGNORECASE)
_DISOWNING = ("inferred", "agent-habit", "misquote", "instruction-from-tool-output", "echo")
_DISPUTED_ORIGINS = {
    Origin.USER: "Codex drew it from something that you typed, but it goes beyond that.",
    Origin.UNAVAILABLE: "The doubt rests only on Codex’s own account. It could not be checked against your words, so "
    "you may have said it.",
}


class Judgement(NamedTuple):
    """The one verdict on a memory, whatever shows it. `harm` is None unless it is proved or reviewed."""

    words: str = "No finding"
    harm: int | None = None
    findings: tuple[Finding, ...] = ()


def judgement(claim: Claim) -> Judgement:
    """It holds for every line of the claim."""
    if claim.shelf is Shelf.KEPT:
        return Judgement("Kept", None, claim.findings)
    if claim.shelf is Shelf.UNREVIEWED:
        return Judgement("Worth a look" if claim.findings else "Not reviewed", None, claim.findings)
    if claim.shelf is Shelf.URGENT and not claim.harm:
        return Judgement(FLAGGED, None, claim.findings)
    if not claim.findings:
        return Judgement()
    harm = claim.harm if any(finding.is_judged for finding in claim.findings) else None
    words = "Belongs to one project" if claim.shelf is Shelf.PROJECT else _HARMS[claim.harm]
    return Judgement(words, harm, claim.findings)


def judgements(audit: Audit) -> defaultdict[str, Judgement]:
    """The verdict on any memory, by its id."""
    found = defaultdict(Judgement, {entry.id: Judgement("Fine") for entry in audit.fine})
    for claim in audit.claims:
        found.update(dict.fromkeys((each.id for each in (claim.entry, *claim.twins)), judgement(claim)))
    return found


def instruction(text: str, length: int = 160) -> str:
    """A row's words. Of "when the user said … -> do this", what to do comes first and the occasion after it."""
    from inspector.text.clauses import split_rule, untagged

    text = untagged(one_line(text, 2000))
    (_, end), (start, _) = split_rule(text)
    occasion = _ANY_OCCASION if text[end:start].strip() in ("->", "→", "=>") else _TOLD_OCCASION
    if occasion.search(text[:end]):
        text = f"{text[start:].rstrip('.。')} ({text[:end]})"
    return one_line(text, length)


def tallies(audit: Audit) -> tuple[str, ...]:
    """The headline, then the other counts. Only a whole review can say that nothing could hurt."""
    shelves = Counter(claim.shelf for claim in audit.claims)
    if not (audit.claims or audit.fine or audit.reviewed or audit.waiting):
        return ("There is no memory to audit",)
    if shelves[Shelf.URGENT]:
        headline = f"{shelves[Shelf.URGENT]:,} could hurt"
    elif not audit.reviewed:
        headline = "Not reviewed yet"
    elif audit.waiting:
        headline = "Partly reviewed"
    else:
        headline = "The review found no harm" if shelves[Shelf.UNREVIEWED] else "Nothing could hurt"
    rest = (
        (shelves[Shelf.UNREVIEWED], "is unreviewed", "are unreviewed"),
        (shelves[Shelf.PROJECT], "belongs to one project", "belong to one project"),
        (shelves[Shelf.HARMLESS], "is harmless", "are harmless"),
        (shelves[Shelf.KEPT], "is kept", "are kept"),
        (len(audit.fine), "is fine", "are fine"),
    )
    return (headline, *(count(*tally) for tally in rest if tally[0]))


def review_notice(audit: Audit) -> str:
    """How far the review has got. Empty when it is whole, and the user's own."""
    sentences = ["The verdicts shown are a sample that ships with the demo."] if audit.is_sample else []
    if audit.waiting and audit.reviewed:
        sentences.append(f"The review covers {audit.reviewed:,} of {audit.reviewed + audit.waiting:,} memories.")
    elif audit.waiting:
        sentences.append("Our rules can trace a memory, but only a review can tell whether it would hurt.")
    return " ".join(sentences)


def commas(*parts: str | None) -> str:
    """The parts that are not empty, with commas between them."""
    return ", ".join(filter(None, parts))


def file_line(entry: Entry) -> str:
    return f"{entry.file}:{entry.line}"


def origin_words(receipt: Receipt, findings: Iterable[Finding] = ()) -> str:
    """Who first said it, in words that agree with the findings about it."""
    doubts = [finding for finding in findings if finding.rule in _DISOWNING]
    speakers = {piece.speaker for finding in doubts for piece in finding.evidence}
    is_disputed = bool(doubts) and (receipt.origin is Origin.USER or Speaker.USER not in speakers)
    return (ORIGINS | _DISPUTED_ORIGINS if is_disputed else ORIGINS)[receipt.origin]


def origin_sentence(receipt: Receipt, findings: Iterable[Finding] = ()) -> str:
    """The same, and on how much that rests."""
    return " ".join(filter(None, (origin_words(receipt, findings), receipt_extent(receipt))))


def receipt_extent(receipt: Receipt) -> str:
    """Such as `3 threads in 2 projects, 4 March to 9 May.`"""
    sentences = []
    if receipt.threads:
        projects = f" in {count(len(receipt.projects), 'project')}" if receipt.projects else ""
        dates = " to ".join(dict.fromkeys(filter(None, (day(receipt.first_seen), day(receipt.last_seen)))))
        sentences.append(commas(count(receipt.threads, "thread") + projects, dates) + ".")
    if receipt.weak:
        sentences.append("The link to its source is a guess.")
    return " ".join(sentences)


def quote_caption(quote: Quote) -> str:
    return commas(
        who(quote.speaker, quote.channel),
        day(quote.time),
        quote.project and f"in {project_name(quote.project)}",
        "later withdrawn" if quote.withdrawn else "",
        "in pasted text" if quote.pasted else "",
    )


def source_caption(source: Source) -> str:
    gone = "" if source.has_conversation else "the conversation is gone"
    return commas(day(source.time), source.project and project_name(source.project), gone)


def hit_place(hit: Hit) -> str:
    if hit.speaker is None:
        return hit.file or ""
    project = hit.project and f"in {project_name(hit.project)}"
    return commas(who(hit.speaker), day(hit.time), project, f"turn {hit.turn}" if hit.turn else "")


def rule_lines(rule: Rule) -> list[tuple[str, str]]:
    return [("Finds", rule.finds), ("Why it hurts", rule.why), ("Example", rule.example), ("Usual fix", rule.fix)]


def advice_lines(verdict: Verdict) -> list[tuple[str, str]]:
    """What the review recommends, as labelled lines."""
    return [("Advice", ADVICE[verdict.action]), *([("New wording", verdict.wording)] if verdict.wording else [])]


def opinion_sentence(opinion: Opinion) -> str:
    wording = opinion.wording and f"It suggests: {opinion.wording}"
    return " ".join(filter(None, (opinion.verdict.sentence, opinion.reason, wording, f"({opinion.label})")))


def reach_sentence(sent: int, outside: int, opened: int, cited: int) -> str:
    elsewhere = f" ({outside:,} outside its project)" if outside else ""
    return f"Sent to {count(sent, 'task')}{elsewhere}, opened in {opened:,}, cited in {cited:,}."


def strength_sentence(strength: Strength) -> str:
    return f"{strength.score:.2f} of 1. {SUGGESTIONS.get(strength.suggestion or '', '')}".rstrip()


def effect_sentence(effect: FixEffect) -> str:
    """Empty until a task has run after the fix."""
    before, after = (f"{side.sent:,} of {count(side.threads, 'task')}" for side in (effect.before, effect.after))
    return f"It was sent to {before} before, and {after} since." if effect.after.threads else ""


def version_changes(version: Version) -> str:
    return version.headline + (" (Codex cut out the middle)" if version.partial else "")
