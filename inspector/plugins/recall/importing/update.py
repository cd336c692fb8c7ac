"""What an import changes: it makes the passages of a source say what the source says now."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from rapidfuzz import fuzz, process

from inspector.plugins.recall.decisions import Decisions
from inspector.plugins.recall.importing.sources import Source
from inspector.plugins.recall.passages import CODEX_MEMORY, Passage, Tier, Writer, digest, plain_lines
from inspector.plugins.recall.privacy import Originals, Privacy
from inspector.text.secrets import Secrets

_REWORDED = 60  # percent alike
_SAMPLE = 100  # of two long files, a few hundred lines tell whether one revises the other
_Key = Callable[[Passage], object]


@dataclass(frozen=True)
class Update:
    """`changed` holds stored passages as they are to be. The counts are for the user."""

    added: list[Passage]
    changed: list[Passage]
    known: int
    updated: int
    outdated: int
    left_out: int  # deleted or demoted
    private: int  # made so by this import
    ignored: tuple[str, ...]

    @property
    def summary(self) -> str:
        counts = {
            "Already stored": self.known,
            "Updated": self.updated,
            "No longer in the source, and so no longer recalled": self.outdated,
            "Left out, because you deleted or demoted them": self.left_out,
            "Private": self.private,
        }
        notes = [f"Passages added: {len(self.added):,}.", *(f"{name}: {n:,}." for name, n in counts.items() if n)]
        return " ".join(notes + [f"Fields that were not read: {', '.join(self.ignored)}."] * bool(self.ignored))


def plan_update(
    source: Source, stored: Sequence[Passage], deleted: Set[str], decisions: Decisions, secrets: Secrets
) -> Update:
    """`deleted` holds the digests of deleted passages, and `secrets` those that are known from elsewhere."""
    earlier = _earlier(source, stored)
    drafts = [each for each in source.passages if not decisions.is_purged(each)]
    pairs, new, gone = _paired(drafts, earlier, _pairing_keys(source))
    released: list[Passage] = []
    if source.is_records and not _revises(source, earlier):
        # Another batch under the same name. The last one is let go of, or the next import would find it missing.
        released, gone = [replace(each, origin=None) for each in gone], []
    new = _with_inherited_privacy(new, [old for _, old in pairs], gone)
    own = {each.id for each in earlier}
    others = [each for each in stored if each.writer is Writer.IMPORT and each.id not in own]
    overlap, new, _ = _paired(new, others, _pairing_keys(source)[:1])
    pairs += overlap

    # A demoted claim is gone from memory only for as long as its fix stands, so it is neither copied nor outdated.
    demoted = decisions.rule_out([*new, *gone]) if source.origin == CODEX_MEMORY else set()
    wanted = [each for each in new if not (each.id in demoted or digest(each.text) in deleted)]
    outdated = [replace(each, outdated=True) for each in gone if not each.outdated and each.id not in demoted]

    verdicts = _Verdicts(stored)
    added = list(map(verdicts.applied_to, wanted))
    revised = [*(_brought_up_to_date(old, verdicts.applied_to(draft), source) for draft, old in pairs), *outdated]
    before = {each.id: each for each in stored}
    after = before | {each.id: each for each in (*revised, *released)}
    after |= {each.id: replace(each, private=True) for each in _exposed(source, added, before, after)}
    added = Privacy([*after.values(), *added], source.secrets | secrets).applied_to(added)
    return Update(
        added,
        [each for each in after.values() if each != before[each.id]],
        known=len(pairs),
        updated=sum(after[old.id] != old for _, old in pairs),
        outdated=len(outdated),
        left_out=len(source.passages) - len(pairs) - len(wanted),
        private=sum(each.private for each in added)
        + sum(after[each].private != before[each].private for each in before),
        ignored=source.ignored,
    )


class _Verdicts:
    """What the user decided about stored passages also holds for a copy that comes in later."""

    def __init__(self, stored: Sequence[Passage]) -> None:
        self._corrected = Originals(each for each in stored if each.replaced_by and not each.merged)
        self._archived = {plain_lines(each.text) for each in stored if each.tier is Tier.ARCHIVED}

    def applied_to(self, draft: Passage) -> Passage:
        if self._corrected.repeated_in(draft):
            return replace(draft, outdated=True)
        return (
            replace(draft, tier=Tier.ARCHIVED)
            if self._archived and plain_lines(draft.text) in self._archived
            else draft
        )


def _exposed(
    source: Source, added: Sequence[Passage], before: Mapping[str, Passage], after: Mapping[str, Passage]
) -> list[Passage]:
    """The stored passages that repeat what this import made private, or a secret that it brought."""
    newly_private = [*added, *(each for each in after.values() if not before[each.id].private)]
    made_public = (
        Secrets.of(*(each.whole for each in before.values() if not each.private))
        if source.secrets.values
        else Secrets()
    )
    return list(
        filter(Privacy(newly_private, Secrets(source.secrets.values - made_public.values)).exposed_by, after.values())
    )


def _earlier(source: Source, stored: Sequence[Passage]) -> list[Passage]:
    """The passages that came from this source, also under a name that it no longer has."""
    by_origin: dict[str, list[Passage]] = {}
    for passage in stored if source.origin else ():
        if passage.origin:
            by_origin.setdefault(passage.origin, []).append(passage)
    earlier = by_origin.pop(source.origin or "", [])
    if source.origin != CODEX_MEMORY:
        for origin, passages in by_origin.items():
            if origin != CODEX_MEMORY and _was_called(source, Path(origin), passages):
                earlier += passages
    return earlier


def _was_called(source: Source, path: Path, passages: Sequence[Passage]) -> bool:
    """Whether the source is the file that was imported from `path`. Format 1 recorded only a file's name."""
    if path.is_absolute() and path.exists():
        return False
    if path.name == source.name:
        return _revises(source, passages)
    # Under another name, likeness is not enough: the notes of two meetings are alike.
    texts = {passage.text for passage in passages if not passage.outdated}
    return 2 * len(texts & {draft.text for draft in source.passages}) >= len(texts) > 0


