"""Said twice in one section."""

from collections.abc import Iterator, Sequence
from functools import partial

from inspector.audit.exhibits import of_entry
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, speaks_for_user
from inspector.model import Confidence, Entry, Finding, Receipt
from inspector.text.meaning import Candidates, restates, same, terms

_FEW_WORDS = 4


def _originals(facts: Facts) -> dict[str, Entry]:
    """For each entry that repeats another, the first that said it."""
    sections: dict[object, list[Entry]] = {}
    for entry in filter(speaks_for_user, facts.store.entries):
        if entry.depth <= 1:  # a child bullet takes its meaning from its parent
            sections.setdefault((entry.file, entry.group, entry.section, entry.lead_ins), []).append(entry)
    found = {}
    for entries in sections.values():
        texts = tuple(entry.text for entry in entries)
        for later, first in facts.remember(("repeats", texts), partial(_repeats, texts)).items():
            found[entries[later].id] = entries[first]
    return found


def _repeats(texts: Sequence[str]) -> dict[int, int]:
    """The position of each text that restates an earlier one, and the position of that one."""
    candidates, found = Candidates((text, at) for at, text in enumerate(texts)), {}
    for later, text in enumerate(texts[1:], 1):
        earlier = (at for at in candidates.near(text) if at < later and _restates(text, texts[at]))
        if (first := next(earlier, None)) is not None:
            found[later] = first
    return found


def _restates(text: str, other: str) -> bool:
    """Comparing in full is slow, and in vain where most of the words differ."""
    mine, theirs = terms(text), terms(other)
    return len(mine ^ theirs) <= max(len(mine & theirs), _FEW_WORDS) and restates(text, other)


def _original(entry: Entry, facts: Facts) -> Entry | None:
    return facts.once(_originals).get(entry.id)


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    if first := _original(entry, facts):
        yield Finding(
            RULE.name,
            entry.id,
            confidence=Confidence.HIGH if same(entry.text, first.text) else Confidence.LOW,
            harm=0,
            message=f"It repeats line {first.line} of the same section.",
            consequence="Codex reads it twice, which takes up room and changes nothing.",
            evidence=(of_entry("The first", first),),
        )


RULE = Rule(
    name="duplicate",
    title="Said twice",
    finds="An entry that repeats an earlier one of its section in the same or like words. The same claim in another "
    "section or layer is a twin, which is how Codex builds its memory.",
    why="The summary has 10,000 bytes, and a correction to one copy leaves the other standing.",
    example='"Keep every pull request to one concern", and further down "Keep each pull request to one concern."',
    fix="Leave it, unless the summary is short of room. Codex often merges the two by itself.",
    check=check,
    depends_on=_original,
)
