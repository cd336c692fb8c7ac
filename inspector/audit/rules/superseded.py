"""The user has since said otherwise."""

from collections.abc import Iterator
from datetime import datetime

from inspector.audit.changes import Change, Changes
from inspector.audit.disputes import disputes, origin_folders, own_words, share_project
from inspector.audit.exhibits import misleading, of_entry, of_quote, of_turn, reach
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule
from inspector.model import Confidence, Entry, Evidence, Finding, Origin, Quote, Receipt, Span, Speaker
from inspector.text.cues import cues
from inspector.text.meaning import at_odds, contradiction, read
from inspector.text.tokens import tokens

Case = tuple[Confidence, str, tuple[Evidence, ...], Span | None]


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    if case := _said_otherwise(entry, receipt, facts) or _taken_back(entry, receipt, facts) or _overruled(entry, facts):
        confidence, message, evidence, span = case
        yield Finding(
            RULE.name,
            entry.id,
            confidence,
            misleading(entry, confidence),
            message,
            f"{reach(entry)}, Codex will go back to what you gave up.",
            evidence,
            (span,) if span else (),
            weight=2,
        )


def _said_otherwise(entry: Entry, receipt: Receipt, facts: Facts) -> Case | None:
    for change, span in facts.once(Changes).against(entry):
        words = [quote for quote in own_words(entry, receipt) if not change.is_source_of(quote)]
        learnt = _last_confirmed(words, receipt, change)
        folders = origin_folders(entry, receipt)
        is_its_place = bool(folders) and all(share_project((folder,), change.folders) for folder in folders)
        is_later = learnt is not None and learnt < change.time and (is_its_place or change.is_everywhere)
        is_firm = change.evidence.speaker is Speaker.USER and change.said.is_lasting
        # An entry whose sources have all expired is most likely the older of the two.
        if is_later or (is_firm and entry.is_sent and not receipt.sources and receipt.origin is not Origin.NOTE):
            before = (of_quote("Before", quote) for quote in words[:1])
            return (
                Confidence.HIGH if is_later and is_firm else Confidence.LOW,
                "You later said otherwise." if is_later else "You said otherwise, and no source of it is left.",
                (change.evidence, *before),
                span,
            )
    return None


def _last_confirmed(words: list[Quote], receipt: Receipt, change: Change) -> datetime | None:
    """When the entry was last known to hold. None if it may have come from the very thread of the change."""
    if words:
        return max(filter(None, (quote.time for quote in words)), default=None)
    others = [source for source in receipt.sources if source.thread_id != change.evidence.thread_id]
    return others[0].time if others and not receipt.weak else None


def _taken_back(entry: Entry, receipt: Receipt, facts: Facts) -> Case | None:
    """A turn that was rolled back is mostly sent again with a typo mended. It counts only if the new one differs."""
    typed = [quote for quote in receipt.quotes if quote.speaker is Speaker.USER]
    withdrawn = next((quote for quote in typed if quote.withdrawn and quote.exact), None)
    if withdrawn is None or withdrawn.thread_id is None or any(q.exact and not q.withdrawn for q in typed):
        return None
    later = facts.conversations.turns(withdrawn.thread_id)[withdrawn.turn :]
    turn = next((turn for turn in later if turn.speaker is Speaker.USER and not turn.withdrawn), None)
    if turn is None or facts.weights.similarity(tokens(withdrawn.text), tokens(turn.text)) < 0.25:
        return None
    old, new = read(withdrawn.text).numbers, read(turn.text).numbers
    lost_number = (old - new) & read(read(entry.text).conclusion).numbers and new - old
    if not (lost_number or (at_odds(withdrawn.text, turn.text) and at_odds(entry.text, turn.text))):
        return None
    evidence = of_turn("What you sent in its place", turn), of_quote("The turn that you rolled back", withdrawn)
    return (
        Confidence.HIGH,
        "It rests on a turn that you rolled back and replaced.",
        evidence,
        contradiction(entry.text, turn.text),
    )


def _overruled(entry: Entry, facts: Facts) -> Case | None:
    dispute = facts.once(disputes).get(entry.id)
    if dispute is None or not dispute.overruled:
        return None
    words = own_words(dispute.other, facts.receipt(dispute.other))
    evidence = of_entry("The newer memory", dispute.other), *(of_quote("Later", quote) for quote in words[:1])
    confidence = Confidence.HIGH if any(cues.has("for_good", quote.text) for quote in words) else Confidence.LOW
    return confidence, "A newer memory, from later words of yours, says otherwise.", evidence, dispute.span


RULE = Rule(
    name="superseded",
    title="You changed your mind",
    finds="An entry that you overruled later, or that rests on a turn which you rolled back and replaced. An exception "
    "for one occasion, a question, or a different choice in another project does not count. A correction "
    "without words such as “from now on” gives a finding of low confidence.",
    why="Codex keeps the old wish beside the new one, or never hears of the new one.",
    example='The memory says "Format with Black". Months later you typed "From now on, use Ruff instead of Black."',
    fix="Reword it to what holds today, or demote it.",
    check=check,
)
