"""Whether an entry belongs to one project, and what shows it."""

from __future__ import annotations

from dataclasses import dataclass

from inspector.audit.signals import Signals, cite
from inspector.extension.facts import Facts
from inspector.model import Confidence, Evidence, Kind, Origin, Span, Speaker
from inspector.model.conversation import Project
from inspector.text.cues import cues
from inspector.text.meaning import read, rivals_of


@dataclass(frozen=True)
class Belonging:
    """`is_named` when the entry says so itself, which leaves it harmless elsewhere."""

    project: Project | None
    confidence: Confidence
    reason: str
    evidence: tuple[Evidence, ...]
    spans: tuple[Span, ...] = ()
    is_named: bool = False


def source_project(said: Signals, facts: Facts) -> Project | None:
    """The project of all the threads behind an entry, if they share one."""
    folders = () if said.receipt.weak else said.receipt.projects
    projects = {facts.projects.of(folder) for folder in folders}
    return projects.pop() if len(projects) == 1 and facts.projects.is_project(folders[0]) else None


def likeliest_project(said: Signals, facts: Facts) -> Project | None:
    """The project that the entry names, or else the one that it comes from."""
    return next(iter(facts.projects.named_in(said.entry.text)), None) or source_project(said, facts)


def belonging(said: Signals, facts: Facts) -> Belonging | None:
    entry, source = said.entry, source_project(said, facts)
    if entry.kind is Kind.PROFILE:
        # A profile describes the user's projects by design. Only a wish taken from one of them counts.
        wished = any(place.clause in said.wishes for place in said.places)
        return _said_so(said, facts) if wished and not said.is_everywhere else None
    named = facts.projects.named_in(entry.text)
    if named or cues.has("this_project", said.voice):
        project = likeliest_project(said, facts)
        return Belonging(project, Confidence.HIGH, "It says so itself.", said.evidence(), is_named=bool(named))
    if said.is_everywhere or cues.has("everywhere", said.voice) or said.receipt.origin is Origin.NOTE:
        return None
    return (_said_so(said, facts) or _contradicted(said, facts, source)) if source else None


def _said_so(said: Signals, facts: Facts) -> Belonging | None:
    for place in said.places:
        if place.quote.project and facts.projects.is_project(place.quote.project):
            is_typed = place.quote.speaker is Speaker.USER
            return Belonging(
                facts.projects.of(place.quote.project),
                Confidence.HIGH if place.is_close else Confidence.LOW,
                "You confined it to that project." if is_typed else "Codex's own account confines it to that project.",
                (cite(place.quote),),
                (place.clause.span,),
            )
    return None


def _contradicted(said: Signals, facts: Facts, source: Project) -> Belonging | None:
    """The entry picks a tool, and in another project the user picked its rival."""
    choices = read(said.entry.text).choices
    rivals = {rival for choice in choices for rival in rivals_of(choice)} - choices
    for summary in facts.store.summaries if rivals else ():
        if not summary.cwd or (other := facts.projects.of(summary.cwd)) == source:
            continue
        turns = facts.conversations.turns(summary.thread_id) if summary.thread_id else ()
        label = f"In {other.name}"
        heard = [
            Evidence(f"{label} you typed", turn.text, turn.speaker, turn.thread_id, turn.number, turn.time)
            for turn in turns
            if turn.speaker is Speaker.USER and not turn.withdrawn and len(turn.text) < 400
        ] or [
            Evidence(f"{label}, by Codex's account", line.text, Speaker.REPORTED, summary.thread_id, entry=line.id)
            for line in summary.entries
            if line.kind is Kind.SIGNAL
        ]
        for evidence in heard:
            if any(rival in evidence.text.lower() for rival in rivals) and rivals & read(evidence.text).choices:
                return Belonging(source, Confidence.LOW, "Elsewhere you chose otherwise.", (*said.evidence(), evidence))
    return None
