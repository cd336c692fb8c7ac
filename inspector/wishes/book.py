"""The wishes that a model has found or the user has dismissed. They are kept in the ledger, beside the verdicts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from inspector.context import Context
from inspector.judge.answers import copies
from inspector.judge.standing import erase_deleted
from inspector.ledger.verdicts import WISH, Row, VerdictTable
from inspector.model import Quote, Span, Speaker
from inspector.model.wish import Bearing
from inspector.text.meaning import LIKELY, Relation, at_odds, compare, matches
from inspector.wishes.said import Mention, in_order, overlap

# In how many threads a wish of each kind must be made before it is listed.
THREADS_NEEDED = {"rule": 1, "correction": 2, "request": 3}
_ASKED = "asked-turns"
_REWORDED = 0.7  # the likeness from which a dismissal covers another wish
_EVERY_STORE = ""


@dataclass(slots=True, eq=False)
class Kept:
    """`wording` is empty once it was erased with a conversation. `kind` is empty until a model has judged it.

    `links` has the lines that a model found to bear on it, `seen` the digests of all that it was shown, and `lapsed`
    those of the dropped rules that state it. `dismissal` is the fingerprint of the words that were dismissed.
    """

    id: str
    wording: str
    kind: str = ""
    project: str = ""
    mentions: list[Mention] = field(default_factory=list)
    links: list[tuple[Bearing, str]] = field(default_factory=list)
    seen: list[str] = field(default_factory=list)
    lapsed: list[str] = field(default_factory=list)
    dismissal: str = ""
    asked_in: str = ""
    row: Row | None = None

    @property
    def text(self) -> str:
        return self.wording or next((" ".join(each.quote.text.split()) for each in self.mentions), "")

    @property
    def threads(self) -> set[str]:
        return {each.quote.thread_id for each in self.mentions if each.quote.thread_id}

    @property
    def places(self) -> list[tuple[str, Span]]:
        return [(each.key, each.span) for each in self.mentions]

    def add(self, mentions: Iterable[Mention]) -> None:
        once = {each.key: each for each in (*mentions, *self.mentions)}
        self.mentions = sorted(once.values(), key=lambda each: (in_order(each.quote.time), each.key))

    def takes_in(self, other: Kept) -> bool:
        """Whether another wish is this one: it rests mostly on the same words, or says the same."""
        if 2 * overlap(other.mentions, self.places) > len(other.mentions) or set(self.lapsed) & set(other.lapsed):
            return True
        if self.dismissal and not self.wording and matches(other.text, [self.dismissal]):
            return True
        found = compare(self.text, other.text)
        is_close = found.is_akin and found.likeness >= _REWORDED and not at_odds(self.text, other.text)
        return (found.relation is Relation.SAME and found.confidence >= LIKELY) or (is_close and bool(self.dismissal))


class Book:
    def __init__(self, context: Context) -> None:
        erase_deleted(context)
        self._ledger, self._table = context.ledger, VerdictTable(context.ledger)
        try:
            self.wishes = [_kept(row) for row in self._table.rows(_EVERY_STORE, WISH)]
        except (KeyError, TypeError, ValueError) as error:
            raise self._ledger.damaged(f"a wish: {error!r}") from error
        self.asked = {key for row in self._table.rows(_EVERY_STORE, _ASKED) for key in row.evidence}

    def save(self, wishes: Iterable[Kept], dropping: Iterable[Kept] = ()) -> None:
        self._table.save(map(_row, wishes), dropping=[each.row for each in dropping if each.row])

    def mark_asked(self, question: str, keys: Iterable[str]) -> None:
        nothing: dict[str, Any] = {"wording": None, "quotes": []}
        self._table.save([Row(_EVERY_STORE, _ASKED, question, "", "", nothing, sorted(keys), {})])


_PLAIN = ("kind", "lapsed", "dismissal", "asked_in")


def _row(wish: Kept) -> Row:
    """All words but the wish's own go under `quotes`, where a purge and the deletion of a conversation find them."""
    quotes: list[dict[str, Any]] = [
        {
            **{name: getattr(each.quote, name) for name in ("thread_id", "text", "turn", "project")},
            "time": each.quote.time and each.quote.time.isoformat(),
            "key": each.key,
            "span": each.span,
        }
        for each in wish.mentions
    ]
    quotes += [{"thread_id": None, "text": text, "bearing": bearing} for bearing, text in wish.links]
    copied = {each.quote.thread_id for each in wish.mentions if copies(wish.wording, each.quote.text)}
    threads = {thread: ["text"] if thread in copied else [] for thread in wish.threads}
    answer = {"wording": None, "quotes": quotes, **{name: getattr(wish, name) for name in _PLAIN}}
    return Row(_EVERY_STORE, WISH, wish.id, wish.project, wish.wording, answer, wish.seen, threads)


def _kept(row: Row) -> Kept:
    quotes = row.answer["quotes"]
    mentions = [_mention(each) for each in quotes if "key" in each]
    links = [(Bearing(each["bearing"]), each["text"]) for each in quotes if "bearing" in each]
    plain = {name: row.answer[name] for name in _PLAIN}
    return Kept(
        row.entry, row.text, project=row.place, mentions=mentions, links=links, seen=row.evidence, row=row, **plain
    )


def _mention(kept: dict[str, Any]) -> Mention:
    time = kept["time"] and datetime.fromisoformat(kept["time"])
    quote = Quote(kept["thread_id"], Speaker.USER, kept["text"], time, kept["turn"], kept["project"])
    return Mention(kept["key"], tuple(kept["span"]), quote)
