"""A second opinion on one entry: its question, and the check of its answer."""

from __future__ import annotations

import json
from dataclasses import replace
from datetime import UTC, datetime

from inspector.codex.rollout_files import RolloutFiles
from inspector.context import Context
from inspector.judge.answers import checked_words, object_with, threads_quoted
from inspector.judge.asking import ask
from inspector.judge.cases import TEXT, TEXTS, record
from inspector.judge.sendable import Sendable, from_template, wording
from inspector.judge.standing import OPINION, packed
from inspector.ledger.verdicts import Row, VerdictTable
from inspector.model import Entry, Evidence, Finding, Progress, Quote, Receipt, Speaker
from inspector.model.verdict import BadAnswer, Opinion, OpinionPlan, Question, Recipient, Soundness
from inspector.text.paths import project_name

_MOST_PIECES, _PIECE_LENGTH, _MEMORY_LENGTH = 12, 1200, 4000
_SCHEMA = record(
    verdict={"type": "string", "enum": list(Soundness)}, reason=TEXT, wording={"type": ["string", "null"]}, quotes=TEXTS
)


def plan_opinion(context: Context, entry: Entry, finding: Finding | None, recipient: Recipient) -> OpinionPlan:
    receipt, sendable = context.receipt(entry), Sendable(context, recipient)
    sendable.learn_from_sources([receipt])
    evidence = _evidence(finding, receipt, sendable)
    case = {
        "memory": sendable.text(wording(entry), _MEMORY_LENGTH),
        "read": "in every task, in every project" if entry.is_sent else "when the agent looks it up",
        "finding": {"rule": finding.rule, "says": sendable.text(finding.message, _PIECE_LENGTH)} if finding else None,
        "evidence": [_fields(piece) for piece in evidence],
    }
    text = from_template("opinion", json.dumps(case, ensure_ascii=False, indent=1))
    question = Question(f"opinion-{entry.id}", text, _SCHEMA, (entry.id,))
    return OpinionPlan(entry.id, finding.rule if finding else None, wording(entry), evidence, question, recipient)


def ask_opinion(context: Context, plan: OpinionPlan, timeout: float | None, progress: Progress | None) -> Opinion:
    exists = RolloutFiles(context.home.path).keys  # as it is before the wait for an answer
    opinion = _read_opinion(ask(context, plan.recipient, plan.question, timeout, progress), plan)
    threads = threads_quoted(opinion, plan.memory, plan.evidence, (), exists)
    row = Row(context.home.layout, OPINION, plan.entry, "", plan.memory, packed(opinion), [], threads)
    VerdictTable(context.ledger).save([row])
    return opinion


def _read_opinion(answer: str, plan: OpinionPlan) -> Opinion:
    judge = plan.recipient.name
    try:
        fields = object_with("verdict", answer)
        verdict = str(fields["verdict"]).strip(" .").lower()
        if verdict not in tuple(Soundness):
            raise BadAnswer(f'"verdict" is not one of {", ".join(Soundness)}')
        words = checked_words(fields, plan.evidence, plan.question.text)
    except BadAnswer as error:
        raise BadAnswer(f"The reply of {judge} was discarded: {error}.") from error
    return Opinion(plan.entry, plan.rule, judge, datetime.now(UTC), Soundness(verdict), *words)


def _evidence(finding: Finding | None, receipt: Receipt, sendable: Sendable) -> tuple[Evidence, ...]:
    """The receipt's quotes, the finding's own evidence, then Codex's reports, each text once."""
    reports = (Evidence("Codex's report", each.text, Speaker.REPORTED, each.thread_id) for each in receipt.reports)
    quotes = [_of_quote(quote, sendable) for quote in receipt.quotes]
    own = finding.evidence if finding else ()
    pieces: dict[str, Evidence] = {}
    for piece in (*quotes[: _MOST_PIECES // 2], *own, *quotes[_MOST_PIECES // 2 :], *reports):
        if len(pieces) < _MOST_PIECES and sendable.may_quote_for(receipt, piece.thread_id):
            text = sendable.text(piece.text, _PIECE_LENGTH, piece.thread_id)
            safe = replace(piece, label=sendable.text(piece.label, 200), text=text)
            pieces.setdefault(safe.text or safe.label, safe)
    return tuple(pieces.values())


def _fields(piece: Evidence) -> dict[str, str]:
    date = f"{piece.time:%Y-%m-%d}" if piece.time else None
    fields = {"about": piece.label, "speaker": piece.speaker, "date": date, "text": piece.text}
    return {name: value for name, value in fields.items() if value}


def _of_quote(quote: Quote, sendable: Sendable) -> Evidence:
    remarks = (
        f"In the project {project_name(quote.project)}" if quote.project else "In a conversation",
        "later withdrawn" if quote.withdrawn else "",
        "pasted from elsewhere" if quote.pasted else "",
    )
    piece = Evidence.of(", ".join(filter(None, remarks)), quote)
    return replace(piece, text=sendable.text(quote.text, _PIECE_LENGTH, quote.thread_id, quote.span))
