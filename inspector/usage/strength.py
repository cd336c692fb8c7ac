"""How well an entry is holding up: its footing, faded by the time since anything spoke for it."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from math import log2

from inspector.model import Entry, Kind, Origin
from inspector.model.usage import Strength, Suggestion, Use
from inspector.text.wording import count
from inspector.usage.footing import Footing

MOVE_ABOVE, DEMOTE_BELOW = 0.7, 0.3
_HALF_LIFE_DAYS = 90
_UNSUPPORTED_CEILING = 0.6  # a wish that the user never voiced is not one for AGENTS.md, however often it is used
_PUSH_BACK = 0.6
_FROM_WHOM = {
    Origin.ASSISTANT: "from the agent's words",
    Origin.TOOL: "from a tool's output",
    Origin.INJECTED: "from injected text",
    Origin.NOT_FOUND: "though no words there support it",
    Origin.UNAVAILABLE: "unchecked",
}


def strength_of(
    entry: Entry, footing: Footing, opened: Sequence[Use], cited: Sequence[Use], push_backs: int, today: datetime
) -> Strength:
    """Each point of support or use closes half of the remaining gap to 1."""
    is_wish = entry.kind in (Kind.PREFERENCE, Kind.PROFILE)
    unsupported = is_wish and footing.origin not in (Origin.USER, Origin.NOTE, Origin.UNAVAILABLE)
    points = [_support(footing, unsupported)]
    if footing.is_stressed:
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
    times = [time for time in (footing.last_seen, *(use.time for use in (*opened, *cited))) if time]
    fading, why = _fading(max(times, default=None), today, *_half_life(footing))
    score *= fading * _PUSH_BACK**push_backs
    reasons.append(why)
    if push_backs:
        reasons.append(f"You pushed back on it in {count(push_backs, 'task')}: ×{_PUSH_BACK**push_backs:.2f}.")
    score = round(score, 2)
    suggestion = Suggestion.MOVE if score > MOVE_ABOVE else Suggestion.DEMOTE if score < DEMOTE_BELOW else None
    return Strength(entry.id, score, tuple(reasons), suggestion)


def _support(footing: Footing, unsupported: bool) -> tuple[float, str]:
    threads = count(footing.threads, "independent thread")
    if footing.origin is Origin.NOTE:
        return max(footing.threads, 1), "It comes from a note"
    if not footing.threads:
        return 0.5 if unsupported else 0.75, "No source of it is known"
    if footing.origin is Origin.USER:
        return footing.threads, f"You said it in {threads}"
    each = 0.5 if unsupported else 0.75 if footing.origin is Origin.UNAVAILABLE else 1
    return footing.threads * each, f"It comes from {threads}, {_FROM_WHOM[footing.origin]}"


def _fading(last: datetime | None, today: datetime, half_life: int, because: str) -> tuple[float, str]:
    if last is None:
        return 1.0, "It has no date, so it has not faded."
    days = max((today - last).days, 0)
    factor = 0.5 ** (days / half_life)
    since = f"Last said or used {count(days, 'day')} before the newest activity"
    return factor, f"{since}. It halves every {half_life} days{because}: ×{factor:.2f}."


def _half_life(footing: Footing) -> tuple[int, str]:
    """In days, with the reason if it is longer than usual. A safeguard that works leaves no sign of use."""
    if footing.is_stressed:
        return 3 * _HALF_LIFE_DAYS, ", as you stressed it"
    if footing.is_safeguard:
        return 3 * _HALF_LIFE_DAYS, ", as it guards against damage"
    if footing.cost_a_failure:
        return 2 * _HALF_LIFE_DAYS, ", as it cost a failure"
    return _HALF_LIFE_DAYS, ""
