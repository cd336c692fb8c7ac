"""Checks a candidate's evidence against the thread that it names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from inspector.model import Channel, Conversations, Origin, Quote, Speaker, Turn
from inspector.plugins.curated.records import Record
from inspector.text.language import language
from inspector.text.quotes import quoted_needles
from inspector.text.secrets import Secrets
from inspector.text.tokens import tokens
from inspector.trace.transcripts import Match, Transcript

VERDICTS = {
    Origin.TOOL: "The thread's tool calls and output show this evidence.",
    Origin.USER: "You typed this in the thread.",
    Origin.ASSISTANT: "Only Codex's own words in the thread say this. No tool output shows it.",
    Origin.NOT_FOUND: "The thread was searched, and it does not show this evidence.",
    Origin.UNAVAILABLE: "The evidence could not be checked: the thread is not in this home, or is in another language.",
}
_ENOUGH = 0.45  # the share of the evidence's words that the quoted places must hold together
_MOST_QUOTES = 3


@dataclass(frozen=True, slots=True)
class Proof:
    """The receipt for a candidate's evidence. `origin` says who in the thread bears it out."""

    thread_id: str
    origin: Origin
    quotes: tuple[Quote, ...] = ()

    @property
    def is_confirmed(self) -> bool:
        return self.origin in (Origin.TOOL, Origin.USER)

    @property
    def verdict(self) -> str:
        return VERDICTS[self.origin]


def named_thread(record: Record, thread_ids: Callable[[], list[str]]) -> str | None:
    """The thread that its source names, by a whole id or by the start of just one of `thread_ids`."""
    if record.thread_id or not (starts := tuple(record.thread_starts)):
        return record.thread_id
    fitting = [each for each in thread_ids() if each.startswith(starts)]
    return fitting[0] if len(fitting) == 1 else None


def check_evidence(conversations: Conversations, thread_id: str, record: Record, secrets: Secrets) -> Proof | None:
    """None if the candidate has no evidence to look for."""
    evidence = record.get("evidence")
    if not (wanted := tokens(evidence)):
        return None
    thread, transcript = conversations.thread(thread_id), Transcript(conversations, thread_id)
    if thread is None or not transcript.turns:
        return Proof(thread_id, Origin.UNAVAILABLE)
    places = [place for place in transcript.sentences_about(evidence) if _is_witness(place.turn, record)]
    observed = [place for place in places if place.turn.speaker is not Speaker.ASSISTANT]
    for allowed in (observed, places):
        if chosen := _covering(allowed, wanted, has_quotation=bool(quoted_needles(evidence))):
            origin = Origin(chosen[0].turn.speaker.value) if allowed is observed else Origin.ASSISTANT
            ordered = sorted(chosen, key=lambda place: (place.turn.number, place.span))
            return Proof(thread_id, origin, tuple(_quote(place, thread.cwd, secrets) for place in ordered))
    said = " ".join(turn.text[:300] for turn in transcript.turns if turn.channel is Channel.MESSAGE)
    return Proof(thread_id, Origin.NOT_FOUND if language(said) == language(evidence) else Origin.UNAVAILABLE)


def _is_witness(turn: Turn, record: Record) -> bool:
    """A turn that proposed the candidate holds its very words, and those prove nothing."""
    writes_one = "inbox.md" in turn.text or ("Evidence" in turn.text and "Lesson" in turn.text)
    is_proposal = record.id in turn.text or (turn.speaker is not Speaker.USER and writes_one)
    return turn.speaker is not Speaker.INJECTED and not turn.withdrawn and not is_proposal


def _quote(place: Match, project: str | None, secrets: Secrets) -> Quote:
    return replace(place.quote(project), text=secrets.mask(place.text), span=None)


def _covering(places: list[Match], wanted: frozenset[str], *, has_quotation: bool) -> list[Match]:
    """Evidence often tells of a failure and then a success, so a few places may bear it out together.

    A quotation that is found is enough. If none is, the other words must agree more closely.
    """
    chosen, missing = list[Match](), set(wanted)
    while len(chosen) < _MOST_QUOTES:
        useful = [place for place in places if len(tokens(place.text) & missing) >= min(2, len(wanted))]
        if not useful:
            break
        chosen.append(max(useful, key=lambda place: (place.exact, len(tokens(place.text) & missing))))
        missing -= tokens(chosen[-1].text)
    cover = 1 - len(missing) / len(wanted)
    return chosen if any(place.exact for place in chosen) or cover >= (0.8 if has_quotation else _ENOUGH) else []
