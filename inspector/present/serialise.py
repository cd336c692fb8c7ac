"""The JSON form of the model. Every field is written out here, because each one is a promise to scripts."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from inspector.model import Audit, Claim, Decision, Entry, Evidence, Finding, Hit, Layout, Marks, Problem, Receipt

if TYPE_CHECKING:
    from inspector.extension.rule import Rule
    from inspector.model.health import Briefing, Check, Fate
    from inspector.model.history import Diff, Lineage, Version
    from inspector.model.plan import Standing
    from inspector.model.usage import Counted, Exposure, InPlay, Strength
    from inspector.model.verdict import Opinion, Verdict

Json = dict[str, Any]

_EVENT = ("thread_id", "turn", "time", "project")


def moment(time: datetime | None) -> str | None:
    """ISO 8601, in UTC."""
    if time is None:
        return None
    try:
        return time.astimezone(UTC).isoformat(timespec="seconds")
    except (OverflowError, OSError, ValueError):
        return time.isoformat(timespec="seconds")


def pick(item: object, *names: str) -> Json:
    """The attributes of these names, with times written out."""
    values = {name: getattr(item, name) for name in names}
    return {name: moment(value) if isinstance(value, datetime) else value for name, value in values.items()}


# Entries and the audit


def entry_json(entry: Entry, marks: Marks | None = None) -> Json:
    fields = pick(entry, "id", "layer", "kind", "file", "line", "text", "lead_ins")
    return fields | pick(marks or Marks(), "flagged", "kept", "notes")


def receipt_json(receipt: Receipt) -> Json:
    source_fields = ("thread_id", "rollout_summary", "project", "score", "time", "has_conversation")
    quote_fields = (*_EVENT, "speaker", "text", "channel", "withdrawn", "pasted", "exact")
    return {
        **pick(receipt, "entry", "origin"),
        "sources": [pick(source, *source_fields) | {"score": round(source.score, 3)} for source in receipt.sources],
        "quotes": [pick(quote, *quote_fields) for quote in receipt.quotes],
        "clauses": [pick(clause, "text", "origin", "quotes") for clause in receipt.clauses],
        **pick(receipt, "chain", "threads", "projects", "first_seen", "last_seen", "weak"),
    }


def audit_json(audit: Audit, notices: Sequence[str], home: str, layout: Layout, is_demo: bool) -> Json:
    """What `audit --json` prints, and what the JSON report starts with."""
    return {
        "findings": [_finding_json(finding) for finding in audit.findings],
        "problems": [problem_json(problem) for problem in audit.problems],
        "claims": [_claim_json(claim) for claim in audit.claims],
        "fine": [entry.id for entry in audit.fine],
        "review": {"reviewed": audit.reviewed, "waiting": audit.waiting, "sample": audit.is_sample},
        "notices": list(notices),
        "home": home,
        "store": layout,
        "demo": is_demo,
    }


def _finding_json(finding: Finding) -> Json:
    return {
        **pick(finding, "rule", "entry", "confidence", "harm", "message", "consequence"),
        "evidence": [evidence_json(evidence) for evidence in finding.evidence],
        **pick(finding, "project", "basis"),
        "action": finding.verdict and finding.verdict.action,
        "wording": finding.verdict and finding.verdict.wording,
    }


def _claim_json(claim: Claim) -> Json:
    return {
        "entry": claim.entry.id,
        "twins": [twin.id for twin in claim.twins],
        **pick(claim, "shelf", "harm", "project"),
        "theme": (claim.verdict and claim.verdict.theme) or None,
    }


def evidence_json(evidence: Evidence) -> Json:
    return pick(evidence, "label", "text", "speaker", "thread_id", "turn", "time", "entry")


def problem_json(problem: Problem) -> Json:
    return pick(problem, "file", "message")


def rule_json(rule: Rule) -> Json:
    return pick(rule, "name", "title", "finds", "why", "example", "fix")


def hit_json(hit: Hit) -> Json:
    return pick(hit, "entry", "thread_id", "speaker", "snippet", "file", "turn", "project", "time")


# Decisions, and a model's answers


def decision_json(decision: Decision) -> Json:
    return pick(decision, "id", "action", "time", "entry", "file", "text") | {"note": decision.detail.get("note")}


def standing_json(standing: Standing) -> Json:
    return decision_json(standing.decision) | pick(standing, "state", "reason")


def verdict_json(verdict: Verdict) -> Json:
    fields = pick(verdict, "entry", "rules", "harm", "action", "reason", "wording", "theme", "twins", "judge")
    return fields | {"quotes": [pick(quote, "thread_id", "speaker", "text") for quote in verdict.quotes]}


def opinion_json(opinion: Opinion) -> Json:
    quotes = [pick(quote, "thread_id", "speaker", "text") for quote in opinion.quotes]
    return pick(opinion, "label", "verdict", "reason", "wording", "discarded") | {"quotes": quotes}


# History


def version_json(version: Version) -> Json:
    return pick(version, "number", "time", "source", "partial", "changes")


def lineage_json(lineage: Lineage) -> Json:
    texts = {wording.key: wording.text for wording in lineage.wordings}
    return {
        "steps": [pick(step, "time", "change", "text") for step in lineage.steps],
        "links": [
            {"old": texts[link.old], "new": texts[link.new], **pick(link, "change", "relation")}
            for link in lineage.links
        ],
    }


def diff_json(diff: Diff) -> Json:
    differences = [
        {
            **pick(each, "file", "change"),
            "old": [pick(side, "entry", "text", "spans") for side in each.old],
            "new": [pick(side, "entry", "text", "spans") for side in each.new],
        }
        for each in diff.differences
    ]
    return {"differences": differences, "notices": diff.notices}


# Exposure and strength

_USES = ("sent", "outside", "opened", "cited")
_PERIOD = ("threads", "sent", "opened", "cited", "push_backs")


def counted_json(counted: Counted) -> Json:
    return {"indexed": counted.indexed, "threads": counted.total}


def exposure_counts(exposure: Exposure) -> dict[str, int]:
    return {name: len(getattr(exposure, name)) for name in (*_USES, "push_backs")}


def exposure_json(exposure: Exposure) -> Json:
    fix = exposure.fix
    periods = {"before": pick(fix.before, *_PERIOD), "after": pick(fix.after, *_PERIOD)} if fix else {}
    return {
        **pick(exposure, "entry", "text", "projects"),
        **{name: [pick(use, *_EVENT) for use in getattr(exposure, name)] for name in _USES},
        "push_backs": [pick(turn, *_EVENT, "text") for turn in exposure.push_backs],
        "fix": fix and pick(fix, "decision", "time") | periods,
    }


def in_play_json(in_play: InPlay) -> Json:
    memories = [
        pick(memory, "file", "text", "entry", "sent", "opened", "cited")
        | {"push_backs": [pick(turn, *_EVENT, "text") for turn in memory.push_backs]}
        for memory in in_play.memories
    ]
    return {"thread_id": in_play.thread_id, "memories": memories, "notices": in_play.notices}


def strength_json(strength: Strength) -> Json:
    return pick(strength, "entry", "score", "suggestion", "reasons")


# Health


def check_json(check: Check) -> Json:
    return pick(check, "name", "ok", "state") | {"message": check.text, "figures": dict(check.figures)}


def fate_json(fate: Fate) -> Json:
    return {
        "thread_id": fate.thread.id,
        "title": fate.thread.title,
        "message": f"{fate.message} {fate.advice}".strip(),
        **pick(fate, "outcome", "rollout_summary"),
    }


def agents_files_json(briefing: Briefing) -> Json:
    files = [
        {"path": str(file.path), "global": file.is_global, "sent": bool(file.text), "note": file.note}
        for file in briefing.agents_files
    ]
    return {"project": briefing.project and str(briefing.project), "agents_files": files}


def briefing_json(briefing: Briefing) -> Json:
    summary = briefing.summary
    fields = {"summary": summary.text, "bytes": summary.size, **pick(summary, "limit", "cut", "withheld")}
    return fields | {"instructions": briefing.instructions, "rules": briefing.rules}
