"""Adds what the user wants remembered, and lists the entries that it repeats or contradicts."""

from __future__ import annotations

from dataclasses import replace

from inspector.codex.injection import as_sent
from inspector.fix.plan.cutting import can_cut
from inspector.fix.plan.proposal import Proposal
from inspector.fix.plan.rewriting import limited, remainder
from inspector.fix.plan.twins import Claim, Found
from inspector.history.comebacks import makes_claims
from inspector.model import Entry, InspectorError, Kind
from inspector.model.decision import Retired
from inspector.projects.ownership import all_among
from inspector.text.context import in_one_line
from inspector.text.meaning import Candidates, Relation, at_odds, compare

_MOST_COMPARED = 200
_ALIKE = 0.45  # the likeness from which an entry is worth showing, though the comparison is unsure


def remember(proposal: Proposal) -> None:
    wording, project = proposal.request.wording, proposal.request.project
    if proposal.secrets.find(wording):
        proposal.warnings.append("This seems to hold a secret, which Codex would send to its model.")
    _list_related(proposal)
    line = limited(wording, [(0, len(wording))], project) if project else wording
    summary = proposal.summary()
    summary = proposal.results().get(summary, summary)
    sent = as_sent(summary.data)
    if line in sent.head + sent.tail and any(in_one_line(entry) == line for entry in summary.entries):
        raise InspectorError("The summary already says exactly this.")
    proposal.preferences.append(f"- {line}")


def _list_related(proposal: Proposal) -> None:
    """None starts ticked. A rule for one project replaces nothing that holds for others."""
    wording, project = proposal.request.wording, proposal.request.project
    candidates = Candidates(
        (in_one_line(entry), (source, entry))
        for source in proposal.texts
        for entry in source.entries
        if makes_claims(entry) and entry.kind is not Kind.TOPIC
        if not project or all_among(entry.projects, [project])
    )
    for source, entry in dict.fromkeys((*candidates.near(wording), *candidates.ranked(wording, _MOST_COMPARED))):
        found = compare(wording, in_one_line(entry), candidates.weights)
        is_unsure = found.relation is Relation.RELATED and found.likeness >= _ALIKE
        if found.relation is Relation.OPPOSED:
            reason = "contradicts it"
        elif found.holds_part:
            reason = "repeats it" if found.relation is Relation.SAME else "repeats it in part"
        elif is_unsure:
            reason = "may contradict it" if at_odds(wording, in_one_line(entry)) else "is on the same subject"
        else:
            continue
        spans = found.spans if found.spans and in_one_line(entry) == entry.text else ((0, len(entry.text)),)
        _offer(proposal, Found(source, entry, Claim(wording), spans, reason, False, not is_unsure))


def _offer(proposal: Proposal, found: Found) -> None:
    """Ticking takes out the words in question. Only those that said something else are watched for a comeback."""
    entry, twin = found.entry, proposal.listed(found)
    text = proposal.own_text(twin)
    if text is None:
        text = remainder(entry.text, found.spans)
        text = text if not text or all(can_cut(entry.text, span) for span in found.spans) else entry.text
    proposal.twins[twin.id] = replace(twin, proposal=text)
    if twin.ticked and text != entry.text:
        proposal.write(found.source, entry, text)
        if not found.reason.startswith("repeats"):
            proposal.claims += [
                _retired(entry, entry.text[slice(*span)] if text else entry.text) for span in found.spans
            ]


def _retired(entry: Entry, words: str) -> Retired:
    return Retired(words, entry.text, entry.file, lead_ins=entry.lead_ins)
