"""Writes the questions about wishes: new turns, beside what Codex is told and the wishes found so far."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby

from inspector.judge.cases import TEXT, TEXTS, record
from inspector.judge.sendable import Sendable, data_line, from_template, gives_orders
from inspector.model.verdict import Question, Recipient, estimate_tokens
from inspector.model.wish import Bearing, Instruction, WishPlan
from inspector.text.clauses import untagged
from inspector.text.cues import cues
from inspector.text.paths import project_name
from inspector.text.tokens import LONGEST_TEXT, has_unspaced
from inspector.wishes.book import THREADS_NEEDED, Book, Kept
from inspector.wishes.candidates import steers
from inspector.wishes.instructions import Instructions
from inspector.wishes.said import Typed, digest

_TURN_LENGTH, _UNSPACED_TURN_LENGTH, _LINE_LENGTH, _HANDBOOK_LENGTH = 360, 100, 700, 220
_SENT_TOKENS, _HANDBOOK_TOKENS, _DROPPED_TOKENS, _KNOWN_TOKENS = 12_000, 9000, 1000, 10_000
_LARGE = 40_000  # tokens of turns, beside which the handbook gets half its room
_FOLDERS = re.compile(r"(?:[\w.:()\\-]{1,60}[/\\]){3,30}", re.ASCII)  # of a long path, the name says enough
_LINK = re.compile(r"\[([^\]\n]{1,80})\]\([^\s]{1,300}\)", re.ASCII)
_LONG_NAME = re.compile(r"([\w./:-]{10})[\w./:-]{5,200}([\w./:-]{8})", re.ASCII)
_SAID = record(turn={"type": "integer"}, quote=TEXT)
_WISH = record(
    text=TEXT,
    kind={"type": "string", "enum": list(THREADS_NEEDED)},
    known=TEXTS,
    dropped=TEXTS,
    said={"type": "array", "items": _SAID},
    one_project={"type": "boolean"},
    **dict.fromkeys(map(str, Bearing), TEXTS),
)
_SCHEMA = record(wishes={"type": "array", "items": _WISH})


def label(text: str) -> str:
    """What a question calls a line or a thread. It follows from the thing itself, so a late answer still fits."""
    return digest(text, size=3)


def edition(lines: Iterable[Instruction]) -> str:
    """Differs whenever one of the lines does."""
    return digest(*sorted({line.text for line in lines}), size=4)


def plan_questions(
    turns: Sequence[Typed], told: Instructions, book: Book, sendable: Sendable, recipient: Recipient | None, room: int
) -> WishPlan:
    """`room` is the most tokens of turns in one question."""
    sendable.learn(turn.text for turn in turns)
    due = [turn for turn in turns if turn.key not in book.asked and sendable.may_quote(turn.thread_id)]
    known = [wish for wish in book.wishes if wish.text and all(map(sendable.may_quote, wish.threads))]
    known.sort(key=lambda wish: (not wish.dismissal, -len(wish.threads), wish.id))
    known_lines = _within(_KNOWN_TOKENS, (_known(wish, sendable) for wish in known))
    dropped = (
        data_line(dropped=label(lapse.text), text=sendable.text(lapse.text, _LINE_LENGTH))
        for lapse in told.lapses
        if any(map(sendable.may_quote, lapse.threads))
    )
    batches = list(_batches(due, sendable, room))
    is_large = any(sum(map(estimate_tokens, batch)) > _LARGE for batch in batches)
    background = [
        data_line(edition=edition(told.lines)),
        *_told(told.lines, sendable, _HANDBOOK_TOKENS // 2 if is_large else _HANDBOOK_TOKENS),
        *_within(_DROPPED_TOKENS, dropped),
        *known_lines,
    ]
    if not batches and need_checking(known[: len(known_lines)], told):
        batches = [[]]
    questions = []
    for batch in batches:
        data = "\n".join([*background, *batch])
        threads = tuple(map(label, batch))
        questions.append(Question(f"wishes-{digest(data, size=4)}", from_template("wishes", data), _SCHEMA, threads))
    return WishPlan(tuple(questions), recipient, sendable.withheld, len(due))


def excerpt(turn: Typed, sendable: Sendable) -> str:
    """A long turn is mostly pasted. What the user wants stands at its ends, or beside a telltale phrase."""
    text = sendable.text(turn.text, len(turn.text) + LONGEST_TEXT, turn.thread_id)
    length = _UNSPACED_TURN_LENGTH if has_unspaced(text) else _TURN_LENGTH
    cue = cues.find("to_be_kept", text) or cues.find("lasting", text)
    if cue is None:
        text = _LONG_NAME.sub(r"\1…\2", _FOLDERS.sub("…", _LINK.sub(r"\1", text)))
        return text if len(text) <= length else f"{text[: length // 3]}…{text[-(length // 2) :]}"
    start, end = max(cue[0] - length, 0), cue[1] + 2 * length
    return "…" * bool(start) + text[start:end] + "…" * (end < len(text))


def need_checking(known: Sequence[Kept], told: Instructions) -> bool:
    """Wishes from different answers may be the same, and a line that no model has seen may bear on one."""
    judged = [wish for wish in known if wish.kind and wish.mentions and not wish.dismissal]
    lines = {label(line.text) for line in told.lines}
    return len({wish.asked_in for wish in judged}) > 1 or any(not lines <= set(wish.seen) for wish in judged)


def _known(wish: Kept, sendable: Sendable) -> str:
    return data_line(known=wish.id, text=sendable.text(wish.text, _LINE_LENGTH, min(wish.threads, default=None)))


def _told(lines: Sequence[Instruction], sendable: Sendable, handbook_tokens: int) -> list[str]:
    """One record for each place, since a record for each line would cost a fifth more.

    The handbook matters only where it goes against a wish, so its lines that rule something out come first.
    """
    room = {True: _SENT_TOKENS, False: handbook_tokens}
    places: dict[tuple[str, str], dict[str, str]] = {}
    for line in sorted(lines, key=lambda line: not (line.is_sent or steers(line.text))):
        if room[line.is_sent] > 0 and not gives_orders(line.text) and sendable.may_quote(line.thread_id):
            where = "handbook" if not line.is_sent else "summary" if line.entry else "instructions"
            only_in = sendable.text(project_name(line.project), 60) if line.project and line.is_sent else ""
            text = sendable.text(untagged(line.text), _LINE_LENGTH if line.is_sent else _HANDBOOK_LENGTH)
            places.setdefault((where, only_in), {})[label(line.text)] = text
            room[line.is_sent] -= estimate_tokens(text)
    return [data_line(where=where, only_in=only_in, lines=held) for (where, only_in), held in places.items()]


def _within(tokens: int, lines: Iterable[str]) -> list[str]:
    kept = []
    for line in lines:
        if (tokens := tokens - estimate_tokens(line)) < 0:
            break
        kept.append(line)
    return kept


def _batches(turns: Sequence[Typed], sendable: Sendable, room: int) -> Iterator[list[str]]:
    batch: list[str] = []
    used, numbers = 0, count(1)
    for thread_id, group in groupby(turns, lambda turn: turn.thread_id):
        own = list(group)
        step = max(room // _UNSPACED_TURN_LENGTH, 1)  # so that one long thread cannot overfill a question
        for start in range(0, len(own), step):
            excerpts = {next(numbers): excerpt(turn, sendable) for turn in own[start : start + step]}
            line = data_line(thread=label(thread_id), turns=excerpts)
            if batch and used + estimate_tokens(line) > room:
                yield batch
                batch, used = [], 0
            batch.append(line)
            used += estimate_tokens(line)
    if batch:
        yield batch
