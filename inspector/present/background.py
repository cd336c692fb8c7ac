"""What an exported report holds beyond the audit: history, exposure, strength, health, decisions and opinions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from inspector.model import MARK_ACTIONS, SUMMARY_FILE, InspectorError, Progress, Speaker
from inspector.present.serialise import Json, decision_json, evidence_json, moment
from inspector.present.subject import Subject

if TYPE_CHECKING:
    from inspector.model.usage import Exposure, Period
    from inspector.model.verdict import Opinion


def add_background(document: Json, subject: Subject, progress: Progress | None = None) -> None:
    """It counts over the conversations read so far, and never waits for the whole index."""
    parts = {"Exposure": _usage, "History": _history, "Health": _health, "Decisions": _decisions, "Opinions": _opinions}
    for done, (name, part) in enumerate(parts.items()):
        if progress:
            progress("Writing the report", done, len(parts))
        try:
            document |= part(subject)
        except InspectorError as error:
            document["notices"].append(f"{name} is left out. {error}")


def _usage(subject: Subject) -> Json:
    usage = subject.usage
    entries = usage.claims(SUMMARY_FILE)
    exposures, counted = usage.exposures(entries), usage.counted()
    return {
        "exposures": [_exposure_json(exposure) for exposure in exposures.values()],
        "counted": {"indexed": counted.indexed, "threads": counted.total},
        "strengths": [
            {"entry": each.entry, "score": each.score, "suggestion": each.suggestion, "reasons": list(each.reasons)}
            for each in usage.strengths(entries)
        ],
    }


def _exposure_json(exposure: Exposure) -> Json:
    return {
        "entry": exposure.entry,
        "sent": len(exposure.sent),
        "outside": len(exposure.outside),
        "opened": len(exposure.opened),
        "cited": len(exposure.cited),
        "push_backs": [
            {
                "thread_id": each.thread_id,
                "turn": each.turn,
                "speaker": Speaker.USER.value,
                "text": each.text,
                "time": moment(each.time),
            }
            for each in exposure.push_backs
        ],
    }


def _history(subject: Subject) -> Json:
    history = subject.history
    return {
        "versions": [
            {
                "number": version.number,
                "time": moment(version.time),
                "source": version.source.value,
                "partial": version.partial,
                "changes": {change.value: number for change, number in version.changes.items()},
            }
            for version in history.versions()
        ],
        "lineages": [
            {
                "entry": entry_id,
                "steps": [
                    {"time": moment(each.since), "change": each.change.value, "text": each.text} for each in line
                ],
            }
            for entry_id, line in history.earlier().items()
        ],
    }


def _health(subject: Subject) -> Json:
    health = subject.health
    briefing = health.sees()
    summary = briefing.summary
    return {
        "checks": [
            {
                "name": check.name,
                "title": check.title,
                "ok": check.ok,
                "state": check.state.value,
                "message": check.message,
                "advice": check.advice,
                "details": list(check.details),
            }
            for check in health.checks()
        ],
        "sees": {
            "summary": summary.text,
            "bytes": summary.size,
            "limit": summary.limit,
            "cut": summary.cut,
            "withheld": summary.withheld,
            "instructions": briefing.instructions,
        },
    }


def _decisions(subject: Subject) -> Json:
    fixes = [standing for standing in subject.fixes.decisions() if standing.decision.action not in MARK_ACTIONS]
    usage, rows = subject.usage, []
    for standing in fixes:
        effect = usage.effect(standing.decision) if standing.decision.entry and not standing.decision.undone else None
        rows.append(
            {
                **decision_json(standing.decision),
                "state": standing.state.value,
                "reason": standing.reason,
                "before": effect and _period_json(effect.before),
                "after": effect and _period_json(effect.after),
            }
        )
    return {"decisions": rows}


def _period_json(period: Period) -> Json:
    return {"threads": period.threads, "sent": period.sent, "opened": period.opened, "cited": period.cited}


def _opinions(subject: Subject) -> Json:
    return {"opinions": [_opinion_json(opinion) for opinion in subject.judge.saved().values()]}


def _opinion_json(opinion: Opinion) -> Json:
    return {
        "entry": opinion.entry,
        "rule": opinion.rule,
        "time": moment(opinion.time),
        "verdict": opinion.verdict.value,
        "reason": opinion.reason,
        "wording": opinion.wording,
        "quotes": [evidence_json(quote) for quote in opinion.quotes],
        "label": opinion.label,
    }
