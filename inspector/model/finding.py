"""What the audit says, and how it is grouped for review."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from inspector.model.conversation import Speaker
from inspector.model.memory import Entry, Problem
from inspector.model.receipt import Quote, Receipt, Span

HARM_NAMES = ("harmless", "a nuisance", "wrong work", "damage")
ON_TOP = "came-back"  # the rule whose findings lead the queue


class Confidence(StrEnum):
    HIGH = "high"
    LOW = "low"


@dataclass(frozen=True, slots=True)
class Evidence:
    """One reason for a finding: `label` in our words, and `text` verbatim from a turn, an entry or a file."""

    label: str
    text: str = ""
    speaker: Speaker | None = None
    thread_id: str | None = None
    turn: int | None = None
    time: datetime | None = None
    entry: str | None = None

    @classmethod
    def of(cls, label: str, quote: Quote) -> Evidence:
        return cls(label, quote.text, quote.speaker, quote.thread_id, quote.turn, quote.time)


@dataclass(frozen=True, slots=True)
class Finding:
    """One rule's claim about one entry.

    `message` says what is wrong and `consequence` what Codex will do because of it. Neither quotes a turn.
    `harm` indexes HARM_NAMES. `weight` only orders findings of equal harm and confidence.
    """

    rule: str
    entry: str
    confidence: Confidence
    harm: int
    message: str
    consequence: str = ""
    evidence: tuple[Evidence, ...] = ()
    spans: tuple[Span, ...] = ()  # the words of the entry to highlight
    project: str | None = None  # the folder that the entry belongs to, if that is the finding
    condition: str | None = None  # the user's own limiting words, if the entry dropped them
    weight: float = 0.0


@dataclass(frozen=True, slots=True)
class Verdicts:
    """What the rules found, in review order, before the user's marks.

    `entries` and `receipts` cover what speaks for the user, and whatever else a finding or `twins` names. `sent`
    holds the audited entries of the summary. `twins` maps an entry with findings to those that repeat it.
    """

    findings: tuple[Finding, ...]
    entries: dict[str, Entry]
    receipts: dict[str, Receipt]
    twins: dict[str, tuple[str, ...]]
    sent: frozenset[str]
    problems: tuple[Problem, ...]
    notices: tuple[str, ...]


class Shelf(StrEnum):
    """Where a claim stands in the review queue. Only URGENT starts unfolded."""

    URGENT = "could-hurt"
    PROJECT = "one-project"
    HARMLESS = "harmless"
    KEPT = "kept"


@dataclass(frozen=True, slots=True)
class Claim:
    """One row of the queue: an entry, the entries that repeat it, and all findings about any of them."""

    entry: Entry
    twins: tuple[Entry, ...]
    findings: tuple[Finding, ...]
    shelf: Shelf
    project: str | None = None

    @property
    def harm(self) -> int:
        return max((finding.harm for finding in self.findings), default=0)


@dataclass(frozen=True, slots=True)
class Audit:
    """`findings` and `claims` are in review order. `findings` leaves out entries that the user kept.

    A claim that the user flagged may have no findings. `fine` holds the audited entries of the summary that no
    rule objects to. `receipts` covers every entry of `claims` and `fine`. `notices` are remarks on the audit itself.
    An interim audit, which only the window asks for, judges the store as it was before its last change.
    """

    findings: tuple[Finding, ...]
    claims: tuple[Claim, ...]
    fine: tuple[Entry, ...]
    receipts: dict[str, Receipt]
    problems: tuple[Problem, ...] = ()
    notices: tuple[str, ...] = ()
    is_interim: bool = False

    def shelf(self, shelf: Shelf) -> list[Claim]:
        return [claim for claim in self.claims if claim.shelf is shelf]
