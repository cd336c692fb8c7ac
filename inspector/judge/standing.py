"""The answers stored in the ledger: which hold for today's entries, and which of them make one row."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

from inspector.codex.rollout_files import RolloutFiles
from inspector.context import Context
from inspector.ledger.verdicts import Row, VerdictTable
from inspector.model import Evidence, Speaker, Store
from inspector.model.verdict import Advice, Opinion, Review, Soundness, Verdict
from inspector.storage.cache import load_cached, save_cached

SAMPLE_JUDGE = "a sample review"
_MOST_REWORDED = 300  # of the latest verdicts in one place whose entry has gone, how many a new entry is compared with
REVIEW, OPINION = "review", "opinion"


@dataclass(frozen=True, slots=True)
class StoredReview:
    """`rows` holds each entry's verdict by today's id. `waiting` are the covered entries without one."""

    rows: dict[str, Row]
    waiting: tuple[str, ...]

    def review(self) -> Review:
        verdicts = _with_twins(self.rows)
        ranked = sorted(verdicts, key=lambda entry: _urgency(verdicts[entry], self.rows[entry]))
        is_sample = any(verdict.judge == SAMPLE_JUDGE for verdict in verdicts.values())
        return Review({entry: verdicts[entry] for entry in ranked}, self.waiting, is_sample)


def stored_review(context: Context) -> StoredReview:
    """The matching is cached, so that an audit of an unchanged home neither parses the store nor compares texts."""
    table, layout = VerdictTable(context.ledger), context.home.layout
    path, threads = context.cache / f"review-{layout}.bin", context.conversations.stamp(())
    if cached := load_cached(path, (table.stamp(), context.stamps, threads)):
        rows = {row.entry: row for row in table.rows(layout, REVIEW)}
        matched, waiting = cached
        return StoredReview({entry: rows[judged] for entry, judged in matched.items() if judged in rows}, waiting)
    erase_deleted(context)
    stamp = table.stamp(), context.stamps, threads
    found = _match(context.store, table.rows(layout, REVIEW))
    save_cached(path, ({entry: row.entry for entry, row in found.rows.items()}, found.waiting), stamp)
    return found


def _match(store: Store, rows: Sequence[Row]) -> StoredReview:
    """A verdict holds for the same meaning in the same place. It is always compared with the text that was judged."""
    from inspector.judge.sendable import covered, place, wording

    entries = {entry.id: (place(entry), wording(entry)) for entry in covered(store)}
    own = {row.entry: row for row in rows if entries.get(row.entry) == (row.place, row.text)}
    left: dict[str, list[Row]] = {}
    for row in reversed(rows):
        if row.entry not in own:
            left.setdefault(row.place, []).append(row)
    matched = {}
    for entry, (where, text) in entries.items():
        earlier = left.get(where, [])[:_MOST_REWORDED]
        if found := own.get(entry) or next((row for row in earlier if _means_the_same(row.text, text)), None):
            matched[entry] = found
    return StoredReview(matched, tuple(entry for entry in entries if entry not in matched))


def _means_the_same(judged: str, text: str) -> bool:
    """The comparator is slow to import, and a store that has not changed needs none."""
    from inspector.text.meaning import restates

    return restates(judged, text)


def _urgency(verdict: Verdict, row: Row) -> tuple[object, ...]:
    """Among equals, what is sent to every task leads, and then the reviewer's own order."""
    return -verdict.harm, verdict.action is Advice.KEEP, not verdict.rules, row.place != "summary", row.id


def _with_twins(rows: Mapping[str, Row]) -> dict[str, Verdict]:
    """Twins are those that name each other or share a theme. A harmless entry never joins a harmful one."""
    verdicts = {entry: verdict_of(row) for entry, row in rows.items()}
    today = {row.entry: entry for entry, row in rows.items()}
    groups = {entry: [entry] for entry, verdict in verdicts.items() if verdict.rules or verdict.harm}
    themes: dict[tuple[str, bool], str] = {}
    for entry in groups:
        verdict = verdicts[entry]
        others = [today.get(twin, twin) for twin in verdict.twins]
        if verdict.theme and verdict.action is not Advice.KEEP:
            others.append(themes.setdefault((verdict.theme.casefold(), bool(verdict.harm)), entry))
        for other in others:
            if (
                other in groups
                and groups[other] is not groups[entry]
                and bool(verdicts[other].harm) == bool(verdict.harm)
            ):
                joined = groups[other] + groups[entry]
                groups.update(dict.fromkeys(joined, joined))
    return {
        entry: replace(verdict, entry=entry, twins=tuple(twin for twin in groups.get(entry, ()) if twin != entry))
        for entry, verdict in verdicts.items()
    }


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


def erase_deleted(context: Context) -> None:
    table = VerdictTable(context.ledger)
    if quoted := table.quoted_threads():
        files = RolloutFiles(context.home.path)
        gone = {thread for thread in quoted if not files.keys(thread)}
        if gone and not files.problems:  # a folder that cannot be listed has not been deleted
            table.erase_threads(gone)


def _unpacked(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"time": datetime.fromisoformat(fields["time"]), "quotes": tuple(map(_quote, fields["quotes"]))}


def _quote(fields: dict[str, Any]) -> Evidence:
    speaker, time = fields["speaker"], fields["time"]
    return replace(Evidence(**fields), speaker=speaker and Speaker(speaker), time=time and datetime.fromisoformat(time))
