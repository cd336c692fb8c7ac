"""Turns checked answers into rows of the ledger and back, and erases what they quote of deleted conversations."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from inspector.codex.rollout_files import RolloutFiles
from inspector.context import Context
from inspector.ledger.verdicts import Row, VerdictTable
from inspector.model import Evidence, Speaker
from inspector.model.verdict import Advice, Opinion, Soundness, Verdict

REVIEW, OPINION = "review", "opinion"
_OWN_RUN, _OTHER_RUN = 14, 40  # bytes in a row that make prose a copy of an entry's own evidence, or of another's


def packed(answer: Verdict | Opinion) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(json.dumps(asdict(answer), default=datetime.isoformat))
    return fields


def verdict_of(row: Row) -> Verdict:
    fields = _unpacked(row.answer)
    typed: dict[str, Any] = {
        "action": Advice(fields["action"]),
        "rules": tuple(fields["rules"]),
        "twins": tuple(fields["twins"]),
    }
    return Verdict(**fields | typed)


def opinion_of(row: Row) -> Opinion:
    return replace(Opinion(**_unpacked(row.answer)), verdict=Soundness(row.answer["verdict"]))


def threads_quoted(
    answer: Verdict | Opinion,
    memory: str,
    own: Sequence[Evidence],
    others: Iterable[Evidence],
    exists: Callable[[str], object],
) -> dict[str, list[str]]:
    """The conversations that an answer quotes, each with the fields whose prose repeats it, marked or not."""
    from inspector.judge.answers import locate, quotations

    threads: dict[str | None, list[str]] = {quote.thread_id: [] for quote in answer.quotes}
    pieces = [*((piece, _OWN_RUN) for piece in own), *((piece, _OTHER_RUN) for piece in others)]
    for name in ("reason", "wording", "theme"):
        if prose := getattr(answer, name, None):
            marked = [words for words in quotations(prose) if words.casefold() not in memory.casefold()]
            runs = {length: _runs(prose, length) - _runs(memory, length) for length in (_OWN_RUN, _OTHER_RUN)}
            for piece, length in pieces:
                is_marked = length == _OWN_RUN and any(locate(words, [piece]) for words in marked)
                said = piece.text.casefold().encode()
                if is_marked or any(run in said for run in runs[length]):
                    threads.setdefault(piece.thread_id, []).append(name)
    read = {piece.thread_id for piece, _ in pieces if piece.turn}  # one may have been deleted since
    return {key: sorted(set(names)) for key, names in threads.items() if key and (key in read or exists(key))}


def erase_deleted(context: Context) -> None:
    table = VerdictTable(context.ledger)
    if quoted := table.quoted_threads():
        files = RolloutFiles(context.home.path)
        gone = {thread for thread in quoted if not files.keys(thread)}
        if gone and not files.problems:  # a folder that cannot be listed has not been deleted
            table.erase_threads(gone)


def _runs(text: str, length: int) -> set[bytes]:
    data = text.casefold().encode()
    return {data[start : start + length] for start in range(len(data) - length + 1)}


def _unpacked(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"time": datetime.fromisoformat(fields["time"]), "quotes": tuple(map(_quote, fields["quotes"]))}


def _quote(fields: dict[str, Any]) -> Evidence:
    speaker, time = fields["speaker"], fields["time"]
    return replace(Evidence(**fields), speaker=speaker and Speaker(speaker), time=time and datetime.fromisoformat(time))
