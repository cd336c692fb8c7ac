"""The words that limit where a rule applies, and whether a rewording lost or gained any."""

from __future__ import annotations

import re

from inspector.model import Span
from inspector.text.clauses import plain, split_rule, trim
from inspector.text.cues import cues
from inspector.text.tokens import tokens

_PLACE = re.compile(r"\b(?:in|on|for|under|inside|within) [^,;:.]{3,60}")
_MOSTLY = 0.6
_PHRASE_END = ",;:.，；。：("


def limits(text: str) -> list[Span]:
    """Its trigger ("In `orchard`", "When the data is fake"), and each later condition or qualifier."""
    masked = plain(text)
    trigger, (start, _) = split_rule(text)
    spans = [trigger] if trigger[1] > trigger[0] else []
    for begin, end in sorted(
        span for name in ("condition", "qualifier", "exception") for span in cues.spans(name, masked)
    ):
        if begin >= (max(start, spans[-1][1]) if spans else start):
            stops = (masked.find(mark, end, end + 120) for mark in _PHRASE_END)
            spans.append(trim(text, begin, min([at for at in stops if at >= 0] or [min(len(text), end + 120)])))
    return [span for span in spans if not cues.has("everywhere", text[slice(*span)])]


def lost_limits(old: str, new: str) -> list[Span]:
    """The limits of `old` that `new` has neither in the same words nor in the form of another limit."""
    missing = [span for span in limits(old) if not _holds(new, old[slice(*span)]) and _is_telling(span, old, new)]
    others = [span for span in limits(new) if not _holds(old, new[slice(*span)])]
    # A limit that names something can only be kept by naming it. Any other may have been put in other words.
    named = [span for span in missing if not _names(old[slice(*span)]) <= tokens(new)]
    return (missing if len(missing) > len(others) else named) or _lost_place(old, new)


def _lost_place(old: str, new: str) -> list[Span]:
    """A phrase such as "on personal branches" is too common to count as a limit, unless it is all that went."""
    lost = tokens(old) - tokens(new)
    places = _PLACE.finditer(plain(old)) if len(lost) >= 2 and tokens(new) <= tokens(old) else ()
    spans = (trim(old, *place.span()) for place in places if tokens(old[slice(*place.span())]) == lost)
    return [span for span in spans if not cues.has("everywhere", old[slice(*span)])][:1]


def breadth_change(old: str, new: str) -> int:
    """Above zero if `new` applies more widely than `old`, below zero if more narrowly."""
    went_everywhere = cues.has("everywhere", new) and not cues.has("everywhere", old)
    became_rule = cues.has("one_occasion", plain(old)) and not cues.has("one_occasion", plain(new))
    return len(lost_limits(old, new)) - len(lost_limits(new, old)) + became_rule + went_everywhere


def _holds(text: str, limit: str) -> bool:
    if (qualifier := cues.find("qualifier", limit)) and not qualifier[0] and not cues.has("qualifier", text):
        return False
    wanted, held = tokens(limit.partition(",")[0]), tokens(text)
    return _names(limit) <= held and len(wanted & held) * 2 >= len(wanted)


def _is_telling(span: Span, old: str, new: str) -> bool:
    """A rewrite from scratch loses an "only" or a "when" by chance. A trigger or a name is never lost by chance."""
    rest = tokens(f"{old[: span[0]]} {old[span[1] :]}")
    return not span[0] or bool(_names(old[slice(*span)])) or len(rest & tokens(new)) >= _MOSTLY * len(rest)


def _names(limit: str) -> frozenset[str]:
    return tokens(" ".join(limit.split("`")[1::2]))
