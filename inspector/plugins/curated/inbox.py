"""An inbox's candidates, each with its faults, its receipt and all that was written around it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from inspector.model import InspectorError, Origin, find_by_id
from inspector.plugins.curated.checks import (
    Fault,
    Known,
    Withdrawals,
    earlier_refusals,
    faults_against,
    faults_of,
    resembled,
    written_verdicts,
)
from inspector.plugins.curated.evidence import Proof, check_evidence, named_thread
from inspector.plugins.curated.lessons import read_lessons
from inspector.plugins.curated.markdown import Line, lines
from inspector.plugins.curated.records import Record, is_title, read_records, records_in
from inspector.plugins.curated.roots import ARCHIVE, Root, Roots
from inspector.text.cues import cues
from inspector.text.meaning import Candidates, same
from inspector.text.secrets import Secrets

_NO_VERDICT = re.compile(r"\. It (?:has no evidence|is a duplicate)")

# A ruler ends a candidate, and so does another candidate that was commented out.
_BORDER = re.compile(
    rb"(?:^|(?<=\r))[ \t]*(?:[-*_]{3,}\s*$|<!--(?:(?!-->).){0,4000}?Lesson\W{0,3}:)",
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)
_COMMENT = re.compile(rb"<!--.{0,2000}?-->", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Candidate:
    """`resembles` is the id of a lesson or another candidate about the same thing."""

    record: Record
    faults: tuple[Fault, ...]
    proof: Proof | None
    secrets: Secrets
    resembles: str | None

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def title(self) -> str:
        return self.secrets.mask(self.record.title)

    @property
    def is_blocked(self) -> bool:
        return any(fault.blocks for fault in self.faults)

    @property
    def objections(self) -> str:
        return " ".join(fault.message for fault in self.faults)

    def fault(self, name: str) -> Fault | None:
        return next((fault for fault in self.faults if fault.name == name), None)

    def shown(self, key: str) -> str:
        """A field for people to read."""
        return self.secrets.mask(self.record.lesson if key == "lesson" else self.record.get(key))

    def fields(self) -> dict[str, Any]:
        """As a command prints it with `--json`."""
        record, proof = self.record, self.proof
        receipt = proof and {
            "thread_id": proof.thread_id,
            "origin": proof.origin,
            "quotes": [
                {"thread_id": q.thread_id, "speaker": q.speaker, "text": q.text, "time": q.time and q.time.isoformat()}
                for q in proof.quotes
            ],
        }
        return {
            "id": self.id,
            "title": self.title,
            "problems": [fault.message for fault in self.faults],
            "checks": [fault.name for fault in self.faults],
            "promotable": not self.is_blocked,
            "date": record.day and record.day.isoformat(),
            "line": record.line,
            **{key: self.shown(key) for key in ("source", "evidence", "lesson", "scope", "confidence")},
            "remarks": [self.secrets.mask(each) for each in record.remarks],
            "status": record.mark or "new",
            "forwarded": self.shown("forwarded") or None,
            "receipt": receipt,
        }


def review(roots: Roots, root: Root, only: str | None = None, *, receipts: bool = True) -> list[Candidate]:
    """The candidates of a root's inbox. With `only`, just the one with that id."""
    data = roots.files.read(root.inbox)
    if not (records := read_candidates(data)):
        return []
    secrets, withdrawals = roots.secrets(root), Withdrawals(roots.workspace)
    own = [(each, [*faults_of(each, data, secrets), *written_verdicts(each)]) for each in records]
    # A second try that brings the evidence is no duplicate of the first.
    earlier = [(each.start, Known(each.id, each.lesson)) for each, faults in own if not any(f.blocks for f in faults)]
    known = Candidates((each[1].text, each) for each in (*((-1, lesson) for lesson in _curated(roots, root)), *earlier))
    refused = [each for each, faults in own if each.mark == "stale" or any(f.name == "rejected" for f in faults)]
    turned_down = Candidates((each.lesson, each) for each in (*refused, *_archived(roots, root)))
    thread_ids = cache(lambda: [thread.id for thread in roots.workspace.conversations.threads()])
    candidates = []
    for record, faults in own:
        if only not in (None, record.id):
            continue
        near = [(start, other) for start, other in known.near(record.lesson) if start != record.start]
        faults += faults_against(record.lesson, (other for start, other in near if start < record.start))
        faults += withdrawals.faults(record, root)
        faults += earlier_refusals(record, turned_down.near(record.lesson))
        is_traceable = receipts and not any(fault.name == "no-evidence" for fault in faults)
        thread_id = named_thread(record, thread_ids) if is_traceable else None
        proof = check_evidence(roots.workspace.conversations, thread_id, record, secrets) if thread_id else None
        if proof and proof.origin in (Origin.NOT_FOUND, Origin.ASSISTANT):
            faults.append(Fault("unconfirmed", proof.verdict))
        masked = tuple(replace(fault, quote=secrets.mask(fault.quote)) for fault in faults)
        rivals = (other for start, other in near if start < 0 or not same(other.text, record.lesson))
        rival = resembled(record.lesson, rivals)
        candidates.append(Candidate(record, masked, proof, secrets, rival.id if rival else None))
    return candidates


