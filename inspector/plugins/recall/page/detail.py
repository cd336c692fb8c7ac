"""One passage: its text, its score, its lineage and the dialogue that formed it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from inspector.gui.kit import (
    Badge,
    Button,
    Card,
    Flow,
    HighlightedText,
    Item,
    Label,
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
from inspector.plugins.recall.page.jobs import Detail
from inspector.plugins.recall.passages import Relation, Writer, now, parse_moment
from inspector.plugins.recall.search.answer import Match

_WRITERS = {
    Writer.USER: "Added by you",
    Writer.IMPORT: "Imported",
    Writer.CODEX_MEMORY: "From Codex's memory",
    Writer.MODEL: "Written by Codex",
}
# As the newer passage, and as the older.
_RELATIONS = {
    Relation.REPLACES: ("Replaces", "Replaced by"),
    Relation.BUILDS_ON: ("Builds on", "Built on by"),
    Relation.MERGES: ("Stands for", "Merged into"),
}
_TONES = {**dict.fromkeys(("replaced", "outdated", "archived", "demoted"), Tone.WARNING), "long-term": Tone.GOOD}

Opener = Callable[[str], object]


def detail_items(detail: Detail, match: Match | None, open_passage: Opener, open_thread: Opener) -> Iterator[Item]:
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
