"""An inbox's candidates, each with its faults and its receipt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol, TypeVar

from inspector.model import InspectorError, Origin
from inspector.plugins.curated.checks import Fault, Known, faults_against, faults_of
from inspector.plugins.curated.evidence import Proof, check_evidence, named_thread
from inspector.plugins.curated.lessons import read_lessons
from inspector.plugins.curated.records import Record, read_records
from inspector.plugins.curated.roots import Root, Roots
from inspector.text.neighbours import Neighbours
from inspector.text.orders import rival_tokens
from inspector.text.secrets import mask_secrets
from inspector.text.tokens import tokens


class _Named(Protocol):
    @property
    def id(self) -> str: ...


N = TypeVar("N", bound=_Named)


@dataclass(frozen=True, slots=True)
class Candidate:
    record: Record
    faults: tuple[Fault, ...]
    proof: Proof | None

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def title(self) -> str:
        return mask_secrets(self.record.title)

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
        return mask_secrets(self.record.lesson if key == "lesson" else self.record.get(key))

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
            "status": record.mark or "new",
            "forwarded": self.shown("forwarded") or None,
            "receipt": receipt,
        }


def review(roots: Roots, root: Root, only: str | None = None, *, receipts: bool = True) -> list[Candidate]:
    """The candidates of a root's inbox. With `only`, just the one with that id."""
    data = roots.files.read(root.inbox)
    records = read_records(data)
    own = [(each, list(faults_of(each, data))) for each in records]
    # A second try that brings the evidence is no duplicate of the first.
    earlier = [(each.start, Known(each.id, each.lesson)) for each, faults in own if not any(f.blocks for f in faults)]
    known = [*((-1, lesson) for lesson in (_curated(roots, root) if records else ())), *earlier]
    neighbours = Neighbours((tokens(other.text), (start, other)) for start, other in known)
    thread_ids = cache(lambda: [thread.id for thread in roots.workspace.conversations.threads()])
    candidates = []
    for record, faults in own:
        if only in (None, record.id):
            near = neighbours.of(tokens(record.lesson), rival_tokens(record.lesson))
            faults += faults_against(record.lesson, (other for start, other in near if start < record.start))
            is_traceable = receipts and not any(fault.name == "no-evidence" for fault in faults)
            thread_id = named_thread(record, thread_ids) if is_traceable else None
            proof = check_evidence(roots.workspace.conversations, thread_id, record) if thread_id else None
            if proof and proof.origin in (Origin.NOT_FOUND, Origin.ASSISTANT):
                faults.append(Fault("unconfirmed", proof.verdict))
            candidates.append(Candidate(record, tuple(faults), proof))
    return candidates


def _curated(roots: Roots, root: Root) -> Iterator[Known]:
    """A project's tasks read the global lessons too."""
    yield from (Known(each.id, each.text, each.path.name) for each in read_lessons(roots.files, root))
    for each in () if root.is_global else read_lessons(roots.files, roots.global_root):
        yield Known(each.id, each.text, f"the global {each.path.name}")


def candidate(roots: Roots, root: Root, identity: str) -> Candidate:
    record = pick(read_records(roots.files.read(root.inbox)), identity)
    if record is None:
        raise InspectorError(f"No candidate in {root.inbox} has the id {identity!r}. `curated inbox` shows the ids.")
    return review(roots, root, only=record.id)[0]


def pick(items: Sequence[N], identity: str, *, exact: bool = False) -> N | None:
    """The item with this id, or with the only id that starts so."""
    wanted = identity.strip().casefold()
    if whole := [item for item in items if item.id.casefold() == wanted]:
        return whole[0]
    matches = [item for item in items if wanted and not exact and item.id.casefold().startswith(wanted)]
    if len(matches) > 1:
        raise InspectorError(f"The id {identity!r} fits {len(matches)} entries. Give more of it.")
    return next(iter(matches), None)
