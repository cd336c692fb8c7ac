"""The sentences that the window, the terminal and the reports all say about a result."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from inspector.model import HARM_NAMES, Audit, Entry, Hit, Quote, Receipt, Shelf, Source
from inspector.model.verdict import Advice, Opinion, Verdict
from inspector.model.wording import ORIGINS, who
from inspector.text.paths import project_name
from inspector.text.wording import count, day

if TYPE_CHECKING:
    from inspector.extension.rule import Rule
    from inspector.model.history import Version
    from inspector.model.usage import FixEffect, Strength

CITATION_CAVEAT = "A citation is the model's own report, not proof."
ADVICE = {
    Advice.KEEP: "Keep it.",
    Advice.SCOPE: "Restrict it to its project.",
    Advice.REWORD: "Reword it.",
    Advice.REMOVE: "Demote it.",
}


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


def origin_sentence(receipt: Receipt) -> str:
    """Who first said it, and on how much that rests."""
    return " ".join(filter(None, (ORIGINS[receipt.origin], receipt_extent(receipt))))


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


def verdict_lines(verdict: Verdict) -> list[tuple[str, str]]:
    lines = [("Harm", HARM_NAMES[verdict.harm]), ("Faults", commas(*verdict.rules)), ("Why", verdict.reason)]
    return [*((label, words) for label, words in lines if words), *advice_lines(verdict)]


def opinion_sentence(opinion: Opinion) -> str:
    wording = opinion.wording and f"It suggests: {opinion.wording}"
    return " ".join(filter(None, (opinion.verdict.sentence, opinion.reason, wording, f"({opinion.label})")))


def reach_sentence(sent: int, outside: int, opened: int, cited: int) -> str:
    elsewhere = f" ({outside:,} outside its project)" if outside else ""
    return f"Sent to {count(sent, 'task')}{elsewhere}, opened in {opened:,}, cited in {cited:,}."


def strength_sentence(strength: Strength) -> str:
    advice = f": {strength.suggestion.label}" if strength.suggestion else ""
    return f"{strength.score:.2f} of 1{advice}."


def effect_sentence(effect: FixEffect) -> str:
    """Empty until a task has run after the fix."""
    before, after = (f"{side.sent:,} of {count(side.threads, 'task')}" for side in (effect.before, effect.after))
    return f"It was sent to {before} before, and {after} since." if effect.after.threads else ""


def version_changes(version: Version) -> str:
    return version.headline + (" (Codex cut out the middle)" if version.partial else "")
