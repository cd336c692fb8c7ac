"""Carries the rules' last results over to a changed store, for the seconds until they have run again."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from inspector.model import Entry
from inspector.model.finding import RuleResults

_SLOW_FROM = 300  # traced entries. Fewer are judged again in under a second.


def is_worth_keeping(results: RuleResults) -> bool:
    return len(results.entries) >= _SLOW_FROM


def carried_over(results: RuleResults, present: Mapping[str, Entry]) -> RuleResults:
    """Less what has left the store, and with each entry where it stands now. What is new has no findings yet."""
    entries = {key: present[key] for key in results.entries if key in present}
    return replace(
        results,
        findings=tuple(finding for finding in results.findings if finding.entry in entries),
        entries=entries,
        receipts={key: results.receipts[key] for key in entries},
        twins={key: tuple(filter(entries.get, twins)) for key, twins in results.twins.items() if key in entries},
        order=tuple(filter(entries.get, results.order)),
        sent=results.sent.intersection(entries),
    )
