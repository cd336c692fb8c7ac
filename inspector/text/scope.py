"""The words that limit where a rule applies, and whether a rewording lost or gained any."""

from __future__ import annotations

from inspector.model import Span
from inspector.text.clauses import plain, split_rule, trim
from inspector.text.cues import cues
from inspector.text.tokens import tokens

_PHRASE_END = ",;:.，；。：("


def limits(text: str) -> list[Span]:
    """Its trigger ("In `orchard`", "When the data is fake"), and each later condition or qualifier."""
    masked = plain(text)
    trigger, (start, _) = split_rule(text)
    spans = [trigger] if trigger[1] > trigger[0] else []
    for begin, end in sorted([*cues.spans("condition", masked), *cues.spans("qualifier", masked)]):
        if begin >= (max(start, spans[-1][1]) if spans else start):
            stops = (masked.find(mark, end, end + 120) for mark in _PHRASE_END)
            spans.append(trim(text, begin, min([at for at in stops if at >= 0] or [min(len(text), end + 120)])))
    return [span for span in spans if not cues.has("everywhere", text[slice(*span)])]


def lost_limits(old: str, new: str) -> list[Span]:
    """The limits of `old` that `new` has neither in the same words nor in the form of another limit."""
    held = tokens(new)
    missing = [span for span in limits(old) if not _holds(new, held, old[slice(*span)])]
    others = [span for span in limits(new) if not _holds(old, tokens(old), new[slice(*span)])]
    # A limit that names something can only be kept by naming it. Any other may have been put in other words.
    named = [span for span in missing if "`" in old[slice(*span)]]
    return missing if len(missing) > len(others) else named


def breadth_change(old: str, new: str) -> int:
    """Above zero if `new` applies more widely than `old`, below zero if more narrowly."""
    return _widening(old, new) - _widening(new, old)


def _widening(old: str, new: str) -> int:
    became_rule = cues.has("one_occasion", plain(old)) and not cues.has("one_occasion", plain(new))
    became_absolute = any(cues.has(name, new) and not cues.has(name, old) for name in ("everywhere", "universal"))
    return len(lost_limits(old, new)) + became_rule + became_absolute


def _holds(text: str, held: frozenset[str], limit: str) -> bool:
    if (qualifier := cues.find("qualifier", limit)) and not qualifier[0] and not cues.has("qualifier", text):
        return False
    wanted = tokens(limit)
    names = tokens(" ".join(limit.split("`")[1::2]))
    return names <= held and len(wanted & held) * 2 >= len(wanted)
