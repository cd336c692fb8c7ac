"""All that a report holds, as the model's own objects. It is redacted once, and every format is made from it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from inspector import __version__
from inspector.model import (
    MARK_ACTIONS,
    SUMMARY_FILE,
    Audit,
    Decision,
    Entry,
    Finding,
    InspectorError,
    Layout,
    Marks,
    Progress,
    Receipt,
    Span,
    Speaker,
)
from inspector.present import serialise
from inspector.present.cards import doubtful_spans
from inspector.present.redact import shareable, without_secrets
from inspector.present.serialise import Json, moment, pick

if TYPE_CHECKING:
    from inspector.codex.home import Home
    from inspector.fix.fixes import Fixes
    from inspector.health import Health
    from inspector.history.history import History
    from inspector.history.marks import MarkBook
    from inspector.judge import Judge
    from inspector.model.health import Briefing, Check
    from inspector.model.history import Version, Wording
    from inspector.model.plan import Standing
    from inspector.model.usage import Counted, FixEffect, PushBack, Strength
    from inspector.model.verdict import Opinion
    from inspector.model.wish import WishList
    from inspector.present.names import Clues
    from inspector.text.secrets import Secrets
    from inspector.usage.usage import Usage
    from inspector.wishes import Wishes


@dataclass(frozen=True)
class Reach:
    """An entry's exposure, with numbers in place of the lists of threads."""

    entry: str
    sent: int
    outside: int
    opened: int
    cited: int
    push_backs: Sequence[PushBack]


@dataclass(frozen=True)
class Report:
    """`entries` holds all that the audit or a mark is about. The fields from `reaches` on are the background."""

    audit: Audit
    home: str
    layout: Layout
    is_demo: bool
    notices: Sequence[str]
    entries: Mapping[str, Entry]
    highlights: Mapping[str, Sequence[Span]]
    marks: Mapping[str, Marks]
    gone: Sequence[Decision]
    created: datetime
    privacy: str = "Secrets are NOT masked."
    reaches: Sequence[Reach] = ()
    counted: Counted | None = None
    strengths: Sequence[Strength] = ()
    versions: Sequence[Version] = ()
    lineages: Mapping[str, Sequence[Wording]] = field(default_factory=dict)
    checks: Sequence[Check] = ()
    briefing: Briefing | None = None
    fixes: Sequence[Standing] = ()
    effects: Mapping[str, FixEffect] = field(default_factory=dict)  # by the id of the fix
    opinions: Sequence[Opinion] = ()
    wishes: WishList | None = None
    hidden: Mapping[str, str] = field(default_factory=dict)  # names and their stand-ins: for the preview, in no format

    def redacted(self, secrets: Secrets, clues: Clues | None) -> Report:
        """Without secrets. Given `clues`, also without quotes, paths and names."""
        safe, privacy = without_secrets(self, secrets), "Secrets are masked."
        if clues is not None:
            safe, hidden = shareable(safe, clues, safe.audit.receipts, safe._personal())
            safe, privacy = replace(safe, hidden=hidden), "Names, quotes, paths and secrets are hidden."
        unchanged = (key for key in self.highlights if safe.entries[key].text == self.entries[key].text)
        return replace(safe, highlights={key: self.highlights[key] for key in unchanged}, privacy=privacy)

    def _personal(self) -> list[str]:
        """Every wording of the memories that are about the user's private life, and what the review said of them."""
        findings = [finding for finding in self.audit.findings if finding.rule == "sensitive"]
        ids, verdicts = {each.entry for each in findings}, [each.verdict for each in findings if each.verdict]
        texts = [self.entries[key].text for key in ids]
        texts += [each.text for key in ids for each in self.lineages.get(key, ())]
        texts += [words for each in verdicts for words in (each.reason, each.wording) if words]
        return sorted(filter(None, texts), key=len, reverse=True)

    def as_json(self) -> Json:
        return {
            **serialise.audit_json(self.audit, self.notices, self.home, self.layout, self.is_demo),
            "entries": [
                serialise.entry_json(entry, self.marks.get(key)) | {"highlights": self.highlights.get(key, [])}
                for key, entry in self.entries.items()
            ],
            "receipts": [_receipt_json(receipt) for receipt in self.audit.receipts.values()],
            "gone": [serialise.decision_json(decision) for decision in self.gone],
            "created": moment(self.created),
            "version": __version__,
            "exposures": [_reach_json(reach) for reach in self.reaches],
            "counted": self.counted and serialise.counted_json(self.counted),
            "strengths": [serialise.strength_json(strength) for strength in self.strengths],
            "versions": [serialise.version_json(version) for version in self.versions],
            "lineages": [
                {"entry": key, "steps": [{"time": moment(each.since), **pick(each, "change", "text")} for each in line]}
                for key, line in self.lineages.items()
            ],
            "checks": [
                pick(each, "name", "title", "ok", "state", "message", "advice", "details") for each in self.checks
            ],
            "sees": self.briefing and serialise.briefing_json(self.briefing),
            "decisions": [_fix_json(each, self.effects.get(each.decision.id)) for each in self.fixes],
            "opinions": [_opinion_json(opinion) for opinion in self.opinions],
        }


