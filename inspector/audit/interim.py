"""Carries the last verdicts over to a store that has changed since, for the seconds until it is judged again."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from inspector.model import Entry
from inspector.model.finding import Verdicts

_SLOW_FROM = 300  # traced entries. Fewer are judged again in under a second.


def is_worth_keeping(verdicts: Verdicts) -> bool:
    return len(verdicts.entries) >= _SLOW_FROM


def carried_over(verdicts: Verdicts, present: Mapping[str, Entry]) -> Verdicts:
    """Less what has left the store, and with each entry where it stands now. What is new has no verdict yet."""
    entries = {key: present[key] for key in verdicts.entries if key in present}
    return replace(
        verdicts,
        findings=tuple(finding for finding in verdicts.findings if finding.entry in entries),
        entries=entries,
        receipts={key: verdicts.receipts[key] for key in entries},
        twins={key: tuple(filter(entries.get, twins)) for key, twins in verdicts.twins.items() if key in entries},
        sent=verdicts.sent.intersection(entries),
    )
