"""What the user typed in every thread, and the AGENTS.md that each thread was sent."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b

from inspector.context import Context
from inspector.model import Channel, Progress, Quote, Span, Speaker, Thread
from inspector.text.quotes import is_assent

_OPENING_TURNS = 16  # AGENTS.md comes before the first prompt
_SHORT = 40
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Typed:
    """One turn. Its `key` stays the same for as long as the thread holds these words."""

    key: str
    thread_id: str
    number: int
    text: str
    time: datetime | None
    folder: str

    def mention(self, span: Span) -> Mention:
        words = self.text[slice(*span)]
        return Mention(self.key, span, Quote(self.thread_id, Speaker.USER, words, self.time, self.number, self.folder))


@dataclass(frozen=True, slots=True)
class Mention:
    """The words with which the turn `key` makes a wish."""

    key: str
    span: Span
    quote: Quote


@dataclass(frozen=True, slots=True)
class Copy:
    """`text` is empty for a thread that was sent no AGENTS.md."""

    thread_id: str
    time: datetime | None
    folder: str
    text: str


def digest(*parts: str, size: int = 6) -> str:
    return blake2b(ascii(parts).encode(), digest_size=size).hexdigest()


def in_order(time: datetime | None) -> datetime:
    return time or _LONG_AGO


def read_threads(context: Context, progress: Progress | None) -> tuple[list[Typed], list[Copy]]:
    """Oldest thread first. What a fork inherited, what was taken back and a bare "yes" are left out."""
    conversations = context.conversations
    conversations.index(progress)
    threads = [thread for thread in conversations.threads() if thread.path and not thread.is_subagent]
    present = {thread.id for thread in threads}
    typed: dict[str, Typed] = {}
    copies = []
    for done, thread in enumerate(sorted(threads, key=lambda thread: (in_order(thread.created), thread.id))):
        if progress and done % 50 == 0:
            progress("Reading what you typed", done, len(threads))
        turns = conversations.typed_in([thread.id])
        for turn in turns:
            is_own = turn.inherited_from not in present and not turn.withdrawn
            if is_own and not (len(turn.text) < _SHORT and is_assent(turn.text)):
                key = digest(thread.id, turn.text)
                typed.setdefault(key, Typed(key, thread.id, turn.number, turn.text, turn.time, thread.cwd or ""))
        if turns and not thread.forked_from:
            copies.append(_copy(context, thread))
    return list(typed.values()), copies


def _copy(context: Context, thread: Thread) -> Copy:
    opening = context.conversations.window(thread.id, 1, _OPENING_TURNS)
    text = next((turn.text for turn in opening if turn.channel is Channel.AGENTS_MD), "")
    return Copy(thread.id, thread.created, thread.cwd or "", sys.intern(text))


def overlap(mine: Sequence[Mention], places: Sequence[tuple[str, Span]]) -> int:
    """How many of the mentions share most of their words with one of the places, each a turn's key and a span."""
    spans: dict[str, list[Span]] = {}
    for key, span in places:
        spans.setdefault(key, []).append(span)
    return sum(any(_meet(each.span, span) for span in spans.get(each.key, ())) for each in mine)


def _meet(first: Span, second: Span) -> bool:
    shared = min(first[1], second[1]) - max(first[0], second[0])
    return 2 * shared > min(first[1] - first[0], second[1] - second[0])
