"""Has a model rank the lines that reached a task, and checks what it says."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from hashlib import blake2b

from inspector.blame.matching import MOST_SUSPECTS
from inspector.context import Context
from inspector.judge.answers import checked_words, object_with
from inspector.judge.cases import TEXT, TEXTS, record
from inspector.judge.sendable import Sendable, covered, data_line, from_template, gives_orders
from inspector.model import Evidence, InspectorError
from inspector.model.blame import Explanation, Refinement, Suspect
from inspector.model.verdict import BadAnswer, Question, Recipient
from inspector.text.wording import count

_MOST_LINES, _LINE_LENGTH, _MOST_ACTS, _ACT_LENGTH, _PROMPT_LENGTH = 200, 600, 25, 1200, 3000
_SCHEMA = record(suspects={"type": "array", "items": record(line={"type": "integer"}, reason=TEXT, quotes=TEXTS)})


def plan_refinement(context: Context, found: Explanation, recipient: Recipient | None) -> Refinement:
    sendable, thread_id = Sendable(context, recipient), found.thread_id
    if not sendable.may_quote(thread_id):
        raise InspectorError(
            "That thread was held with a local provider or is excluded from memory, so it is not sent."
        )
    lines = tuple(line for line in found.considered[:_MOST_LINES] if not gives_orders(line.text))
    if not lines:
        raise InspectorError("No memory or instruction reached that task, so a model has nothing to rank.")
    sendable.learn_from_sources(context.receipts(covered(context.store)).values())
    whole = context.conversations.full_text
    acts = [replace(act, text=sendable.text(whole(act), _ACT_LENGTH, thread_id)) for act in found.acts[-_MOST_ACTS:]]
    rows = [
        data_line(prompt=sendable.text(found.prompt.text if found.prompt else "", _PROMPT_LENGTH, thread_id)),
        *(data_line(turn=act.number, kind=act.channel, text=act.text) for act in acts),
        *(
            data_line(line=number, source=line.carrier, text=sendable.text(line.text, _LINE_LENGTH, thread_id))
            for number, line in enumerate(lines, 1)
        ),
    ]
    text = from_template("blame", "\n".join(rows))
    name = f"blame-{blake2b(text.encode(), digest_size=6).hexdigest()}"
    return Refinement(found, Question(name, text, _SCHEMA), lines, tuple(acts), recipient)


def read_ranking(plan: Refinement, answer: str, judge: str, today: Callable[[Suspect], Suspect]) -> Explanation:
    """A suspect counts only if it was asked about, and comes with words that the assistant really said."""
    try:
        listed = object_with("suspects", answer)["suspects"]
        if not isinstance(listed, list):
            raise BadAnswer('"suspects" is not a list')
        checked = [_suspect(plan, each) for each in listed]
        if listed and not any(checked):
            raise BadAnswer("none of its suspects names a line that was sent, with a reason and a true quote")
    except BadAnswer as error:
        raise BadAnswer(f"The reply of {judge} was discarded: {error}.") from error
    suspects: dict[tuple[str, str], Suspect] = {}
    for suspect in filter(None, checked):
        suspects.setdefault((suspect.file, suspect.text), suspect)
    notices = plan.explanation.notices
    if discarded := checked.count(None):
        notices += (f"{count(discarded, 'suspect')} of {judge} could not be checked against the turn: left out.",)
    ranked = tuple(map(today, list(suspects.values())[:MOST_SUSPECTS]))
    return replace(plan.explanation, suspects=ranked, notices=notices, judge=judge)


def _suspect(plan: Refinement, fields: object) -> Suspect | None:
    if not isinstance(fields, dict) or type(fields.get("line")) is not int or not 0 < fields["line"] <= len(plan.lines):
        return None
    line = plan.lines[fields["line"] - 1]
    evidence = [Evidence("", act.text, turn=act.number) for act in reversed(plan.acts) if act.number >= line.since]
    try:
        reason, _, quotes, _ = checked_words(fields, evidence, plan.question.text)
    except BadAnswer:
        return None
    return replace(line, reason=reason, quote=quotes[0].text, turn=quotes[0].turn) if quotes else None
