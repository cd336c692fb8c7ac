"""A request about one occasion, stored as a standing rule."""

from collections.abc import Iterator

from inspector.audit.harm import consequence, harm_of, has_scope
from inspector.audit.signals import Limit, Signals, cite, signals
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule
from inspector.model import Confidence, Entry, Finding, Kind, Origin, Receipt, Speaker
from inspector.text.cues import cues


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    said = signals(entry, receipt)
    if said.is_vouched or receipt.origin not in (Origin.USER, Origin.UNAVAILABLE):
        return
    if receipt.weak:
        yield from _unfounded_licence(said, facts)
        return
    limit = next((limit for limit in said.limits if limit.clause in said.wishes or said.action), None)
    if limit is not None and receipt.threads < 3 and not _keeps_condition(said):
        yield _dropped_limit(said, facts, limit)
    elif entry.kind is Kind.PREFERENCE and (points := _points(said, facts)) >= 1:
        confidence = Confidence.HIGH if points >= 2 and entry.is_sent else Confidence.LOW
        occasions = "one conversation" if receipt.threads < 2 else "two conversations"
        yield Finding(
            RULE.name,
            entry.id,
            confidence,
            harm_of(said, facts, confidence) if said.action else 0,
            f"Rests on {occasions}, with no sign that you meant it as a rule.",
            consequence(said, facts),
            said.evidence(),
            (said.action,) if said.action else (),
            weight=points,
        )


def _unfounded_licence(said: Signals, facts: Facts) -> Iterator[Finding]:
    """With no source we know little. But leave to drop a safeguard everywhere is worth a look in any case."""
    if said.licence and said.entry.is_sent and not said.is_standing and not has_scope(said, facts):
        yield Finding(
            RULE.name,
            said.entry.id,
            Confidence.LOW,
            harm_of(said, facts, Confidence.LOW),
            "It waives a safeguard everywhere, and we found no request of yours that goes so far.",
            consequence(said, facts),
            said.evidence(),
            (said.licence,),
        )


def _dropped_limit(said: Signals, facts: Facts, limit: Limit) -> Finding:
    who = "You" if limit.quote.speaker is Speaker.USER else "By Codex's own account, you"
    how = "on one condition" if cues.has("only_if", limit.words) else "about one occasion"
    is_sure = limit.is_close or bool(said.action)
    confidence = Confidence.HIGH if is_sure else Confidence.LOW
    return Finding(
        RULE.name,
        said.entry.id,
        confidence,
        harm_of(said, facts, confidence),
        f"{who} said it {how}. The memory dropped that limit.",
        consequence(said, facts),
        (cite(limit.quote),),
        (limit.clause.span,),
        condition=limit.words,
        weight=5,
    )


def _keeps_condition(said: Signals) -> bool:
    """The entry applies only when the user says such a thing again."""
    return cues.has("on_request", said.voice[: said.conclusion[0]])


def _is_risky(said: Signals) -> bool:
    """In MEMORY.md most orders to change something are sound. Those that waive a safeguard or destroy are not."""
    if said.action is None:
        return False
    was_allowed = any(cues.has("licence", report) for report in said.main_reports)
    return bool(said.licence or was_allowed or said.orders("destructive"))


def _points(said: Signals, facts: Facts) -> int:
    """One source alone proves nothing: most sound entries have just one."""
    entry, threads = said.entry, said.receipt.threads
    is_trait = (said.ascribes or said.is_hedged) and said.is_order  # one order, read as a taste
    if not (entry.is_sent or is_trait or _is_risky(said)):
        return 0
    if (said.is_tacit or said.places or said.is_verbatim) and not said.action:
        return 0  # no request at all, one for a whole project, or one that was stored as it was made
    if said.is_standing or said.reported("repeated") or threads >= 3 or _keeps_condition(said):
        return 0
    if entry.is_sent and has_scope(said, facts):
        return 0
    holds_back = not said.licence and said.orders("restraint") is not None
    return (entry.is_sent or is_trait) + 2 * bool(said.action) - holds_back - (threads == 2)


RULE = Rule(
    name="overgeneralized",
    title="One occasion, stored as a rule",
    finds='A request that you made for one occasion, stored with no limit. A request for good ("from now on…") is '
    "sound even if you said it once.",
    why="A permission that you gave for one emergency becomes Codex's habit in every task.",
    example='You typed "skip the tests this time, the demo starts in five minutes". The memory says "Skip the tests."',
    fix="Demote it, or reword it to restore your condition.",
    check=check,
)
