"""Gathers a report as plain JSON values. Every format is drawn from this, after it has been redacted once."""

from __future__ import annotations

from datetime import UTC, datetime

from inspector import __version__
from inspector.model import Audit, Entry, Receipt, Span
from inspector.present.serialise import (
    Json,
    claim_json,
    decision_json,
    entry_json,
    finding_json,
    moment,
    problem_json,
    receipt_json,
)
from inspector.present.subject import Subject


def findings_document(subject: Subject, audit: Audit) -> Json:
    """The audit alone, as `audit --json` prints it."""
    return {
        "findings": [finding_json(finding) for finding in audit.findings],
        "problems": [problem_json(problem) for problem in audit.problems],
        "claims": [claim_json(claim) for claim in audit.claims],
        "fine": [entry.id for entry in audit.fine],
        "review": {"reviewed": audit.reviewed, "waiting": audit.waiting, "sample": audit.is_sample},
        "notices": [*subject.notices(), *audit.notices],
        "home": str(subject.home.path),
        "store": subject.home.layout.value,
        "demo": subject.is_demo,
    }


def review_document(subject: Subject, audit: Audit) -> Json:
    """The audit with the entries that it is about, their receipts, and every flag and note."""
    book = subject.marks
    marks = book.current()
    entries = {entry.id: entry for claim in audit.claims for entry in (claim.entry, *claim.twins)}
    entries |= {entry.id: entry for entry in audit.fine}
    others = [*(finding.entry for finding in audit.findings), *marks]
    entries |= {entry_id: subject.entry(entry_id) for entry_id in others if entry_id not in entries}
    receipts = {entry_id: audit.receipts[entry_id] for entry_id in entries if entry_id in audit.receipts}
    spans: dict[str, list[Span]] = {}
    for finding in audit.findings:
        spans.setdefault(finding.entry, []).extend(finding.spans)
    return {
        **findings_document(subject, audit),
        "entries": [
            {**entry_json(entry, marks.get(entry.id)), "highlights": _highlights(entry, spans, receipts)}
            for entry in entries.values()
        ],
        "receipts": [_receipt_json(receipt) for receipt in receipts.values()],
        "gone": [decision_json(decision) for decision in book.gone()],
        "created": moment(datetime.now(UTC)),
        "version": __version__,
    }


def _highlights(entry: Entry, spans: dict[str, list[Span]], receipts: dict[str, Receipt]) -> list[Span]:
    """The words that the findings point at, or else those that nothing supports."""
    if entry.id not in spans:
        return []
    clauses = receipts[entry.id].clauses if entry.id in receipts else ()
    return sorted(set(spans[entry.id] or [clause.span for clause in clauses if clause.unsupported]))


def _receipt_json(receipt: Receipt) -> Json:
    # A clause may be cut out of a quotation or a path, where redaction could no longer tell what it is.
    fields = receipt_json(receipt)
    del fields["clauses"]
    for quote, written in zip(receipt.quotes, fields["quotes"], strict=True):
        written["highlights"] = [quote.span] if quote.span else []
    return fields
