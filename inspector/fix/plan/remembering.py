"""Adds what the user wants remembered, and lists the entries that it repeats or contradicts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from inspector.codex.injection import as_sent
from inspector.context import Context
from inspector.fix.files import change, exact_bytes, exact_text
from inspector.fix.plan.cutting import can_cut
from inspector.fix.plan.notes import REMEMBERED_SLUG, without_claims
from inspector.fix.plan.proposal import Proposal
from inspector.fix.plan.rewriting import limited, remainder
from inspector.fix.plan.twins import Claim, Found
from inspector.history.comebacks import makes_claims
from inspector.model import Entry, InspectorError, Kind
from inspector.model.decision import Retired
from inspector.model.plan import Change
from inspector.projects.ownership import all_among
from inspector.projects.rules import is_rule_file, split_scope
from inspector.storage.files import read_file
from inspector.text.context import in_one_line
from inspector.text.meaning import Candidates, Relation, at_odds, compare, restates

_MOST_COMPARED = 200
_ALIKE = 0.45  # the likeness from which an entry is worth showing, though the comparison is unsure


def remember(proposal: Proposal) -> None:
    wording, project = proposal.request.wording, proposal.request.project
    if proposal.secrets.find(wording):
        proposal.warnings.append("This seems to hold a secret, which Codex would send to its model.")
    _list_related(proposal)
    if project and any(is_rule_file(each.file) and each.text == wording for each in _for_project(proposal)):
        raise InspectorError("The project already has exactly this rule.")
    if project and proposal.withholding.take(project, wording):
        return
    line = limited(wording, [(0, len(wording))], project) if project else wording
    summary = proposal.summary()
    summary = proposal.results().get(summary, summary)
    sent = as_sent(summary.data)
    if line in sent.head + sent.tail and any(in_one_line(entry) == line for entry in summary.entries):
        raise InspectorError("The summary already says exactly this.")
    proposal.preferences.append(f"- {line}")


def overruled_notes(context: Context, wording: str) -> Iterator[Change]:
    """Take back what our earlier notes say against words that are now to hold everywhere."""
    for made in (made for made in context.ledger.decisions() if not made.undone):
        claims = [claim for claim in made.claims if not claim.lead_ins and restates(claim.text, wording)]
        if not claims:
            continue
        path = context.home.store_path() / made.detail["note_file"]
        before = read_file(path)
        after = exact_bytes(without_claims(exact_text(before or b""), claims, context.secrets))
        if before and after != before:
            yield change(context.home, path, before, after or None)


def _list_related(proposal: Proposal) -> None:
    """None starts ticked. Only an entry of the same reach surely repeats or contradicts the new one."""
    wording, project = proposal.request.wording, proposal.request.project
    candidates = Candidates(
        (split_scope(in_one_line(entry))[1], (source, entry))
        for source in proposal.texts
        for entry in source.entries
        if makes_claims(entry) and entry.kind is not Kind.TOPIC
        if not project or all_among(_owners(entry), [project])
    )
    near = dict.fromkeys((*candidates.near(wording), *candidates.ranked(wording, _MOST_COMPARED)))
    for source, entry in sorted(near, key=lambda place: REMEMBERED_SLUG in place[1].file):
        text = split_scope(in_one_line(entry))[1]
        found = compare(wording, text, candidates.weights)
        is_unsure = found.relation is Relation.RELATED and found.likeness >= _ALIKE
        if found.relation is Relation.OPPOSED:
            reason = "contradicts it"
        elif found.holds_part:
            reason = "repeats it" if found.relation is Relation.SAME else "repeats it in part"
        elif is_unsure:
            reason = "may contradict it" if at_odds(wording, text) else "is on the same subject"
        else:
            continue
        spans = found.spans if found.spans and text == entry.text else ((0, len(entry.text)),)
        if project and not _owners(entry):
            reason += ", and holds for every project"
        ticked = (twin.text for twin in proposal.twins.values() if twin.ticked)
        goes_along = REMEMBERED_SLUG in entry.file and entry.text in ticked  # the note of a line that is replaced
        is_sure = not is_unsure and bool(project) == bool(_owners(entry))
        _offer(proposal, Found(source, entry, Claim(wording), spans, reason, goes_along, is_sure))


def _owners(entry: Entry) -> tuple[str, ...]:
    return (owner,) if (owner := split_scope(entry.text)[0]) else entry.projects


def _for_project(proposal: Proposal) -> list[Entry]:
    return [
        entry for source in proposal.texts for entry in source.entries if proposal.request.project in entry.projects
    ]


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