def _revises(source: Source, earlier: Sequence[Passage]) -> bool:
    """Whether half of the shorter side is found in the other, perhaps reworded. Another date is another event."""
    current = [each for each in earlier if not each.outdated]
    by_time: dict[str | None, list[str]] = {}
    for passage in current:
        by_time.setdefault(_record_time(source, passage), []).append(passage.text)
    texts = {passage.text for passage in current}
    needed, shared = min(len(current), len(source.passages)) / 2, 0
    step = 1 + int(needed // _SAMPLE)
    for draft in source.passages[::step]:
        if draft.text in texts or _resembles(draft.text, by_time.get(_record_time(source, draft), [])):
            shared += step
        if shared >= needed:
            return True
    return not source.passages and source.origin in {each.origin for each in current}


def _record_time(source: Source, passage: Passage) -> str | None:
    """A record has an occasion only if its file gave it a time."""
    return passage.occasion if source.is_records else None


def _resembles(text: str, others: Sequence[str]) -> bool:
    return process.extractOne(text, others, scorer=fuzz.ratio, score_cutoff=_REWORDED) is not None


def _pairing_keys(source: Source) -> list[_Key]:
    """The same words in the same place first, and at last the same words anywhere."""
    return [
        lambda each: (each.text, each.lead_ins, each.projects, json.dumps(each.source), _record_time(source, each)),
        lambda each: (plain_lines(each.text), each.lead_ins, each.projects),
        lambda each: plain_lines(each.text),
    ]


def _paired(
    drafts: Sequence[Passage], stored: Sequence[Passage], keys: Sequence[_Key]
) -> tuple[list[tuple[Passage, Passage]], list[Passage], list[Passage]]:
    """Each draft with the stored passage that has its key. Then the rest of each side."""
    pairs: list[tuple[Passage, Passage]] = []
    for key in keys if stored else ():
        waiting: dict[object, list[Passage]] = {}
        for passage in sorted(stored, key=lambda each: each.outdated):
            waiting.setdefault(key(passage), []).append(passage)
        pairs += [(draft, held.pop(0)) for draft in drafts if (held := waiting.get(key(draft)))]
        taken = {each.id for pair in pairs for each in pair}
        drafts, stored = ([each for each in side if each.id not in taken] for side in (drafts, stored))
    return pairs, list(drafts), list(stored)


def _brought_up_to_date(old: Passage, draft: Passage, source: Source) -> Passage:
    """What the user decided about it stays. A passage is made public only by hand."""
    is_dated = draft.time != draft.added
    was_made_public = not old.private and old.holds_secret and draft.id not in source.marked_private
    return replace(
        old,
        text=draft.text,
        lead_ins=draft.lead_ins,
        projects=draft.projects,
        source=draft.source,
        origin=draft.origin,
        time=draft.time if is_dated else old.time,
        occasion=draft.occasion if is_dated and draft.time != old.time else old.occasion,
        importance=draft.importance if draft.id in source.rated else old.importance,
        private=old.private or (draft.private and not was_made_public),
        outdated=draft.outdated and not old.replaced_by,
    )


def _with_inherited_privacy(
    drafts: Sequence[Passage], kept: Sequence[Passage], gone: Sequence[Passage]
) -> list[Passage]:
    """A new passage is private if its whole source was, or if it may be a private one in other words."""
    current = [each for each in (*kept, *gone) if not each.outdated]
    is_all_private = all(each.private for each in current) and any(not each.holds_secret for each in current)
    lost = [each for each in gone if each.private and not each.outdated]
    texts, places = [each.text for each in lost], [each.source for each in lost]
    return [
        replace(each, private=True) if is_all_private or each.source in places or _resembles(each.text, texts) else each
        for each in drafts
    ]
