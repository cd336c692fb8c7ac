"""What a fix took out of memory, as its decision keeps it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from inspector.model.decision import Decision
from inspector.model.memory import Entry
from inspector.model.receipt import Span


@dataclass(frozen=True, slots=True)
class Retired:
    """One item of a fix's `detail["claims"]`.

    `text` is the claim, which may be a part of `entry_text`. `new_text` is what a reword or a restrict made of it.
    `twins` holds its other wordings, as they were taken out. `receipt` is where it came from: its `origin`, and the
    first `quotes` behind it.
    """

    text: str
    entry_text: str
    file: str
    new_text: str = ""
    twins: tuple[str, ...] = ()
    receipt: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, decision: Decision) -> list[Retired]:
        return [cls(**{**claim, "twins": tuple(claim["twins"])}) for claim in decision.detail.get("claims", ())]


@dataclass(frozen=True, slots=True)
class Comeback:
    """`spans` mark the words of `entry` that state the claim again."""

    decision: Decision
    claim: Retired
    entry: Entry
    spans: tuple[Span, ...]
