"""What is wrong with a candidate."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from inspector.plugins.curated.records import Record
from inspector.text.claims import names, opposed, overlap, same_claim, stances
from inspector.text.clauses import plain
from inspector.text.cues import cues
from inspector.text.orders import clash
from inspector.text.quotes import squeeze
from inspector.text.secrets import find_secrets, mask_secrets
from inspector.text.tokens import tokens, words

TITLES = {
    "no-evidence": "no evidence",
    "no-lesson": "no lesson",
    "secret": "holds a secret",
    "task-status": "task status",
    "decision": "a decision",
    "vague": "vague reminder",
    "preference": "a preference",
    "duplicate": "duplicate",
    "conflict": "conflict",
    "unconfirmed": "not in its thread",
}
_BLOCKING = ("no-evidence", "no-lesson", "secret")
_OPPOSITES = (("before", "after"), ("enable", "disable"), ("on", "off"), ("include", "exclude"), ("true", "false"))
_POLARITY = frozenset({"always", "never", "do", "don", "t", "not", "must", "should"})
_NUMBER = re.compile(r"\d[\d.]{0,20}\d|\d")


@dataclass(frozen=True, slots=True)
class Fault:
    """`other` is the id of the lesson or candidate that it repeats or contradicts, and `quote` is that one's text."""

    name: str
    message: str
    other: str | None = None
    quote: str = ""

    @property
    def blocks(self) -> bool:
        return self.name in _BLOCKING

    @property
    def is_junk(self) -> bool:
        """A conflict or an unconfirmed claim may still be a good lesson."""
        return self.name not in ("conflict", "unconfirmed")


def faults_of(record: Record, data: bytes) -> Iterator[Fault]:
    """What can be told from the candidate alone. `data` is the file that it stands in."""
    if find_secrets(data[record.start : record.end].decode("utf-8", "replace")):
        yield Fault("secret", "It holds a secret, such as a key or a password. Take it out, and replace the secret.")
    if not _has_evidence(record):
        yield Fault("no-evidence", "It has no evidence: nothing says what happened, or what was observed.")
    if not squeeze(record.lesson):
        yield Fault("no-lesson", "It has no lesson.")
    elif fault := _wrong_kind(record.lesson):
        yield fault


def _has_evidence(record: Record) -> bool:
    evidence = record.get("evidence").strip(" .…?!()[]<>*_`\"'-–—。")
    excuses = list(cues.spans("candidate_no_evidence", evidence))
    rest = _without(evidence, excuses)
    opens_with_excuse = bool(excuses) and excuses[0][0] == 0 and evidence[excuses[0][1] :].lstrip()[:1] in ",;.(-–—，"
    is_excuse = opens_with_excuse and len(tokens(rest)) < 6 and not names(rest)
    return bool(squeeze(rest)) and not is_excuse and squeeze(evidence) != squeeze(record.lesson)


def _wrong_kind(lesson: str) -> Fault | None:
    voice = plain(lesson).rstrip(" .!")
    advises = cues.has("candidate_advice", voice)
    if cues.has("candidate_preference", voice):
        return Fault("preference", "It reads as a preference. Those belong in AGENTS.md or in Codex's own memory.")
    if cues.has("candidate_decision", voice):
        return Fault("decision", "It reads as a decision. Those belong in the project's own records.")
    if cues.has("candidate_status", voice) or (cues.has("candidate_progress", voice) and not advises):
        return Fault("task-status", "It reads as task status, which will soon be out of date.")
    cautions = list(cues.spans("candidate_caution", voice))
    substance = tokens(_without(lesson, sorted([*cautions, *cues.spans("candidate_filler", voice)])))
    is_thin = len(substance) <= (3 if cautions else 1) and not names(lesson) and not _NUMBER.search(lesson)
    if is_thin or (cues.has("candidate_todo", voice) and not advises):
        return Fault("vague", "It is a vague reminder: it does not say what to do, or when.")
    return None


def _without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


@dataclass(frozen=True, slots=True)
class Known:
    """A lesson in the file `where`, or without `where` an earlier candidate."""

    id: str
    text: str
    where: str = ""


def faults_against(text: str, others: Iterable[Known]) -> list[Fault]:
    """The first that it contradicts, and the first that it repeats. Two candidates may disagree."""
    found: dict[str, Fault] = {}
    for other in others:
        what = f"a curated lesson in {other.where}" if other.where else "an earlier candidate"
        if _contradicts(text, other.text):
            name, message = "conflict", f"It is in conflict with {what}: {other.id}."
        elif same_claim(text, other.text) and _adds_nothing(text, other.text):
            name, message = "duplicate", f"It is a duplicate of {what}: {other.id}."
        else:
            continue
        if other.where or name == "duplicate":
            found.setdefault(name, Fault(name, message, other.id, mask_secrets(other.text)))
    return list(found.values())


def _contradicts(first: str, second: str) -> bool:
    """Opposite advice, or another figure, on the same subject."""
    (first_yes, first_no), (second_yes, second_no) = stances(first), stances(second)
    is_swapped = bool(first_yes & second_no and first_no & second_yes)
    likeness = overlap(first, second) if len(tokens(first) & tokens(second)) >= 2 else 0
    if (likeness >= 0.4 and (is_swapped or opposed(first, second))) or clash(first, second, loosely=True):
        return True
    return likeness >= 0.7 and _is_turned_round(first, second)


def _is_turned_round(first: str, second: str) -> bool:
    """By a word that carries little or no weight: "before" for "after", or a "never" in front."""
    mine, theirs = {*words(first)} - {*words(second)}, {*words(second)} - {*words(first)}
    is_flipped = any(mine.intersection(pair) and theirs.intersection(pair) for pair in _OPPOSITES)
    if cues.has("negation", first) == cues.has("negation", second):
        return is_flipped
    return not is_flipped and mine | theirs <= _POLARITY


def _adds_nothing(text: str, other: str) -> bool:
    """The same advice about another tool, file or figure is another lesson."""
    particulars = tokens(" ".join([*names(text), *_NUMBER.findall(text)]))
    return particulars <= tokens(other)