def audit_report(
    audit: Audit, home: Home, is_demo: bool, notices: Sequence[str], book: MarkBook, entry: Callable[[str], Entry]
) -> Report:
    """The audit with the entries that it is about, their receipts, and every flag and note."""
    marks = book.current()
    entries = {each.id: each for claim in audit.claims for each in (claim.entry, *claim.twins)}
    entries |= {each.id: each for each in audit.fine}
    findings: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in audit.findings:
        findings[finding.entry].append(finding)
    entries |= {key: entry(key) for key in (*findings, *marks) if key not in entries}
    # A clause may be cut out of a quotation or a path, where redaction could no longer tell what it is.
    receipts = {key: replace(audit.receipts[key], clauses=(), reports=()) for key in entries if key in audit.receipts}
    return Report(
        audit=replace(audit, receipts=receipts),
        home=str(home.path),
        layout=home.layout,
        is_demo=is_demo,
        notices=(*notices, *audit.notices),
        entries=entries,
        highlights={key: doubtful_spans(key, each, audit.receipts.get(key)) for key, each in findings.items()},
        marks=marks,
        gone=book.gone(),
        created=datetime.now(UTC),
    )


def with_background(
    report: Report,
    usage: Usage,
    history: History,
    health: Health,
    fixes: Fixes,
    judge: Judge,
    wishes: Wishes,
    progress: Progress | None,
) -> Report:
    """Use is counted over the conversations indexed so far."""
    parts: dict[str, Callable[[], dict[str, Any]]] = {
        "Where each memory was sent": lambda: _usage(usage),
        "History": lambda: {"versions": history.versions(), "lineages": history.earlier()},
        "Health": lambda: {"checks": health.checks(), "briefing": _in_one_piece(health.sees())},
        "Decisions": lambda: _decisions(fixes, usage),
        "Opinions": lambda: {"opinions": list(judge.saved().values())},
        "The list of wishes": lambda: {"wishes": replace(wishes.list(progress), dismissed=())},
    }
    for done, (name, gather) in enumerate(parts.items()):
        if progress:
            progress("Writing the report", done, len(parts))
        try:
            report = replace(report, **gather())
        except InspectorError as error:
            report = replace(report, notices=(*report.notices, f"{name} is left out. {error}"))
    return report


def _usage(usage: Usage) -> dict[str, Any]:
    entries = usage.claims(SUMMARY_FILE)
    reaches = [
        Reach(each.entry, len(each.sent), len(each.outside), len(each.opened), len(each.cited), each.push_backs)
        for each in usage.exposures(entries).values()
    ]
    return {"reaches": reaches, "counted": usage.counted(), "strengths": usage.strengths(entries)}


def _in_one_piece(briefing: Briefing) -> Briefing:
    """So that the summary is redacted as the one text that a report shows."""
    summary = replace(briefing.summary, head=briefing.summary.text, marker="", tail="")
    return replace(briefing, summary=summary, agents_files=())


def _decisions(fixes: Fixes, usage: Usage) -> dict[str, Any]:
    standings = [standing for standing in fixes.decisions() if standing.decision.action not in MARK_ACTIONS]
    in_force = [each.decision for each in standings if each.decision.entry and not each.decision.undone]
    return {"fixes": standings, "effects": {decision.id: usage.effect(decision) for decision in in_force}}


def _receipt_json(receipt: Receipt) -> Json:
    fields = serialise.receipt_json(receipt)
    del fields["clauses"]
    for quote, written in zip(receipt.quotes, fields["quotes"], strict=True):
        written["highlights"] = [quote.span] if quote.span else []
    return fields


def _reach_json(reach: Reach) -> Json:
    turns = [pick(each, "thread_id", "turn", "text", "time") | {"speaker": Speaker.USER} for each in reach.push_backs]
    return pick(reach, "entry", "sent", "outside", "opened", "cited") | {"push_backs": turns}


def _fix_json(standing: Standing, effect: FixEffect | None) -> Json:
    counts = ("threads", "sent", "opened", "cited")
    periods = {"before": effect and pick(effect.before, *counts), "after": effect and pick(effect.after, *counts)}
    return serialise.standing_json(standing) | periods


def _opinion_json(opinion: Opinion) -> Json:
    fields = pick(opinion, "entry", "rule", "time", "verdict", "reason", "wording", "label")
    return fields | {"quotes": [serialise.evidence_json(quote) for quote in opinion.quotes]}
