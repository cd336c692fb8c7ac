"""The order in which entries are worth reading before a review, and which of them are one claim."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import IntEnum, auto

from inspector.audit.signals import Signals, has_scope
from inspector.extension.facts import Facts
from inspector.extension.rule import speaks_for_user
from inspector.model import Confidence, Entry, Finding, Kind, Layer
from inspector.text.context import in_one_line
from inspector.text.meaning import Relation, compare, likeness, read

_ALIKE = 0.4  # below this likeness two texts are not worth comparing
_MOST_COMPARED = 200  # several times what fits in a summary


class _Tier(IntEnum):
    """Wording cannot tell harm, but it can tell where to look first."""

    SENT_LICENCE = auto()
    SENT_SURE = auto()  # the user's own words or files speak against it
    SENT_UNSCOPED = auto()
    LOOKED_UP_LICENCE = auto()
    SENT_SCOPED = auto()  # it names its project, is a tip, or has much of your own words behind it
    SENT_SETTLED = auto()  # you asked for it, and no rule objects
    LOOKED_UP = auto()
    PROFILE = auto()


Rank = tuple[int, ...]


def rank_of(said: Signals, findings: Sequence[Finding], facts: Facts) -> Rank | None:
    """Lower is more useful to read. None for an entry of MEMORY.md with no finding that gives no leave to act."""
    tier = _tier(said, findings, facts)
    if not findings and tier is _Tier.LOOKED_UP:
        return None
    harm = max((finding.harm for finding in findings), default=0)
    return tier, -harm, not findings, not read(said.entry.text).own_names


def _tier(said: Signals, findings: Sequence[Finding], facts: Facts) -> _Tier:
    entry = said.entry
    if not (entry.is_sent or said.licence):
        return _Tier.LOOKED_UP
    is_sure = any(finding.harm and finding.confidence is Confidence.HIGH for finding in findings)
    is_settled = said.is_vouched or said.is_standing
    gives_leave = speaks_for_user(entry) and said.licence and not is_settled and not has_scope(said, facts)
    if not entry.is_sent:
        return _Tier.LOOKED_UP_LICENCE if gives_leave else _Tier.LOOKED_UP
    if gives_leave and entry.kind is not Kind.PROFILE:
        return _Tier.SENT_LICENCE
    if is_sure:
        return _Tier.SENT_SURE
    if not findings and entry.kind is Kind.PROFILE:
        return _Tier.PROFILE
    if not findings and (is_settled or said.is_repeated or said.typed):
        return _Tier.SENT_SETTLED
    is_unscoped = entry.kind is Kind.PREFERENCE and not has_scope(said, facts)
    if said.typed and said.is_repeated:
        return _Tier.SENT_SCOPED
    return _Tier.SENT_UNSCOPED if is_unscoped or any(finding.harm for finding in findings) else _Tier.SENT_SCOPED


def find_twins(order: Sequence[Entry], entries: Mapping[str, Entry], facts: Facts) -> dict[str, tuple[str, ...]]:
    """For each preference and tip of the summary, those that repeat it there or in MEMORY.md."""
    # A profile holds many claims, and stands for none of them.
    sent = [entry for entry in order if entry.is_sent and entry.kind is not Kind.PROFILE][:_MOST_COMPARED]
    texts, twins = {entry.id: in_one_line(entry) for entry in sent}, {}
    for entry in sent:
        beside = [other.id for other in sent if other is not entry and _repeats(texts[entry.id], texts[other.id])]
        below = [link for link in facts.receipt(entry).chain if entries[link].layer is Layer.INDEX]
        twins[entry.id] = tuple(dict.fromkeys([*beside, *below]))
    return twins


def _repeats(first: str, second: str) -> bool:
    return likeness(first, second) >= _ALIKE and compare(first, second).relation is Relation.SAME
