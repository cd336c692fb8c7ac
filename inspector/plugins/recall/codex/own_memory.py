"""Passages that come from Codex's own memory, less whatever the user demoted, then or later."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from hashlib import blake2b

from inspector.model import Action, Entry, Kind, Layer
from inspector.plugins.recall.passages import Passage, Writer, new_passage, now
from inspector.plugins.recall.store import PassageStore
from inspector.text.claims import same_claim, same_meaning
from inspector.text.clauses import untagged
from inspector.text.fingerprints import matches
from inspector.text.secrets import find_secrets
from inspector.text.tokens import LONGEST_TEXT, tokens
from inspector.workspace import Workspace

_STATEMENTS = {Kind.PREFERENCE, Kind.PROFILE, Kind.TIP, Kind.KNOWLEDGE, Kind.FAILURE, Kind.NOTE}
_REPHRASINGS = {Action.REWORD, Action.RESTRICT}
_REMOVALS = {Action.DEMOTE, Action.RETIRE, Action.MOVE, Action.REPLACE, Action.FORGET}
_SHORTEST_QUOTED = 3  # tokens


@dataclass(frozen=True)
class _Demotions:
    """`rephrased` claims live on in other words, so only their old wording is ruled out."""

    removed: list[str]
    rephrased: list[str]
    purged: list[str]

    @classmethod
    def of(cls, workspace: Workspace) -> _Demotions:
        standing = [decision for decision in workspace.fixes.recorded() if not decision.undone]

        def claims(actions: set[Action]) -> list[str]:
            details = (decision.detail for decision in standing if decision.action in actions)
            texts = (
                untagged(claim.get("text", "")).strip() for detail in details for claim in detail.get("claims", ())
            )
            return list(filter(None, dict.fromkeys(texts)))

        return cls(claims(_REMOVALS), claims(_REPHRASINGS), workspace.fixes.purged())

    def cover(self, text: str) -> bool:
        def is_quoted(claim: str) -> bool:
            return claim == text or (len(tokens(claim)) >= _SHORTEST_QUOTED and claim.rstrip(".") in text)

        return (
            any(is_quoted(claim) or same_claim(claim, text) for claim in self.removed)
            or any(tokens(claim) & tokens(text) and same_meaning(claim, text) for claim in self.rephrased)
            or (bool(self.purged) and matches(text, self.purged))
        )


def codex_passages(workspace: Workspace, *, private: bool, importance: int) -> Iterator[Passage]:
    """What the summary, MEMORY.md and the notes state, each text once. No secret is copied."""
    demotions, seen = _Demotions.of(workspace), set()
    for entry in workspace.entries():
        if entry.layer not in (Layer.INDEX, Layer.NOTES) or entry.kind not in _STATEMENTS or entry.is_own_note:
            continue
        text = untagged(entry.text).strip()[:LONGEST_TEXT]
        if text and text not in seen and not demotions.cover(text) and not find_secrets(text):
            seen.add(text)
            time, source = _dated(workspace, entry), " > ".join((entry.file, *entry.section))
            yield new_passage(
                text, time=time, source=source, writer=Writer.CODEX_MEMORY, private=private, importance=importance
            )


def demoted_passages(workspace: Workspace, store: PassageStore) -> set[str]:
    """Worked out from the ledger, so that undoing a demotion brings the passage back."""
    ids = store.ids_written_by(Writer.CODEX_MEMORY)
    demotions = _Demotions.of(workspace) if ids else None
    if demotions is None or not any(asdict(demotions).values()):
        return set()
    # Comparing thousands of passages takes too long for the hook, so the answer is kept while both sides stand.
    stamp = blake2b(ascii((demotions, sorted(ids))).encode()).hexdigest()
    saved = workspace.data / "cache" / "recall" / "demoted.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        return set(json.loads(saved.read_bytes())[stamp])
    found = [passage.id for passage in store.by_id(ids).values() if demotions.cover(passage.text)]
    with suppress(OSError):
        saved.write_text(json.dumps({stamp: found}), encoding="utf-8")
    return set(found)


def _dated(workspace: Workspace, entry: Entry) -> datetime:
    tasks = () if entry.group is None else workspace.store.groups[entry.group].tasks
    times = [reference.updated for task in tasks for reference in task.references if reference.updated]
    return max((time.astimezone() for time in times), default=now().astimezone())
