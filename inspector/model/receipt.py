"""The chain from an entry down to the turns that support it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from inspector.model.conversation import Channel, Speaker

Span = tuple[int, int]


class Origin(StrEnum):
    """Who first said what an entry claims."""

    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"
    INJECTED = "injected"
    NOTE = "note"
    EXTENSION = "extension"  # a resource, such as screen history or another agent's memory, which `chain` names
    NOT_FOUND = "not-found"  # its conversations were searched and hold no support
    UNAVAILABLE = "unavailable"  # they are gone, there was nothing to search for, or the speaker is unknown


@dataclass(frozen=True, slots=True)
class Source:
    """A thread that an entry came from."""

    thread_id: str | None
    rollout_summary: str | None
    project: str | None
    score: float
    time: datetime | None = None
    has_conversation: bool = False


@dataclass(frozen=True, slots=True)
class Quote:
    """Words behind an entry. `text` is verbatim from the turn or report, and `span` marks the part that matched."""

    thread_id: str | None
    speaker: Speaker
    text: str
    time: datetime | None = None
    turn: int | None = None
    project: str | None = None
    span: Span | None = None
    channel: Channel = Channel.MESSAGE
    withdrawn: bool = False
    pasted: bool = False  # inside a block that the user quoted from someone else
    exact: bool = True  # false when the turn was located by its words or its place, not by a quotation


@dataclass(frozen=True, slots=True)
class Clause:
    """One claim within an entry. `span` indexes `Entry.text`, and `quotes` indexes `Receipt.quotes`."""

    span: Span
    text: str
    origin: Origin
    quotes: tuple[int, ...] = ()

    @property
    def unsupported(self) -> bool:
        return self.origin not in (Origin.USER, Origin.NOTE, Origin.EXTENSION, Origin.UNAVAILABLE)


@dataclass(frozen=True, slots=True)
class Report:
    """A line of a lower layer in which Codex tells what happened, less the conclusion it drew."""

    entry: str
    text: str
    thread_id: str | None
    cover: float  # the share of the traced entry, or of the clause, that the whole line holds
    is_signal: bool
    clause: int | None = None  # set when it tells of that clause only


@dataclass(frozen=True, slots=True)
class Receipt:
    """`chain` holds the ids of the entries below this one that carry the same claim, highest layer first."""

    entry: str
    origin: Origin
    sources: tuple[Source, ...] = ()
    quotes: tuple[Quote, ...] = ()
    clauses: tuple[Clause, ...] = ()
    chain: tuple[str, ...] = ()
    reports: tuple[Report, ...] = ()
    threads: int = 0  # independent ones: forks and sub-agents do not count again
    projects: tuple[str, ...] = ()
    first_seen: datetime | None = None
    last_seen: datetime | None = None
    weak: bool = False  # the link to the sources is a guess
    missing_quotes: tuple[str, ...] = ()  # quotations, in the turns' own language, that no turn holds
