"""Said twice in one section."""

from collections.abc import Iterator

from inspector.audit.exhibits import of_entry
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, speaks_for_user
from inspector.model import Confidence, Entry, Finding, Receipt
from inspector.text.claims import same_meaning
from inspector.text.clauses import untagged
from inspector.text.orders import Neighbours, orders
from inspector.text.quotes import squeeze
from inspector.text.tokens import tokens, word_tokens, words

_ALIKE = 0.8  # the share of all their tokens that two entries must have in common


def originals(facts: Facts) -> dict[str, Entry]:
    """For each entry that repeats another, the first that said it."""
    sections: dict[object, list[Entry]] = {}
    for entry in facts.store.entries:
        if speaks_for_user(entry) and entry.depth <= 1:  # a child bullet takes its meaning from its parent
            sections.setdefault((entry.file, entry.group, entry.section), []).append(entry)
    found = {}
    for entries in sections.values():
        neighbours = Neighbours((tokens(entry.text), entry) for entry in entries)
        for entry in entries[1:]:
            earlier = (other for other in neighbours.of(tokens(entry.text)) if other.line < entry.line)
            if first := next((other for other in earlier if _is_repeat(entry.text, other.text)), None):
                found[entry.id] = first
    return found


def _is_repeat(text: str, other: str) -> bool:
    mine, theirs = tokens(text), tokens(other)
    if len(mine & theirs) < _ALIKE * len(mine | theirs):
        return False
    provisos = [{word for order in orders(each) for word in order.provisos} for each in (text, other)]
    return provisos[0] == provisos[1] and same_meaning(text, other) and _same_order(text, other)


def _same_order(text: str, other: str) -> bool:
    """The same words can swap roles, as in "lint before testing" and "test before linting"."""
    first, second = ([token for word in words(each) for token in word_tokens(word)] for each in (text, other))
    shared = set(first) & set(second)
    in_order = [list(dict.fromkeys(token for token in each if token in shared)) for each in (first, second)]
    return in_order[0] == in_order[1]


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    if first := facts.once(originals).get(entry.id):
        is_verbatim = squeeze(untagged(entry.text)) == squeeze(untagged(first.text))
        yield Finding(
            RULE.name,
            entry.id,
            Confidence.HIGH if is_verbatim else Confidence.LOW,
            0,
            f"It repeats line {first.line} of the same section.",
            "Codex reads it twice, which takes up room and changes nothing.",
            (of_entry("The first", first),),
        )


RULE = Rule(
    name="duplicate",
    title="Said twice",
    finds="An entry that repeats an earlier one of its section in nearly the same words. The same claim in another "
    "section or layer is a twin, which is how Codex builds its memory.",
    why="The summary has 10,000 bytes, and a correction to one copy leaves the other standing.",
    example='"Keep every pull request to one concern", and further down "Keep each pull request to one concern."',
    fix="Leave it, unless the summary is short of room. Codex often merges the two by itself.",
    check=check,
)
