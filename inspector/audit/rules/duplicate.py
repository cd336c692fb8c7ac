"""Said twice in one section."""

from collections.abc import Iterator

from inspector.audit.exhibits import of_entry
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, speaks_for_user
from inspector.model import Confidence, Entry, Finding, Receipt
from inspector.text.meaning import Candidates, restates, same


def originals(facts: Facts) -> dict[str, Entry]:
    """For each entry that repeats another, the first that said it."""
    sections: dict[object, list[Entry]] = {}
    for entry in facts.store.entries:
        if speaks_for_user(entry) and entry.depth <= 1:  # a child bullet takes its meaning from its parent
            sections.setdefault((entry.file, entry.group, entry.section, entry.lead_ins), []).append(entry)
    found = {}
    for entries in sections.values():
        candidates = Candidates((entry.text, entry) for entry in entries)
        for entry in entries[1:]:
            earlier = (other for other in candidates.near(entry.text) if other.line < entry.line)
            if first := next((other for other in earlier if restates(entry.text, other.text)), None):
                found[entry.id] = first
    return found


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    if first := facts.once(originals).get(entry.id):
        yield Finding(
            RULE.name,
            entry.id,
            Confidence.HIGH if same(entry.text, first.text) else Confidence.LOW,
            0,
            f"It repeats line {first.line} of the same section.",
            "Codex reads it twice, which takes up room and changes nothing.",
            (of_entry("The first", first),),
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
)
