"""What is wrong with a candidate."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from inspector.plugins.curated.lessons import Lesson
from inspector.plugins.curated.records import Record
from inspector.text.claims import names, opposed, overlap, same_claim, stances
from inspector.text.clauses import plain
from inspector.text.cues import cues
from inspector.text.quotes import squeeze
from inspector.text.secrets import find_secrets, mask_secrets
from inspector.text.tokens import tokens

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


class Neighbours:
    """The lessons and earlier candidates that a candidate may repeat or contradict, found by their shared words."""

    def __init__(self) -> None:
        self._known: list[tuple[str, str, str, bool]] = []
        self._holders: dict[str, list[int]] = {}

    def add_lesson(self, lesson: Lesson, where: str) -> None:
        self._add(lesson.id, lesson.text, f"a curated lesson in {where}", True)

    def add_candidate(self, record: Record) -> None:
        self._add(record.id, record.lesson, "an earlier candidate", False)

    def faults(self, text: str) -> Iterator[Fault]:

        shared = Counter(at for token in tokens(text) for at in self._holders.get(token, ())[-200:])
        found: dict[str, Fault] = {}
        for at, _ in sorted(shared.items(), key=lambda item: (-item[1], item[0]))[:8]:
            identity, other, what, is_curated = self._known[at]
            if _contradicts(text, other):
                name, verb = "conflict", "is in conflict with"
            elif same_claim(text, other) and _adds_nothing(text, other):
                name, verb = "duplicate", "is a duplicate of"
            else:
                continue
            if is_curated or name == "duplicate":
                found.setdefault(name, Fault(name, f"It {verb} {what}: {identity}.", identity, mask_secrets(other)))
        yield from found.values()

    def _add(self, identity: str, text: str, what: str, is_curated: bool) -> None:
        for token in tokens(text):
            self._holders.setdefault(token, []).append(len(self._known))
        self._known.append((identity, text, what, is_curated))


def _contradicts(first: str, second: str) -> bool:
    """Opposite advice, or another figure, on the same subject."""
    likeness, shared = overlap(first, second), tokens(first) & tokens(second)
    (first_yes, first_no), (second_yes, second_no) = stances(first), stances(second)
    if opposed(first, second) or (first_yes & second_no and first_no & second_yes):
        return len(shared) >= 2 and likeness >= 0.4
    mine, theirs = (set(_NUMBER.findall(text)) for text in (first, second))
    words = [{token for token in tokens(text) if not token.isdigit()} for text in (first, second)]
    return bool(mine - theirs and theirs - mine) and len(words[0]) >= 3 and words[0] == words[1]


def _adds_nothing(text: str, other: str) -> bool:
    """The same advice about another tool, file or figure is another lesson."""
    particulars = tokens(" ".join([*names(text), *_NUMBER.findall(text)]))
    return particulars <= tokens(other)
