"""How well an entry is holding up: its footing, faded by the time since anything spoke for it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from math import log2

from inspector.model import Claim, Entry, Kind, Origin, Receipt, Shelf, Speaker
from inspector.model.usage import Strength, Suggestion, Use
from inspector.model.verdict import Advice
from inspector.text.cues import cues
from inspector.text.wording import count

MOVE_ABOVE, DEMOTE_BELOW = 0.7, 0.3
_HALF_LIFE_DAYS = 90
_UNSUPPORTED_CEILING = 0.6  # a wish that the user never voiced is not one for AGENTS.md, however often it is used
_PUSH_BACK = 0.6
_THEIRS = (Origin.USER, Origin.NOTE)
_FROM_WHOM = {
    Origin.ASSISTANT: "from the agent's words",
    Origin.TOOL: "from a tool's output",
    Origin.INJECTED: "from injected text",
    Origin.NOT_FOUND: "though no words there support it",
    Origin.UNAVAILABLE: "unchecked",
}


def strength_of(
    entry: Entry, receipt: Receipt, opened: Sequence[Use], cited: Sequence[Use], push_backs: int, today: datetime
) -> Strength:
    """Each point of support or use closes half of the remaining gap to 1."""
    is_wish = entry.kind in (Kind.PREFERENCE, Kind.PROFILE)
    unsupported = is_wish and receipt.origin not in (*_THEIRS, Origin.UNAVAILABLE)
    stressed = _is_stressed(receipt)
    points = [_support(receipt, unsupported)]
    if stressed:
        points.append((0.5, "You stressed it"))
    if cited:
        points.append((log2(1 + len(cited)) / 2, f"The agent cited it in {count(len(cited), 'task')}"))
    if opened:
        points.append((log2(1 + len(opened)) / 4, f"The agent opened it in {count(len(opened), 'task')}"))
    score = 1 - 0.5 ** sum(amount for amount, _ in points)
    reasons = [f"{what}: +{amount:.2g}." for amount, what in points]
    reasons.append(f"Each point closes half the gap to 1, which gives {score:.2f}.")
    if unsupported and score > _UNSUPPORTED_CEILING:
        score = _UNSUPPORTED_CEILING
        reasons.append(f"No words of yours support it: at most {score:.2f}.")
    times = [time for time in (receipt.last_seen, *(use.time for use in (*opened, *cited))) if time]
    fading, why = _fading(max(times, default=None), today, *_half_life(entry, receipt, stressed))
    score *= fading * _PUSH_BACK**push_backs
    reasons.append(why)
    if push_backs:
        reasons.append(f"You pushed back on it in {count(push_backs, 'task')}: ×{_PUSH_BACK**push_backs:.2f}.")
    score = round(score, 2)
    suggestion = Suggestion.MOVE if score > MOVE_ABOVE else Suggestion.DEMOTE if score < DEMOTE_BELOW else None
    return Strength(entry.id, score, tuple(reasons), suggestion)


def held_to(strength: Strength, claim: Claim | None, *, is_fine: bool) -> Strength:
    """What the audit doubts is not strong, however often it was used, and gets no advice against the audit's."""
    if is_fine and strength.suggestion is Suggestion.DEMOTE:
        return replace(strength, suggestion=None)
    if claim is None or claim.shelf is Shelf.KEPT or not (claim.findings or claim.shelf is Shelf.URGENT):
        return strength
    is_harmful = claim.shelf is Shelf.URGENT and claim.harm > 0
    ceiling = DEMOTE_BELOW if is_harmful else _UNSUPPORTED_CEILING
    why = f"{'It could hurt' if is_harmful else 'It is in doubt'}: at most {ceiling:.2f}."
    reasons = (*strength.reasons, why) if strength.score > ceiling else strength.reasons
    may_go = claim.verdict.action is Advice.REMOVE if claim.verdict else strength.suggestion is Suggestion.DEMOTE
    return Strength(strength.entry, min(strength.score, ceiling), reasons, Suggestion.DEMOTE if may_go else None)


def _support(receipt: Receipt, unsupported: bool) -> tuple[float, str]:
    threads = count(receipt.threads, "independent thread")
    if receipt.origin is Origin.NOTE:
        return max(receipt.threads, 1), "It comes from a note"
    if not receipt.threads:
        return 0.5 if unsupported else 0.75, "No source of it is known"
    if receipt.origin is Origin.USER:
        return receipt.threads, f"It is drawn from what you typed in {threads}"
    each = 0.5 if unsupported else 0.75 if receipt.origin is Origin.UNAVAILABLE else 1
    return receipt.threads * each, f"It comes from {threads}, {_FROM_WHOM[receipt.origin]}"


def _fading(last: datetime | None, today: datetime, half_life: int, because: str) -> tuple[float, str]:
    if last is None:
        return 1.0, "It has no date, so it has not faded."
    days = max((today - last).days, 0)
    factor = 0.5 ** (days / half_life)
    since = f"Last said or used {count(days, 'day')} before the newest activity"
    return factor, f"{since}. It halves every {half_life} days{because}: ×{factor:.2f}."


def _is_stressed(receipt: Receipt) -> bool:
    """The user asked for it to last, or had to insist on it."""
    if receipt.origin is Origin.NOTE:
        return True
    typed = [quote.text for quote in receipt.quotes if quote.speaker is Speaker.USER and not quote.withdrawn]
    if receipt.origin is Origin.USER and any(cues.has("lasting", text) for text in typed):
        return True
    reports = [report.text for report in receipt.reports[:1] if receipt.origin in (Origin.USER, Origin.UNAVAILABLE)]
    return any(cues.has(name, text) for name in ("standing", "insisting") for text in reports)


def _half_life(entry: Entry, receipt: Receipt, stressed: bool) -> tuple[int, str]:
    """In days, with the reason if it is longer than usual. A safeguard that works leaves no sign of use."""
    if stressed:
        return 3 * _HALF_LIFE_DAYS, ", as you stressed it"
    if cues.has("guarding", entry.text) and not cues.has("licence", entry.text):
        return 3 * _HALF_LIFE_DAYS, ", as it guards against damage"
    told = (report.text for report in receipt.reports[:1])
    if entry.kind is Kind.FAILURE or any(cues.has("mishap", text) for text in (entry.text, *told)):
        return 2 * _HALF_LIFE_DAYS, ", as it cost a failure"
    return _HALF_LIFE_DAYS, ""
