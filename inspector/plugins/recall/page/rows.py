"""Passages as rows. A row's `data` is its passage, or its Match in an answer."""

from __future__ import annotations

from collections.abc import Sequence

from inspector.gui.kit import Row, count, day, dotted, one_line
from inspector.plugins.recall.page.jobs import ThreadLedger
from inspector.plugins.recall.passages import Passage, Tier
from inspector.plugins.recall.search.answer import Answer, Match


def passage_row(passage: Passage, group: str = "") -> Row:
    state = "" if passage.state == Tier.WORKING else passage.state
    about = dotted(day(passage.time), "private" if passage.private else "", one_line(str(passage.source or "")))
    return Row(group + passage.id, one_line(passage.line), about, state, data=passage)


def answer_rows(answer: Answer) -> list[Row]:
    def group(key: str, title: str, matches: Sequence[Match]) -> Row:
        rows = tuple(passage_row(each.passage)._replace(badge=f"{each.score:.2f}", data=each) for each in matches)
        return Row(key, title, badge=str(len(rows)), children=rows)

    results = "Results (more did not fit the budget)" if answer.over_budget else "Results"
    groups = [group("results", results, answer.results), group("shadow", "Near misses", answer.shadow)]
    return [each for each in groups if each.children]


def topic_rows(topics: Sequence[tuple[str, list[Passage]]]) -> list[Row]:
    return [
        Row(
            f"topic:{timeline[0].id}",
            title,
            " to ".join(dict.fromkeys((day(timeline[0].time), day(timeline[-1].time)))),
            str(len(timeline)),
            children=tuple(map(passage_row, timeline)),
            folded=number > 2,
        )
        for number, (title, timeline) in enumerate(topics)
    ]


def ledger_rows(ledgers: Sequence[ThreadLedger]) -> list[Row]:
    return [
        Row(
            f"scope:{ledger.scope}",
            one_line(ledger.title or ledger.scope),
            count(len(ledger.rows), "passage"),
            children=tuple(
                passage_row(passage, f"{ledger.scope}:")._replace(subtitle=dotted(delivery.moment, delivery.marks))
                for delivery, passage in ledger.rows
            ),
            folded=number > 2,
        )
        for number, ledger in enumerate(ledgers)
    ]
