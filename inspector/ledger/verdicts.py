"""What models have answered about entries and wishes. It cost quota, so it is kept in the ledger."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

from inspector.ledger.ledger import Ledger

WISH = "wish"  # the kind of a row whose text is made from its conversations, and goes with the last of them
ERASED_REASON = "The reason quoted a conversation that you have deleted, and was erased with it."


@dataclass(frozen=True, slots=True)
class Row:
    """One answer about the `text` that stood in `place`. `answer` has a `reason`, a `wording` and `quotes`.

    `evidence` holds digests of what was known. `threads` maps each conversation that is quoted to the fields of the
    answer that repeat its words, and to "text" if the text does.
    """

    store: str
    kind: str
    entry: str
    place: str
    text: str
    answer: dict[str, Any]
    evidence: list[str]
    threads: dict[str, list[str]]
    id: int = 0


class VerdictTable:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def stamp(self) -> str:
        """Differs after any change, since a changed row gets a new id. Empty while there are no rows."""
        rows = self._ledger.rows("SELECT count(*), max(id) FROM verdicts")
        return str(rows[0]) if rows and rows[0][0] else ""

    def rows(self, store: str, kind: str) -> list[Row]:
        """Oldest first."""
        return self._select("store = ? AND kind = ?", store, kind)

    def save(self, rows: Iterable[Row], *, dropping: Iterable[Row] = ()) -> None:
        with self._ledger.tables() as db:
            table = db.table("verdicts")
            for row in dropping:
                table.delete_where("id = ?", [row.id])
            table.insert_all(map(_record, rows), replace=True)

    def quoted_threads(self) -> set[str]:
        return {thread for row in self._select("threads != '{}'") for thread in row.threads}

    def erase_threads(self, gone: Collection[str]) -> None:
        """Erase what was quoted from these conversations. Every verdict stays."""
        with self._ledger.transaction():
            self.save(_without(row, gone) for row in self._select("1") if any(each in gone for each in row.threads))

    def scrub(self, scrub: Callable[[str], str]) -> None:
        """For `purge`: drop the answers about an entry that `scrub` changes, and scrub the words of the others."""
        with self._ledger.transaction():
            for row in self._select("1"):
                if scrub(row.text) != row.text:
                    self.save((), dropping=[row])
                elif (answer := _scrubbed(row.answer, scrub)) != row.answer:
                    self.save([replace(row, answer=answer)])

    def _select(self, condition: str, *values: str) -> list[Row]:
        found = self._ledger.rows(f"SELECT * FROM verdicts WHERE {condition} ORDER BY id", values)
        try:
            return [
                Row(store, kind, entry, place, text, json.loads(answer), json.loads(known), json.loads(threads), id)
                for id, store, kind, entry, place, text, answer, known, threads in found
            ]
        except (TypeError, ValueError) as error:
            raise self._ledger.damaged(f"a verdict: {error}") from error


def _record(row: Row) -> dict[str, str]:
    """Without its id, so that it gets a new one."""
    plain = {name: getattr(row, name) for name in ("store", "kind", "entry", "place", "text")}
    return plain | {name: json.dumps(getattr(row, name)) for name in ("answer", "evidence", "threads")}


def _without(row: Row, gone: Collection[str]) -> Row:
    blanks = {"reason": ERASED_REASON, "wording": None, "theme": ""}
    answer = dict(row.answer)
    names = {name for thread in gone for name in row.threads.get(thread, ())}
    answer.update({name: blanks[name] for name in names - {"text"}})
    answer["quotes"] = [quote for quote in answer["quotes"] if quote["thread_id"] not in gone]
    threads = {key: fields for key, fields in row.threads.items() if key not in gone}
    loses_text = "text" in names or (row.kind == WISH and not threads)
    return replace(row, text="" if loses_text else row.text, answer=answer, threads=threads)


def _scrubbed(answer: dict[str, Any], scrub: Callable[[str], str]) -> dict[str, Any]:
    """A wording or a quote with a gap in it is of no use, so it goes whole."""
    wording = answer["wording"]
    return {
        **answer,
        **{name: scrub(answer[name]) for name in ("reason", "theme") if name in answer},
        "wording": wording if wording and scrub(wording) == wording else None,
        "quotes": [quote for quote in answer["quotes"] if scrub(quote["text"]) == quote["text"]],
    }
