"""Whether an entry belongs to one project, and what shows it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from inspector.audit.signals import Signals, cite, said_in
from inspector.extension.facts import Facts
from inspector.model import Confidence, Evidence, Kind, Origin, Span, Speaker
from inspector.model.project import Project
from inspector.text.claims import choices, own_names, rivals_of
from inspector.text.cues import cues
from inspector.text.quotes import quotations
from inspector.text.tokens import is_shop_talk, stem, words

_MEASURE = re.compile(r"(?<![\w.-])\d[.:,]?\d[\d.:]{0,12} ?(?:%|[a-z]{1,12}\b)?")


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


def belonging(said: Signals, facts: Facts) -> Belonging | None:
    entry, source = said.entry, source_project(said, facts)
    if entry.kind is Kind.PROFILE:
        # A profile describes the user's projects by design. Only a wish taken from one of them counts.
        wished = any(place.clause in said.wishes for place in said.places)
        return _said_so(said, facts) if wished and not said.is_everywhere else None
    named = facts.projects.named_in(entry.text)
    if named or cues.has("this_project", said.voice):
        project = named[0] if named else source
        return Belonging(project, Confidence.HIGH, "It says so itself.", said.evidence(), is_named=bool(named))
    if said.is_everywhere or cues.has("everywhere", said.voice) or said.receipt.origin is Origin.NOTE:
        return None
    if said.scope_name and (owner := facts.projects.owner_of(said.scope_name)):
        return Belonging(owner, Confidence.LOW, "It names a part of that project.", said.evidence(), is_named=True)
    if source is None:
        return None
    checks = (_named_by_user, _contradicted, _looks_local, _has_its_subject)
    return _said_so(said, facts) or next(filter(None, (check(said, facts, source) for check in checks)), None)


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


def _named_by_user(said: Signals, facts: Facts, source: Project) -> Belonging | None:
    for quote in said.receipt.quotes[:1] if said.receipt.origin in (Origin.USER, Origin.UNAVAILABLE) else ():
        words = [said_in(quote)] if quote in said.typed else [quote.text[a:b] for a, b in quotations(quote.text)]
        if any(source in facts.projects.named_in(text) for text in words):
            return Belonging(source, Confidence.LOW, "You named that project when you said it.", (cite(quote),))
    return None


def _has_its_subject(said: Signals, facts: Facts, source: Project) -> Belonging | None:
    """As in "For invoice exports, …", where invoices are the business of one project among several."""
    subject = [word for word in words(said.place) if word.isalpha() and len(word) > 3 and not is_shop_talk(word)]
    if len(facts.projects.all()) > 1 and any(facts.projects.owner_of(stem(word)) == source for word in subject):
        return Belonging(source, Confidence.LOW, "Its subject comes up there alone.", said.evidence(), is_named=True)
    return None


def _contradicted(said: Signals, facts: Facts, source: Project) -> Belonging | None:
    """The entry picks a tool, and in another project the user picked its rival."""
    rivals = {rival for choice in choices(said.entry.text) for rival in rivals_of(choice)} - choices(said.entry.text)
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
            if any(rival in evidence.text.lower() for rival in rivals) and rivals & choices(evidence.text):
                return Belonging(
                    source, Confidence.HIGH, "Elsewhere you chose otherwise.", (*said.evidence(), evidence)
                )
    return None


def _looks_local(said: Signals, facts: Facts, source: Project) -> Belonging | None:
    """Weaker signs: a lower layer confines it, or it holds a name or a figure that only one project knows."""
    if said.receipt.origin in (Origin.ASSISTANT, Origin.TOOL):
        return None  # nobody chose it, for that project or for any other
    text = said.entry.text
    for link in said.receipt.chain[:3] if not said.concludes("procedure") else ():
        lower = facts.store.by_id[link]
        if len(lower.text) < 500 and cues.has("this_project", lower.text) and not cues.has("everywhere", lower.text):
            evidence = (Evidence(f"Line {lower.line} of {lower.file}", lower.text, entry=lower.id), *said.evidence())
            return Belonging(source, Confidence.LOW, "A lower layer confines it to that project.", evidence)
    local = [name for name in own_names(text) if name[0] not in "~-" and facts.projects.owner_of(name) == source]
    if len(facts.projects.all()) > 1:
        local += [found[0].strip() for found in _MEASURE.finditer(said.voice)]
    if choices(text) and any(facts.projects.of(folder) != source for folder in facts.conversations.activity()):
        local += sorted(choices(text))
    if local and not said.is_standing:
        start = text.lower().find(local[0].lower())
        reason = "It came from there alone, and holds a name, a tool or a figure of that project."
        return Belonging(source, Confidence.LOW, reason, said.evidence(), ((start, start + len(local[0])),))
    return None
