"""The JSON form of the model. Every field is written out here, because each one is a promise to scripts."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from inspector.model import Claim, Decision, Entry, Evidence, Finding, Hit, Marks, Problem, Quote, Receipt, Source

Json = dict[str, Any]


def moment(time: datetime | None) -> str | None:
    """ISO 8601, in UTC."""
    if time is None:
        return None
    try:
        return time.astimezone(UTC).isoformat(timespec="seconds")
    except (OverflowError, OSError, ValueError):
        return time.isoformat(timespec="seconds")


def entry_json(entry: Entry, marks: Marks | None = None) -> Json:
    marks = marks or Marks()
    return {
        "id": entry.id,
        "layer": entry.layer.value,
        "kind": entry.kind.value,
        "file": entry.file,
        "line": entry.line,
        "text": entry.text,
        "lead_ins": list(entry.lead_ins),
        "flagged": marks.flagged,
        "kept": marks.kept,
        "notes": list(marks.notes),
    }


def receipt_json(receipt: Receipt) -> Json:
    return {
        "entry": receipt.entry,
        "origin": receipt.origin.value,
        "sources": [_source_json(source) for source in receipt.sources],
        "quotes": [_quote_json(quote) for quote in receipt.quotes],
        "clauses": [
            {"text": clause.text, "origin": clause.origin.value, "quotes": list(clause.quotes)}
            for clause in receipt.clauses
        ],
        "chain": list(receipt.chain),
        "threads": receipt.threads,
        "projects": list(receipt.projects),
        "first_seen": moment(receipt.first_seen),
        "last_seen": moment(receipt.last_seen),
        "weak": receipt.weak,
    }


def finding_json(finding: Finding) -> Json:
    return {
        "rule": finding.rule,
        "entry": finding.entry,
        "confidence": finding.confidence.value,
        "harm": finding.harm,
        "message": finding.message,
        "consequence": finding.consequence,
        "evidence": [evidence_json(evidence) for evidence in finding.evidence],
        "project": finding.project,
        "basis": finding.basis.value,
        "action": finding.verdict and finding.verdict.action.value,
        "wording": finding.verdict and finding.verdict.wording,
    }


def evidence_json(evidence: Evidence) -> Json:
    return {
        "label": evidence.label,
        "text": evidence.text,
        "speaker": evidence.speaker and evidence.speaker.value,
        "thread_id": evidence.thread_id,
        "turn": evidence.turn,
        "time": moment(evidence.time),
        "entry": evidence.entry,
    }


def claim_json(claim: Claim) -> Json:
    return {
        "entry": claim.entry.id,
        "twins": [twin.id for twin in claim.twins],
        "shelf": claim.shelf.value,
        "harm": claim.harm,
        "project": claim.project,
        "theme": (claim.verdict and claim.verdict.theme) or None,
    }


def problem_json(problem: Problem) -> Json:
    return {"file": problem.file, "message": problem.message}


def hit_json(hit: Hit) -> Json:
    return {
        "entry": hit.entry,
        "thread_id": hit.thread_id,
        "speaker": hit.speaker and hit.speaker.value,
        "snippet": hit.snippet,
        "file": hit.file,
        "turn": hit.turn,
        "project": hit.project,
        "time": moment(hit.time),
    }


def decision_json(decision: Decision) -> Json:
    return {
        "id": decision.id,
        "action": decision.action.value,
        "time": moment(decision.time),
        "entry": decision.entry,
        "file": decision.file,
        "text": decision.text,
        "note": decision.detail.get("note"),
    }


def _source_json(source: Source) -> Json:
    return {
        "thread_id": source.thread_id,
        "rollout_summary": source.rollout_summary,
        "project": source.project,
        "score": round(source.score, 3),
        "time": moment(source.time),
        "has_conversation": source.has_conversation,
    }


def _quote_json(quote: Quote) -> Json:
    return {
        "thread_id": quote.thread_id,
        "speaker": quote.speaker.value,
        "text": quote.text,
        "time": moment(quote.time),
        "turn": quote.turn,
        "project": quote.project,
        "channel": quote.channel.value,
        "withdrawn": quote.withdrawn,
        "pasted": quote.pasted,
        "exact": quote.exact,
    }
