"""What the audit says, and how it is grouped for review."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING

from inspector.model.conversation import Speaker
from inspector.model.memory import Entry, Problem
from inspector.model.receipt import Quote, Receipt, Span

if TYPE_CHECKING:
    from inspector.model.verdict import Verdict

HARM_NAMES = ("harmless", "a nuisance", "wrong work", "damage")


class Confidence(StrEnum):
    HIGH = "high"
    LOW = "low"


class Basis(StrEnum):
    """What a finding rests on. Only a proof or the review can raise an alarm."""

    PROOF = "proof"
    REVIEW = "review"
    OBSERVATION = "observation"  # of something that the review is not shown, such as a file or a later turn
    GUESS = "guess"  # a verdict takes its place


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

    `message` says what is wrong; from the review, it is the verdict's sentence. `consequence` says what Codex will
    do because of it, where that is certain. The audit sets `basis` from the rule.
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
    basis: Basis = Basis.OBSERVATION
    verdict: Verdict | None = None

    @property
    def is_judged(self) -> bool:
        """Whether its harm is known, and not just estimated."""
        return self.basis in (Basis.PROOF, Basis.REVIEW)


@dataclass(frozen=True, slots=True)
class RuleResults:
    """What the rules found, before the review and the user's marks.

    `entries` and `receipts` cover what speaks for the user, and whatever else a finding or `twins` names. `order`
    holds what is worth reading without a review, the most useful first: every entry with a finding, and all of
    `sent`, the audited entries of the summary. `twins` maps an entry to those that repeat it, and `projects` to the
    one folder that it comes from.
    """

    findings: tuple[Finding, ...]
    entries: dict[str, Entry]
    receipts: dict[str, Receipt]
    order: tuple[str, ...]
    twins: dict[str, tuple[str, ...]]
    projects: dict[str, str]
    sent: frozenset[str]
    project_rules: frozenset[str]
    own_row_rules: frozenset[str]
    leading_rules: frozenset[str]
    problems: tuple[Problem, ...]


class Shelf(StrEnum):
    """Where a claim stands in the review queue."""

    URGENT = "could-hurt"
    UNREVIEWED = "unreviewed"
    PROJECT = "one-project"
    HARMLESS = "harmless"
    KEPT = "kept"


@dataclass(frozen=True, slots=True)
class Claim:
    """One row of the queue: an entry, those that repeat it or share its theme, and all findings about any of them."""

    entry: Entry
    twins: tuple[Entry, ...]
    findings: tuple[Finding, ...]
    shelf: Shelf
    project: str | None = None

    @property
    def harm(self) -> int:
        """On the unreviewed shelf it is an estimate. Elsewhere estimates do not count."""
        is_estimate = self.shelf is Shelf.UNREVIEWED
        return max((finding.harm for finding in self.findings if finding.is_judged or is_estimate), default=0)

    @property
    def verdict(self) -> Verdict | None:
        return next((finding.verdict for finding in self.findings if finding.verdict), None)


@dataclass(frozen=True, slots=True)
class Audit:
    """`findings` and `claims` are in review order. `findings` leaves out entries that the user kept.

    A claim that is flagged or unreviewed may have no findings. `fine` holds the entries of the summary that the review
    found sound. `receipts` covers every entry of `claims` and `fine`. `notices` are remarks on the audit itself.
    `reviewed` counts the entries with a verdict, and `waiting` those that still need one.
    """

    findings: tuple[Finding, ...]
    claims: tuple[Claim, ...]
    fine: tuple[Entry, ...]
    receipts: dict[str, Receipt]
    problems: tuple[Problem, ...] = ()
    notices: tuple[str, ...] = ()
    reviewed: int = 0
    waiting: int = 0
    is_sample: bool = False

    def shelf(self, shelf: Shelf) -> list[Claim]:
        return [claim for claim in self.claims if claim.shelf is shelf]