def _curated(roots: Roots, root: Root) -> Iterator[Known]:
    """A project's tasks read the global lessons too."""
    yield from (Known(each.id, each.text, each.path.name) for each in read_lessons(roots.files, root))
    for each in () if root.is_global else read_lessons(roots.files, roots.global_root):
        yield Known(each.id, each.text, f"the global {each.path.name}")


def _archived(roots: Roots, root: Root) -> Iterator[Record]:
    """Without what was archived only for want of evidence, or as a duplicate."""
    for each in {root.folder: root, roots.global_root.folder: roots.global_root}.values():
        for record in read_records(roots.files.read(each.file(ARCHIVE))):
            if not _NO_VERDICT.search(record.get("archived")):
                yield record


def candidate(roots: Roots, root: Root, identity: str) -> Candidate:
    record = find_by_id(read_records(roots.files.read(root.inbox)), identity, "entries")
    if record is None:
        raise InspectorError(f"No candidate in {root.inbox} has the id {identity!r}. `curated inbox` shows the ids.")
    return review(roots, root, only=record.id)[0]


def read_candidates(data: bytes) -> list[Record]:
    found = lines(data)
    records, starts = records_in(found), [line.start for line in found]
    headings: list[Line] = []
    position = 0
    for record, limit in zip(records, [*(each.start for each in records[1:]), len(data)], strict=False):
        first, after = bisect_left(starts, record.start), bisect_left(starts, record.end)
        for line in found[position : first + 1]:
            if line.kind == "heading":
                headings = [*(each for each in headings if each.level < line.level), line]
        record.under = [each.text for each in headings if each is not found[first] and _says_something(each)]
        headings, position = [each for each in headings if each is not found[first]], after
        end = _tail_end(data, record, found[first].level, found[after : bisect_left(starts, limit)], limit)
        record.tail = data[record.end : end]
        record.comments = [each.decode("utf-8", "replace") for each in _COMMENT.findall(data, record.start, record.end)]
    return records


def _says_something(heading: Line) -> bool:
    """Unlike the file's title, a date, or a heading such as "Candidates"."""
    has_letters = any(map(str.isalpha, heading.text))
    return heading.start > 3 and has_letters and not cues.has("candidate_plain_heading", heading.text)


def _tail_end(data: bytes, record: Record, level: int, following: Sequence[Line], limit: int) -> int:
    """The end of the last line before the next candidate, ruler, or heading that is not below the record's own."""
    end = record.end
    for line in following:
        if _BORDER.search(data, end, line.start) or (is_title(line) and not line.level > level > 0):
            limit = line.start
            break
        end = line.end
    border = _BORDER.search(data, end, limit)
    comments = data[end : border.start() if border else limit].splitlines(keepends=True)
    while comments and not comments[-1].strip():
        comments.pop()
    return end + sum(map(len, comments))
