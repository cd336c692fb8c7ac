"""What the user did about an entry, and what a fix took out of memory."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any, TypedDict

from inspector.model.conversation import Channel, Speaker
from inspector.model.memory import Entry
from inspector.model.receipt import Quote, Receipt, Span


class Action(StrEnum):
    FLAG = "flag"
    UNFLAG = "unflag"
    KEEP = "keep"
    NOTE = "note"
    DEMOTE = "demote"
    REWORD = "reword"
    RESTRICT = "restrict"
    RETIRE = "retire"
    MOVE = "move"
    FORGET = "forget"
    REPLACE = "replace"
    REMEMBER = "remember"
    TRIM = "trim"
    EXCLUDE = "exclude"
    WITHHOLD = "withhold"  # restricted lines go from the summary to the guard
    RESTORE = "restore"  # and back
    EDIT = "edit"  # a change to files outside any store, such as a plugin's or a hook's


MARK_ACTIONS = frozenset({Action.FLAG, Action.UNFLAG, Action.KEEP, Action.NOTE})
FORGETTING = frozenset({Action.FORGET, Action.EXCLUDE})  # those that switch threads off
_DONE = {
    Action.FLAG: "flagged",
    Action.UNFLAG: "unflagged",
    Action.KEEP: "kept",
    Action.DEMOTE: "removed",
    Action.FORGET: "forgot",
    Action.TRIM: "trimmed",
    Action.WITHHOLD: "withheld",
}


class Detail(TypedDict, total=False):
    """What belongs to a decision's action. It is stored and printed as this JSON object."""

    # Marks
    note: str
    flags: list[str]  # the ids of the flags that an unflag lifted
    lead_ins: list[str]  # the lines that a kept entry stood under
    # Fixes
    claims: list[dict[str, Any]]  # read them through `Decision.claims`
    left: list[list[Any]]  # the file, section and text of each twin that was left in place
    note_file: str  # the ad-hoc note that tells Codex of the fix
    baseline: bool  # the store had a git baseline
    repeats: str  # the id of the decision that this one applies again
    new_text: str
    by_text: str  # the newer entry, for a replace
    project: str  # for a restrict, a move or a remember
    target: str  # the file that a move wrote to
    withheld: list[str]  # the texts that were handed to the guard
    trimmed: list[str]  # the lines that a trim took out of the summary
    purged: bool
    # Forgetting a thread
    thread: str
    threads: list[str]  # it and the forks that went with it
    spared: list[str]  # the forks that did not
    codex: str | None  # the binary that was used
    # Leaving a folder (`project`), a provider or all automations out of memory
    provider: str
    automations: bool
    # Sending an entry to curated memory
    curated_root: str


@dataclass(frozen=True, slots=True)
class Decision:
    """It holds the text it was about, because ids do not survive Codex's rewording."""

    id: str
    action: Action
    time: datetime
    text: str
    entry: str | None = None
    store: str | None = None
    file: str | None = None
    detail: Detail = field(default_factory=Detail)
    undone: datetime | None = None

    @property
    def claims(self) -> list[Retired]:
        """What a fix took out of memory."""
        return Retired.of(self)

    @property
    def is_purged(self) -> bool:
        return self.detail.get("purged", False)


def done(decision: Decision) -> str:
    """What the user did, in the past tense."""
    return _DONE.get(decision.action, decision.action.removesuffix("e") + "ed")


@dataclass(frozen=True, slots=True)
class Marks:
    """The flag, keep and notes that apply to one of today's entries."""

    flagged: bool = False
    kept: bool = False
    notes: tuple[str, ...] = ()


_KEPT_QUOTES, _LONGEST_QUOTE = 5, 1000


@dataclass(frozen=True, slots=True)
class Retired:
    """One item of a fix's `detail["claims"]`.

    `text` is the claim, which may be a part of `entry_text`. `new_text` is what a reword or a restrict made of it.
    `twins` holds all else that was taken out with it: its other wordings, and the lines nested under any of them.
    `receipt` is where it came from: its `origin`, and the first `quotes` behind it. `lead_ins` are the entry's.
    """

    text: str
    entry_text: str
    file: str
    new_text: str = ""
    twins: tuple[str, ...] = ()
    receipt: Mapping[str, Any] = field(default_factory=dict, compare=False)
    lead_ins: tuple[str, ...] = ()

    def with_receipt(self, receipt: Receipt) -> Retired:
        """The entry can no longer be traced once it is gone, so its decision keeps the gist."""
        quotes = [
            {
                "thread_id": quote.thread_id,
                "speaker": quote.speaker.value,
                "text": quote.text[:_LONGEST_QUOTE],
                "time": quote.time and quote.time.isoformat(),
                "turn": quote.turn,
                "project": quote.project,
                "channel": quote.channel.value,
            }
            for quote in receipt.quotes[:_KEPT_QUOTES]
        ]
        return replace(self, receipt={"origin": receipt.origin.value, "quotes": quotes})

    @property
    def quotes(self) -> list[Quote]:
        return [
            Quote(
                kept["thread_id"],
                Speaker(kept["speaker"]),
                kept["text"],
                kept["time"] and datetime.fromisoformat(kept["time"]),
                kept["turn"],
                kept["project"],
                channel=Channel(kept["channel"]),
            )
            for kept in self.receipt.get("quotes", ())
        ]

    @classmethod
    def of(cls, decision: Decision) -> list[Retired]:
        return [
            cls(**{**claim, "twins": tuple(claim["twins"]), "lead_ins": tuple(claim.get("lead_ins", ()))})
            for claim in decision.detail.get("claims", ())
        ]


@dataclass(frozen=True, slots=True)
class Comeback:
    """`spans` mark the words of `entry` that state the claim again."""

    decision: Decision
    claim: Retired
    entry: Entry
    spans: tuple[Span, ...]
