"""What people have already said about a candidate: in the inbox, or by a fix to Codex's own memory."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from inspector.history.comebacks import comebacks
from inspector.model import Action, Entry, Kind, Layer
from inspector.model.decision import done
from inspector.plugins.curated.checks import Fault
from inspector.plugins.curated.markdown import one_line
from inspector.plugins.curated.records import Record
from inspector.plugins.curated.roots import Root
from inspector.text.cues import cues
from inspector.text.meaning import Relation, compare, matches

if TYPE_CHECKING:
    from inspector.workspace import Workspace

_STRUCK = re.compile(r"(?<!~)~~[^~\n]{1,2000}~~(?!~)|<(?:s|del|strike)>")
_CODE = re.compile(r"`[^`\n]{1,400}`")
_PAUSE = re.compile(r"[\n()\[\]（）【】—|。:：,，;!]|<!--|-->| [-–] |\. ")
_SIGNATURE = re.compile(r"\W*(?:$|(?:by|on|as|because|since|von|por|par)\b|\d{4}-)", re.IGNORECASE)


def written_verdicts(record: Record) -> Iterator[Fault]:
    """No list holds every way of saying no, so whatever else was added to a candidate also needs a person."""
    remarks = [*record.remarks, *(each for each in record.written_statuses if not cues.has("candidate_open", each))]
    if said := _rejection(record, remarks):
        message = "It is marked as rejected or private. To promote it, take that mark out of the inbox."
        yield Fault("rejected", message, quote=one_line(said))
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


class Fixed:
    """The claims that the user took out of Codex's memory. They must not return as lessons."""

    def __init__(self, workspace: Workspace) -> None:
        self._standing = [decision for decision in workspace.fixes.recorded() if not decision.undone]
        self._purged = workspace.fixes.purged()
        forgets = (decision for decision in self._standing if decision.action is Action.FORGET)
        self._forgotten = {thread for decision in forgets for thread in decision.detail.get("threads", ())}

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
