"""The state of one task, filed as a lasting preference."""

from collections.abc import Iterator

from inspector.audit.exhibits import of_entry
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, nothing_else
from inspector.model import Basis, Confidence, Entry, Finding, Receipt, Span
from inspector.text.clauses import clause_spans, plain, split_rule
from inspector.text.cues import cues
from inspector.text.tokens import word_set


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    voice = plain(entry.text)
    if not (cues.has("deadline", voice) or cues.has("unfinished", voice)):
        return
    trigger = voice[slice(*split_rule(entry.text)[0])]
    # "When a release is open, hold merges until Monday" comes round again. Codex's "when …, the user said" does not.
    recurs = bool(trigger) and not cues.has("attributed", trigger) and "▪" not in trigger
    spans = [span for span in clause_spans(entry.text) if not recurs and _is_status(voice, span)]
    if spans:
        yield Finding(
            RULE.name,
            entry.id,
            confidence=Confidence.HIGH,
            harm=int(entry.is_sent),
            message="It tells where one task stood on one day. That is no lasting preference.",
            evidence=(of_entry("The memory", entry),),
            spans=tuple(spans),
        )


def _is_status(voice: str, span: Span) -> bool:
    clause = voice[slice(*span)]
    if cues.has("absolute", clause):
        return False
    if cues.has("deadline", clause):
        return not cues.has("recurring", clause)
    state = cues.find("unfinished", voice[span[0] : span[1] + 1])  # with the colon that ends a label
    before = clause[: state[0]] if state else ""
    # In "say what is still pending" the state is the object of an order.
    is_order = before.lower().partition(" ")[0] in word_set("verbs") and not cues.has("work_item", before)
    return state is not None and not is_order and not cues.has("supposing", before)


RULE = Rule(
    name="task-status",
    title="The state of one task",
    finds="A preference or tip that reports progress, or waits for a date. A rule about how to report "
    "progress does not count, nor does one that recurs every week.",
    why="It is out of date within days, and Codex goes on believing it.",
    example='"Pull request #212 is still open and waiting for review."',
    fix="Demote it.",
    check=check,
    basis=Basis.GUESS,
    depends_on=nothing_else,
)
