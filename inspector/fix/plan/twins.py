"""Finds where else a claim stands: in the profile, the index, MEMORY.md, skills, earlier notes and a second layout.

Much is listed, and little is ticked: only a line that is surely the claim and nothing else, in the claim's project.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from inspector.context import Context
from inspector.fix.plan.cutting import other_items
from inspector.fix.plan.memory_file import MemoryFile
from inspector.fix.plan.notes import REMEMBERED_SLUG
from inspector.fix.plan.resemblance import Resemblance
from inspector.history.comebacks import follows, is_denial, makes_claims
from inspector.judge import Judge
from inspector.model import Action, Entry, Kind, Layer, Receipt, Span
from inspector.model.plan import Request
from inspector.model.verdict import Review
from inspector.projects.ownership import all_among, origin_folders
from inspector.text.clauses import from_note, head, split_rule
from inspector.text.context import in_one_line
from inspector.text.meaning import Candidates, Comparison, Relation, body, compare, is_report, same, terms
from inspector.text.quotes import quotations

_MOST_UNCERTAIN = 20  # for one claim; a longer list would not be read
_MOST_COMPARED = 200
_LONG_CLAIM = 6  # terms; in a shorter one, the order of the words may be the whole point
_REPORTING = "when the user said asked wanted prefers"


@dataclass(frozen=True)
class Claim:
    """What a fix takes out, and what stands `instead`. `entry` is None once that has left the store.

    Words that do not `stand_alone` are the same as no line: "delete tags" may be a part of "never push or delete tags".
    """

    gone: str
    instead: str = ""
    entry: Entry | None = None
    receipt: Receipt | None = None
    stands_alone: bool = True


@dataclass(frozen=True)
class Found:
    """An entry that a plan may edit. `certain` ones start ticked. `is_whole` means that it says nothing else."""

    source: MemoryFile
    entry: Entry
    claim: Claim
    spans: tuple[Span, ...]
    reason: str
    certain: bool = False
    holds_claim: bool = False
    is_whole: bool = False


def is_ticked(twin_id: str, request: Request, default: bool) -> bool:
    also = (*request.also, *(name for name, _ in request.rewrites))
    for fits in (str.__eq__, names_twin):
        for chosen, ticked in ((request.skip, False), (also, True)):
            if any(fits(name, twin_id) for name in chosen):
                return ticked
    return default


def names_twin(name: str, twin_id: str) -> bool:
    return bool(name) and any(id_.startswith(name.casefold()) for id_ in (twin_id, twin_id.rpartition(":")[2]))


class TwinFinder:
    def __init__(self, context: Context, texts: Sequence[MemoryFile], request: Request) -> None:
        self._context, self._request = context, request
        self._sources: dict[Entry, list[MemoryFile]] = {}
        for source in texts:
            for entry in filter(makes_claims, source.entries):
                self._sources.setdefault(entry, []).append(source)

    @cached_property
    def review(self) -> Review:
        return Judge(self._context).review()

    def find(self, claim: Claim) -> list[Found]:
        """The entries that state the claim or may do so, likeliest first."""
        words = in_one_line(replace(claim.entry, text=claim.gone)) if claim.entry else claim.gone
        scores = self._resemblance.likely(claim.gone, claim.entry, claim.receipt)
        verdict = self.review.verdicts.get(claim.entry.id) if claim.entry else None
        reviewed = [entry for entry in self._sources if entry.id in verdict.twins] if verdict else []
        sure: list[Found] = []
        doubtful: list[Found] = []
        for entry in dict.fromkeys((*reviewed, *scores, *self._candidates.ranked(words, _MOST_COMPARED))):
            comparison = compare(words, in_one_line(entry), self._candidates.weights)
            is_named = comparison.holds_claim or entry in reviewed
            if is_named or (entry in scores and comparison.relation is not Relation.OPPOSED):
                (sure if is_named else doubtful).extend(self._found(claim, words, entry, comparison))
        doubtful.sort(key=lambda each: -scores[each.entry])
        return list(self._settled(claim, [*sure, *doubtful[:_MOST_UNCERTAIN]]))

    @cached_property
    def _resemblance(self) -> Resemblance:
        return Resemblance(list(self._sources), self._context.store)

    @cached_property
    def _candidates(self) -> Candidates[Entry]:
        return Candidates((in_one_line(entry), entry) for entry in self._sources)

    def _found(self, claim: Claim, words: str, entry: Entry, comparison: Comparison) -> Iterator[Found]:
        is_same = claim.stands_alone and (comparison.is_same or _is_its_report(claim, words, entry, comparison))
        own = comparison if in_one_line(entry) == entry.text else compare(claim.gone, entry.text)
        spans = own.spans or (body(entry.text),)
        if not is_same and (from_note(entry.text) or (own.holds_claim and not is_report(entry.text))):
            spans = tuple(span for span in spans if not is_denial(claim.gone, entry.text, span))
        spans = tuple(span for span in spans if not follows(claim.instead, claim.gone, entry.text, span))
        if is_same:
            reason = "the same claim"
        elif comparison.holds_claim:
            reason = (
                "holds the claim, and more" if comparison.relation is Relation.WIDER else "the claim, in other words"
            )
        elif claim.receipt and entry.id in claim.receipt.chain:
            reason = "the memory was drawn from it, but it may say more"
        else:
            reason = "may be the same claim"
        for source in self._sources[entry] if spans else ():
            yield Found(source, entry, claim, spans, reason, False, is_same or comparison.holds_claim, is_same)

    def _settled(self, claim: Claim, found: list[Found]) -> Iterator[Found]:
        """Ticks each line that is the claim, unless something speaks against it."""
        projects = self._projects_of(claim, [each.entry for each in found if each.is_whole])
        for each in found:
            if not each.is_whole:
                yield each
            elif objection := self._objection(each.entry, claim, projects):
                yield replace(each, reason=f"{each.reason}, {objection}")
            else:
                yield replace(each, certain=True)

    def _projects_of(self, claim: Claim, twins: Sequence[Entry]) -> Sequence[str]:
        """Whose claim it is. One of unknown origin is a project's if it stands in no other."""
        if self._request.action in (Action.RETIRE, Action.RESTRICT):
            return [self._request.project]
        if claim.entry and (own := origin_folders(claim.entry, claim.receipt)):
            return own
        folders = [folder for entry in twins for folder in entry.projects]
        owners = [entry.projects for entry in twins if entry.projects]
        return owners[0] if owners and all(all_among(folders, owner) for owner in owners) else []

    def _objection(self, entry: Entry, claim: Claim, projects: Sequence[str]) -> str:
        if entry.kind is Kind.SKILL:
            return "in a skill"
        if entry.layer is Layer.NOTES and REMEMBERED_SLUG not in entry.file:
            return "in an earlier note"
        if entry.nested and not (claim.entry and claim.entry.nested == entry.nested):
            return "but the lines under it would go too"
        projects = [folder for project in projects for folder in self._context.projects.folders_of(project)]
        if not all_among(entry.projects, projects):
            return "in another project"
        if claim.entry and claim.entry.projects and not entry.projects:
            folders = origin_folders(entry, self._context.receipt(entry))
            if not folders or not all_among(folders, projects):
                return "but it may hold for other projects too"
        return ""


