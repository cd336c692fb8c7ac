"""Passages as rows, and one passage in detail. A row's `data` is its passage, or its Result in an answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from inspector.gui.kit import (
    Badge,
    Button,
    Card,
    Flow,
    HighlightedText,
    Item,
    Label,
    Row,
    Tone,
    count,
    day,
    dotted,
    hbox,
    one_line,
    who,
)
from inspector.model import Speaker
from inspector.plugins.recall import ageing
from inspector.plugins.recall.page.jobs import Detail, ThreadLedger
from inspector.plugins.recall.passages import LinkKind, Passage, Tier, Topic, Writer, now, parse_moment
from inspector.plugins.recall.search.answer import Answer, Result

_WRITERS = {
    Writer.USER: "Added by you",
    Writer.IMPORT: "Imported",
    Writer.CODEX_MEMORY: "From Codex's memory",
    Writer.MODEL: "Written by Codex",
}
# As the newer passage, and as the older.
_RELATIONS = {
    LinkKind.REPLACES: ("Replaces", "Replaced by"),
    LinkKind.BUILDS_ON: ("Builds on", "Built on by"),
    LinkKind.MERGES: ("Stands for", "Merged into"),
}
_TONES = {**dict.fromkeys(("replaced", "outdated", "archived", "demoted"), Tone.WARNING), "long-term": Tone.GOOD}

Opener = Callable[[str], object]


def passage_row(passage: Passage, group: str = "") -> Row:
    state = "" if passage.state == Tier.WORKING else passage.state
    about = dotted(day(passage.time), "private" if passage.private else "", one_line(str(passage.source or "")))
    return Row(group + passage.id, one_line(passage.line), about, state, data=passage)


def answer_rows(answer: Answer) -> list[Row]:
    def group(key: str, title: str, matches: Sequence[Result]) -> Row:
        rows = tuple(passage_row(each.passage)._replace(badge=f"{each.score:.2f}", data=each) for each in matches)
        return Row(key, title, badge=str(len(rows)), children=rows)

    results = "Results (more did not fit the budget)" if answer.over_budget else "Results"
    groups = [group("results", results, answer.results), group("shadow", "Near misses", answer.shadow)]
    return [each for each in groups if each.children]


def topic_rows(topics: Sequence[Topic]) -> list[Row]:
    return [
        Row(
            f"topic:{topic.timeline[0].id}",
            topic.title,
            " to ".join(dict.fromkeys((day(topic.timeline[0].time), day(topic.timeline[-1].time)))),
            str(len(topic.timeline)),
            children=tuple(map(passage_row, topic.timeline)),
            folded=number > 2,
        )
        for number, topic in enumerate(topics)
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


def detail_items(detail: Detail, match: Result | None, open_passage: Opener, open_thread: Opener) -> Iterator[Item]:
    passage = detail.passage
    if passage.projects:
        yield Label(f"Only in {' and '.join(passage.projects)}", "muted")
    if passage.lead_ins:
        yield Label(" › ".join(map(one_line, passage.lead_ins)), "muted")
    yield HighlightedText(passage.text, scale=1.1)
    badges = [Badge(passage.state.capitalize(), _TONES.get(passage.state, Tone.NEUTRAL))]
    badges += [Badge("Private", Tone.ACCENT)] if passage.private else []
    strength = ageing.strength(passage, now())
    facts = (f"Importance {passage.importance}", f"Strength {strength:.2f}", count(passage.uses, "use"))
    yield Flow(*badges, *map(Badge, facts))
    yield Label(
        dotted(_WRITERS[passage.writer], day(passage.time), one_line(str(passage.source or "")), passage.id), "small"
    )
    if match:
        yield Label(f"Why it scores {match.score:.2f}", "section")
        yield Label(match.explanation, "muted")
    if detail.links:
        yield Label("Lineage", "section")
        yield from _lineage(detail, open_passage)
    if passage.evidence and not detail.evidence:
        yield Label("The conversation in which it was formed has been deleted.", "muted")
    if passage.thread and detail.evidence:
        yield hbox(
            Label("Formed in this dialogue", "section", wrap=False),
            None,
            Button("Open the thread", partial(open_thread, passage.thread), "link"),
        )
        for said in detail.evidence:
            caption = Label(dotted(who(Speaker(said.speaker)), day(parse_moment(said.time))), "section")
            yield Card(
                caption, HighlightedText(said.text), tone=Tone.ACCENT if said.speaker == Speaker.USER else Tone.NEUTRAL
            )


def _lineage(detail: Detail, open_passage: Opener) -> Iterator[Card]:
    """Its own links, and then one card for each relative that is further off."""
    here, others = detail.passage.id, dict[str, str]()
    for link in detail.links:
        if here in (link.new, link.old):
            is_older = link.old == here
            caption = dotted(_RELATIONS[link.relation][is_older], day(link.time), "undone" if link.undone else "")
            others[link.new if is_older else link.old] = caption
    for relative in detail.family.values():
        if relative.id != here:
            others.setdefault(
                relative.id, dotted("Earlier" if relative.added < detail.passage.added else "Later", relative.state)
            )
    for other, caption in others.items():
        head = hbox(Label(caption, "section", wrap=False), None, Button("Show", partial(open_passage, other), "link"))
        yield Card(head, HighlightedText(one_line(detail.family[other].line, 400)))
