"""True of one project, but sent to all of them."""

from collections.abc import Iterator
from dataclasses import dataclass

from inspector.audit.signals import Signals, cite, harm_of, likeliest_project, signals, source_project
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule, nothing_else, speaks_for_user
from inspector.model import Basis, Confidence, Entry, Evidence, Finding, Kind, Origin, Receipt, Span, Speaker
from inspector.model.conversation import Project
from inspector.model.memory import RESTRICTED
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


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    said = signals(entry, receipt)
    found = None if entry.text.startswith(RESTRICTED) else belonging(said, facts)
    if found is None:
        return
    name = found.project.name if found.project else "one project"
    is_inert = found.is_named or (entry.kind is Kind.TIP and not said.licence)
    yield Finding(
        RULE.name,
        entry.id,
        confidence=found.confidence,
        harm=0 if is_inert else max(harm_of(said, facts, found.confidence), 1),
        message=f"About {name}, but sent to every project. {found.reason}",
        evidence=found.evidence,
        spans=found.spans,
        project=found.project.folder if found.project else None,
        weight=3 if entry.kind is Kind.PREFERENCE else 0,
    )


RULE = Rule(
    name="project-specific",
    title="True of one project, sent to all",
    finds="An entry of the summary that holds for one project only: you said so, you chose otherwise elsewhere, or it "
    "names that project.",
    why="Every task gets the whole summary. Without its project's name, such an entry is applied everywhere. With the "
    "name it is harmless, but uses up the 10,000 bytes that Codex is sent.",
    example='You typed "no mocks in this repo". The summary says "Do not use mocks."',
    fix="Restrict it to its project, or move it to that project's AGENTS.md.",
    check=check,
    applies=lambda entry: entry.is_sent and speaks_for_user(entry),
    basis=Basis.GUESS,
    doubts_wording=True,
    about_project=True,
    depends_on=nothing_else,
    listed=2,
)