def _is_its_report(claim: Claim, words: str, entry: Entry, comparison: Comparison) -> bool:
    """Whether a line is the claim as Codex first wrote it down: `when the user said "…" -> claim`.

    The receipt's link is a second witness. So that line may tell its story before the arrow, and give a long claim in
    another order or with a "rather than…". It may neither conclude nor quote anything else.
    """
    opening, ending = split_rule(entry.text)
    trigger, conclusion = entry.text[slice(*opening)], entry.text[slice(*ending)]
    quoted = "; ".join(trigger[start:end] for start, end in quotations(trigger))
    if entry.lead_ins or not trigger or other_items(quoted, words):
        return False
    is_source = claim.receipt is not None and not claim.receipt.weak and entry.id in claim.receipt.chain
    if is_report(entry.text) and same(words, conclusion):
        return (is_source and bool(quoted)) or terms(trigger) <= terms(f"{words} {_REPORTING}")
    end = head(entry.text, ending)[1]
    concluded, contrast = terms(entry.text[ending[0] : end]), entry.text[end : ending[1]]
    adds_nothing = concluded <= terms(words) and len(other_items(contrast, "")) <= 1
    is_long = len(terms(words) & terms(entry.text)) >= _LONG_CLAIM
    return is_source and comparison.holds_claim and comparison.relation is Relation.SAME and adds_nothing and is_long
