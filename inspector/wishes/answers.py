"""Checks a model's answer against the turns that it was shown, and merges it with the wishes found so far."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from inspector.context import Context
from inspector.judge.answers import locate, object_with, printable
from inspector.judge.sendable import Sendable
from inspector.model import Evidence
from inspector.model.verdict import BadAnswer, ReviewResult
from inspector.model.wish import Bearing
from inspector.text.secrets import MASK
from inspector.text.wording import count
from inspector.wishes.book import THREADS_NEEDED, Book, Kept
from inspector.wishes.instructions import Instructions
from inspector.wishes.questions import edition, excerpt, label
from inspector.wishes.said import Mention, Typed, digest

_LONGEST_WISH, _SHORTEST_QUOTE = 600, 4  # characters, and bytes


class Intake:
    """Stores each answer at once, so that a run which stops keeps what it has paid for."""

    def __init__(self, context: Context, turns: Sequence[Typed], told: Instructions) -> None:
        self._context, self._told, self._sendable = context, told, Sendable(context, None)
        self._lines = {label(line.text): line for line in sorted(told.lines, key=lambda line: line.is_sent)}
        self._lapses = {label(lapse.text): lapse for lapse in told.lapses}
        self._threads: dict[str, list[Typed]] = {}
        for turn in turns:
            self._threads.setdefault(label(turn.thread_id), []).append(turn)
        self._found: set[str] = set()
        self._remarks: list[str] = []
        self._false_quotes = 0

    def take(self, name: str, question: str, answer: str) -> None:
        records = _records(question)
        shown, book = self._shown(records), Book(self._context)
        named = {str(each["known"]) for each in records if "known" in each}
        known = [wish for wish in book.wishes if wish.id in named]
        if not shown and not known:
            raise BadAnswer(f"The answer to {name} is out of date, or about another home. Export again.")
        self._false_quotes = 0
        try:
            listed = object_with("wishes", answer)["wishes"]
            if not isinstance(listed, list):
                raise BadAnswer('"wishes" is not a list')
            read = list(filter(None, (self._read(fields, shown, named) for fields in listed)))
            if listed and not read:
                raise BadAnswer("none of its wishes is well formed and borne out by a quote")
        except BadAnswer as error:
            raise BadAnswer(f"The answer to {name} was discarded: {error}.") from error
        earlier, merged = list(book.wishes), []
        for wish, same_ids in read:
            merged += self._merge(book, wish, same_ids, earlier)
        # Lines that did not fit count as seen too, or the same question would be due for ever.
        seen = sorted(self._lines if self._is_current(records) else _shown_lines(records))
        answered = named.union(wish.id for wish, _ in read)
        for wish in book.wishes:
            if wish.id in answered:
                wish.asked_in, wish.seen = name, seen
        dropped = [str(each["dropped"]) for each in records if "dropped" in each]
        with self._context.ledger.transaction():
            book.save(book.wishes, dropping=merged)
            book.mark_asked(name, [*dropped, *(turn.key for turns in shown.values() for turn in turns)])
        if (lost := len(listed) - len(read)) or self._false_quotes:
            quotes = count(self._false_quotes, "quote")
            left_out = f"{quotes} that you did not type, and {count(lost, 'wish', 'wishes')} without support"
            self._remarks.append(f"The answer to {name}: left out {left_out}.")

    def result(self, failures: Sequence[str]) -> ReviewResult:
        return ReviewResult(len(self._found), tuple(self._remarks), tuple(failures))

    def _shown(self, records: Sequence[dict[str, Any]]) -> dict[str, list[Typed]]:
        """By number, the turns that still read as the question has them. Two may differ only where they were cut."""
        shown: dict[str, list[Typed]] = {}
        for each in records:
            if isinstance(excerpts := each.get("turns"), dict):
                today: dict[str, list[Typed]] = {}
                for turn in self._threads.get(str(each.get("thread")), ()):
                    today.setdefault(excerpt(turn, self._sendable), []).append(turn)
                shown |= {number: today[text] for number, text in excerpts.items() if str(text) in today}
        return shown

    def _is_current(self, records: Sequence[dict[str, Any]]) -> bool:
        return any(each.get("edition") == edition(self._lines.values()) for each in records)

    def _read(self, fields: Any, shown: dict[str, list[Typed]], named: set[str]) -> tuple[Kept, set[str]] | None:
        """The wish, and the ids of the known ones that it is said to be."""
        if not isinstance(fields, dict) or not isinstance(fields.get("text"), str):
            return None
        text, kind = printable(fields["text"]).removeprefix("- "), str(fields.get("kind"))
        if not 0 < len(text) <= _LONGEST_WISH or MASK in text or kind not in THREADS_NEEDED:
            return None
        located = [_mention(said, shown) for said in _list(fields, "said")]
        self._false_quotes += located.count(None)
        wish = Kept(digest(text, size=4), text, kind)
        wish.add(filter(None, located))
        wish.lapsed = [each for each in map(str, _list(fields, "dropped")) if each in self._lapses]
        for bearing in Bearing:
            lines = filter(None, (self._lines.get(str(each)) for each in _list(fields, bearing)))
            wish.links += [(bearing, line.text) for line in lines if line.is_sent or bearing is Bearing.AGAINST]
        if fields.get("one_project") is True:
            folders = [each.quote.project or "" for each in wish.mentions]
            wish.project = next(iter(folders or [self._lapses[each].project for each in wish.lapsed]), "")
        same_ids = named.intersection(map(str, _list(fields, "known")))
        return (wish, same_ids) if wish.mentions or wish.lapsed or same_ids else None

    def _merge(self, book: Book, wish: Kept, same_ids: set[str], earlier: Sequence[Kept]) -> list[Kept]:
        """The oldest of the same wishes keeps its id and its words. Returns the others."""
        named = [each for each in book.wishes if each.id in (wish.id, *same_ids)]
        alike = [each for each in earlier if (each.dismissal or not named) and each.takes_in(wish)]
        same = [each for each in book.wishes if each in named or each in alike]
        if not same:
            book.wishes.append(wish)
        kept, *others = same or [wish]
        for other in (*others, wish):
            kept.add(other.mentions)
            kept.lapsed = sorted({*kept.lapsed, *other.lapsed})
            kept.dismissal = kept.dismissal or other.dismissal
        kept.wording = (kept.kind and kept.wording) or wish.wording
        kept.kind = min(filter(None, (each.kind for each in (*same, wish))), key=THREADS_NEEDED.__getitem__)
        kept.links = wish.links
        if kept.project and kept.mentions:
            kept.project = self._told.one_project(each.quote.project or "" for each in kept.mentions)
        book.wishes = [each for each in book.wishes if each not in others]
        wish.id = kept.id
        self._found = self._found.difference(each.id for each in others) | {kept.id}
        return others


def _records(question: str) -> list[dict[str, Any]]:
    records = []
    for line in question.split("\n"):
        if line.startswith('{"'):
            with suppress(ValueError, RecursionError):
                records.append(json.loads(line))
    return records


def _shown_lines(records: Sequence[dict[str, Any]]) -> set[str]:
    return {name for each in records if isinstance(each.get("lines"), dict) for name in each["lines"]}


def _list(fields: dict[str, Any], name: str) -> list[Any]:
    return value if isinstance(value := fields.get(name), list) else []


def _mention(said: Any, shown: dict[str, list[Typed]]) -> Mention | None:
    if not isinstance(said, dict) or not isinstance(quote := said.get("quote"), str):
        return None
    for turn in shown.get(str(said.get("turn")), ()):
        found = locate(quote, [Evidence("", turn.text)])
        if found and len(found.text.encode()) >= _SHORTEST_QUOTE:
            start = turn.text.index(found.text)
            return turn.mention((start, start + len(found.text)))
    return None
