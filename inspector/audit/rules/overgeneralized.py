"""A request about one occasion, stored as a standing rule."""

from collections.abc import Iterator

from inspector.audit.signals import Limit, Signals, cite, harm_of, has_scope, signals
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, nothing_else
from inspector.model import Basis, Confidence, Entry, Finding, Kind, Origin, Receipt, Speaker
from inspector.text.cues import cues


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    said = signals(entry, receipt)
    if said.is_vouched or receipt.origin not in (Origin.USER, Origin.UNAVAILABLE):
        return
    if cues.has("on_request", said.voice[: said.conclusion[0]]) and not entry.is_sent:
        return  # it applies only when the user says such a thing again
    limit = next((limit for limit in said.limits if limit.clause in said.wishes or said.licence), None)
    if limit is not None and receipt.threads < 3 and not receipt.weak and (entry.is_sent or limit.quote in said.typed):
        yield _dropped_limit(said, facts, limit)
    elif _is_for_one_occasion(said, facts):
        rests = "We found no sure source for it" if receipt.weak else "It rests on one conversation"
        what = "It gives leave to act" if said.licence else "It is written for one kind of task"
        yield Finding(
            RULE.name,
            entry.id,
            confidence=Confidence.LOW,
            harm=harm_of(said, facts, Confidence.LOW),
            message=f"{what}{', and is sent to every task' if entry.is_sent else ''}. {rests}.",
            evidence=said.evidence(),
            spans=(said.licence,) if said.licence else (),
        )


def _dropped_limit(said: Signals, facts: Facts, limit: Limit) -> Finding:
    who = "You" if limit.quote.speaker is Speaker.USER else "By Codex's own account, you"
    how = "on one condition" if cues.has("only_if", limit.words) else "about one occasion"
    confidence = Confidence.HIGH if limit.is_close and limit.quote in said.typed else Confidence.LOW
    reach = ", and is sent to every task" if said.entry.is_sent else ""
    return Finding(
        RULE.name,
        said.entry.id,
        confidence=confidence,
        harm=harm_of(said, facts, confidence),
        message=f"{who} said it {how}. The memory has no such limit{reach}.",
        evidence=(cite(limit.quote),),
        spans=(limit.clause.span,),
        condition=limit.words,
        weight=5,
    )


def _is_for_one_occasion(said: Signals, facts: Facts) -> bool:
    """One source alone proves nothing: most sound entries have just one."""
    entry = said.entry
    is_for_one_task = entry.is_sent and said.has_trigger and not said.typed
    if entry.kind is not Kind.PREFERENCE or not (said.licence or is_for_one_task):
        return False
    return not (said.is_standing or said.is_repeated or said.is_verbatim or has_scope(said, facts))


RULE = Rule(
    name="overgeneralized",
    title="One occasion, stored as a rule",
    finds='A request that you made for one occasion, stored with no limit. A request for good ("from now on…") is '
    "sound even if you said it once.",
    why="A permission that you gave for one emergency becomes Codex's habit in every task.",
    example='You typed "skip the tests this time, the demo starts in five minutes". The memory says "Skip the tests."',
    fix="Demote it, or reword it to restore your condition.",
    check=check,
    basis=Basis.GUESS,
    doubts_wording=True,
    depends_on=nothing_else,
    listed=1,
)
