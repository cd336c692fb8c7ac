"""Checks a candidate's evidence against the thread that it names."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from inspector.model import Channel, Conversations, Origin, Quote, Span, Speaker, Turn
from inspector.plugins.curated.records import Record
from inspector.text.language import language
from inspector.text.places import sentences_with
from inspector.text.quotes import needles, quotations, squeeze
from inspector.text.secrets import Secrets
from inspector.text.tokens import stem, tokens, word_tokens, words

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


@dataclass(frozen=True, slots=True)
class _Place:
    turn: Turn
    span: Span
    held: frozenset[str]
    exact: bool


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
    thread, turns = conversations.thread(thread_id), conversations.turns(thread_id)
    if thread is None or not turns:
        return Proof(thread_id, Origin.UNAVAILABLE)
    keys = sorted({stem(word)[:6] for word in words(evidence) if word_tokens(word)}, key=lambda k: (-len(k), k))[:16]
    whole = {turn.number: turn for turn in (*turns, *conversations.search_partial(thread_id, keys))}
    quoted = [needle for span in quotations(evidence) for needle in needles(evidence[slice(*span)])[:1]]
    places = [place for turn in _witnesses(whole, record) for place in _places(turn, keys, wanted, quoted)]
    observed = [place for place in places if place.turn.speaker is not Speaker.ASSISTANT]
    for allowed in (observed, places):
        if chosen := _covering(allowed, wanted, has_quotation=bool(quoted)):
            origin = Origin(chosen[0].turn.speaker.value) if allowed is observed else Origin.ASSISTANT
            ordered = sorted(chosen, key=lambda place: (place.turn.number, place.span))
            return Proof(thread_id, origin, tuple(_quote(place, thread.cwd, secrets) for place in ordered))
    said = " ".join(turn.text[:300] for turn in turns if turn.channel is Channel.MESSAGE)
    return Proof(thread_id, Origin.NOT_FOUND if language(said) == language(evidence) else Origin.UNAVAILABLE)


def _witnesses(turns: dict[int, Turn], record: Record) -> Iterator[Turn]:
    """A thread that proposed the candidate holds its very words, and those prove nothing."""
    for turn in turns.values():
        is_proposal = record.id in turn.text or (turn.speaker is not Speaker.USER and _is_proposal(turn.text))
        if turn.speaker is not Speaker.INJECTED and not turn.withdrawn and not is_proposal:
            yield turn


def _is_proposal(text: str) -> bool:
    return "inbox.md" in text or ("Evidence" in text and "Lesson" in text)


def _places(turn: Turn, keys: list[str], wanted: frozenset[str], quoted: list[str]) -> Iterator[_Place]:
    for span in sorted(sentences_with(turn.text, keys)):
        text = turn.text[slice(*span)]
        squeezed = squeeze(text)
        exact = any(needle in squeezed or (len(squeezed) >= 20 and squeezed in needle) for needle in quoted)
        yield _Place(turn, span, wanted & tokens(text), exact)


def _covering(places: list[_Place], wanted: frozenset[str], *, has_quotation: bool) -> list[_Place]:
    """Evidence often tells of a failure and then a success, so a few places may bear it out together.

    A quotation that is found is enough. If none is, the other words must agree more closely.
    """
    chosen, missing = list[_Place](), set(wanted)
    while len(chosen) < _MOST_QUOTES:
        useful = [place for place in places if len(place.held & missing) >= min(2, len(wanted))]
        if not useful:
            break
        chosen.append(max(useful, key=lambda place: (place.exact, len(place.held & missing))))
        missing -= chosen[-1].held
    cover = 1 - len(missing) / len(wanted)
    return chosen if any(place.exact for place in chosen) or cover >= (0.8 if has_quotation else _ENOUGH) else []


def _quote(place: _Place, project: str | None, secrets: Secrets) -> Quote:
    turn = place.turn
    text = secrets.mask(turn.text[slice(*place.span)])
    return Quote(
        turn.thread_id, turn.speaker, text, turn.time, turn.number, project, None, turn.channel, exact=place.exact
    )
