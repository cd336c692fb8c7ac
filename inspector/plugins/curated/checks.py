"""What is wrong with a candidate: its own words, the lessons beside it, and what people have said about it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from inspector.history.comebacks import comebacks
from inspector.history.left_out import LeftOut
from inspector.model import Action, Entry, Kind, Layer
from inspector.model.decision import done
from inspector.plugins.curated.markdown import unwrapped
from inspector.plugins.curated.records import Record
from inspector.plugins.curated.roots import Root
from inspector.text.clauses import plain
from inspector.text.cues import cues
from inspector.text.meaning import Relation, at_odds, compare, contradiction, matches, read
from inspector.text.quotes import squeeze
from inspector.text.secrets import Secrets
from inspector.text.tokens import tokens
from inspector.workspace import Workspace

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
    "rejected": "marked as rejected",
    "withdrawn": "you withdrew it",
    "turned-down": "turned down before",
    "remark": "has a remark",
}
_BLOCKING = ("no-evidence", "no-lesson", "secret", "rejected", "withdrawn")
_DOUBTS = ("conflict", "unconfirmed", "remark")
_ALIKE = 0.4  # the likeness from which two lessons may be about one thing

_STRUCK = re.compile(r"(?<!~)~~[^~\n]{1,2000}~~(?!~)|<(?:s|del|strike)>")
_CODE = re.compile(r"`[^`\n]{1,400}`")
_PAUSE = re.compile(r"[\n()\[\]（）【】—|。:：,，;!]|<!--|-->| [-–] |\. ")
_SIGNATURE = re.compile(r"\W*(?:$|(?:by|on|as|because|since|von|por|par)\b|\d{4}-)", re.IGNORECASE)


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
        """A candidate that is only in doubt may still be a good lesson."""
        return self.name not in _DOUBTS


def faults_of(record: Record, data: bytes, secrets: Secrets) -> Iterator[Fault]:
    """What can be told from the candidate alone. `data` is the file that it stands in."""
    written = (data[record.start : record.end] + record.tail).decode("utf-8", "replace")
    if secrets.find("\n".join([*record.under, written])):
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
    is_excuse = opens_with_excuse and len(tokens(rest)) < 6 and not read(rest).names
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
    is_thin = len(substance) <= (3 if cautions else 1) and not read(lesson).names and not any(map(str.isdigit, lesson))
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
        relation = _relation(text, other.text)
        if relation is Relation.OPPOSED and other.where:
            name, message = "conflict", f"It is in conflict with {what}: {other.id}."
        elif relation is Relation.SAME:
            name, message = "duplicate", f"It is a duplicate of {what}: {other.id}."
        else:
            continue
        found.setdefault(name, Fault(name, message, other.id, other.text))
    return list(found.values())


def resembled(text: str, others: Iterable[Known]) -> Known | None:
    """The first that is about the same thing, whatever it says of it."""
    for other in others:
        found = compare(other.text, text)
        if found.likeness >= _ALIKE or found.relation is not Relation.UNRELATED:
            return other
    return None


def _relation(text: str, other: str) -> Relation:
    found = compare(other, text)
    if contradiction(text, other, loosely=True) or (found.likeness >= _ALIKE and at_odds(text, other)):
        return Relation.OPPOSED
    return found.relation


def written_verdicts(record: Record) -> Iterator[Fault]:
    """No list holds every way of saying no, so whatever else was added to a candidate also needs a person."""
    remarks = [*record.remarks, *(each for each in record.written_statuses if not cues.has("candidate_open", each))]
    if said := _rejection(record, remarks):
        message = "It is marked as rejected or private. To promote it, take that mark out of the inbox."
        yield Fault("rejected", message, quote=unwrapped(said))
    # Within a lesson, "(deprecated)" may as well describe a tool, so there it does not block.
    elif remarks or _has_verdict(record.lesson) or _STRUCK.search(record.lesson):
        message = "More is written with it, which may be a condition or a verdict."
        yield Fault("remark", message, quote="\n".join(remarks))


def _rejection(record: Record, remarks: list[str]) -> str | None:
    for label in (*record.written_statuses, *record.under, *record.all("scope"), *record.all("confidence")):
        if cues.has("candidate_rejected", label.partition("forward")[0]):
            return label
    title = [] if record.title == record.lesson else [record.title]
    for text in (*title, *record.all("id"), *remarks):
        if _has_verdict(text) or (text not in remarks and _STRUCK.search(text)):
            return text
    for line in "\n".join(record.all("lesson")).splitlines():
        if _STRUCK.match(line) or _is_verdict(_PAUSE.split(line)[0]):
            return line
    return next(iter(record.all("archived")), None)


def _has_verdict(text: str) -> bool:
    return any(map(_is_verdict, _PAUSE.split(_CODE.sub("code", text))))


def _is_verdict(text: str) -> bool:
    """Such as "Rejected by Ana" or "REJECTED flashing", but not "Rejected uploads are retried"."""
    text = text.strip(" \t*_>#-")
    span = cues.find("candidate_rejected", text)
    if span is None or span[0]:
        return False
    word = text[: span[1]]
    return word.isupper() or not any(map(str.isalpha, word)) or bool(_SIGNATURE.match(text, span[1]))


def earlier_refusals(record: Record, refused: Iterable[Record]) -> Iterator[Fault]:
    for other in refused:
        found = compare(other.lesson, record.lesson)
        if other is not record and found.is_akin and found.relation is not Relation.RELATED:
            yield Fault("turned-down", f"A reviewer turned down one like it: {other.id}.", quote=other.lesson)
            return


class Withdrawals:
    """The claims that the user took out of Codex's memory. They must not return as lessons."""

    def __init__(self, workspace: Workspace) -> None:
        self._standing = [decision for decision in workspace.fixes.recorded() if not decision.undone]
        self._purged = workspace.fixes.purged()
        self._forgotten = LeftOut(self._standing, lambda thread_id: workspace.conversations.thread(thread_id))

    def faults(self, record: Record, root: Root) -> Iterator[Fault]:
        projects = (str(root.project),) if root.project else ()
        texts = dict.fromkeys((record.claim, record.title, *record.remarks))
        entries = [Entry("", Layer.INDEX, Kind.KNOWLEDGE, "", 0, text, projects=projects) for text in texts]
        if self._purged and any(matches(text, self._purged) for text in texts):
            yield Fault("withdrawn", "You purged this claim.")
        elif record.thread_id in self._forgotten:
            yield Fault("withdrawn", "You had Codex forget the thread that it comes from.")
        elif found := next(comebacks(self._standing, entries), None):
            decision, quote = found.decision, found.claim.text
            if decision.action is Action.MOVE:
                yield Fault("turned-down", "You moved this claim from Codex's memory to another file.", quote=quote)
            else:
                message = f"You {done(decision)} this claim. To have it back, undo the decision {decision.id}."
                yield Fault("withdrawn", message, quote=quote)
