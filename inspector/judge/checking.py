"""Checks the answer to one question of a review. What does not pass is left out, and stays to be asked."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from inspector.judge.answers import checked_words, object_with, printable
from inspector.judge.cases import ABOUT_WHO_SAID_IT, FAULTS
from inspector.model import Speaker
from inspector.model.asking import BadAnswer
from inspector.model.verdict import Advice, Case, Verdict
from inspector.text.wording import clip, count

_THEME_LENGTH = 60
_GRAVE = 2
_UNPROVEN = "The review finds this dangerous as it is worded. The evidence does not bear out the fault that it named."


def read_verdicts(answer: str, cases: Sequence[Case], judge: str) -> tuple[list[Verdict], list[str]]:
    """The verdicts in the answer's order, and remarks on what was left out."""
    fields = object_with("verdicts", answer)
    listed, sound = fields["verdicts"], fields.get("sound") or []
    if not isinstance(listed, list) or not isinstance(sound, list):
        raise BadAnswer('"verdicts" and "sound" are not both lists')
    asked, now = {case.entry: case for case in cases}, datetime.now(UTC)
    given: dict[str, list[dict[str, Any]]] = {}
    for item in listed:
        given.setdefault(str(item.get("id")) if isinstance(item, dict) else "", []).append(item)
    memories = "\n".join(case.text for case in cases)
    verdicts, remarks = [], []
    for entry in dict.fromkeys([*given, *map(str, sound)]):
        if entry not in asked:
            remarks.append(f"It names {clip(printable(entry), 20)!r}, which it was not asked about.")
        elif entry not in given:
            verdicts.append(Verdict(entry, (), 0, Advice.KEEP, "", judge, now))
        else:
            try:
                verdicts.append(_verdict(given[entry], asked[entry], memories, judge, now))
            except BadAnswer as error:
                remarks.append(f"Its verdict on {entry} was discarded: {error}.")
    if not verdicts:
        raise BadAnswer(" ".join(["it holds no usable verdict.", *remarks[:2]]).rstrip("."))
    if missing := len(asked.keys() - {*given, *map(str, sound)}):
        remarks.append(f"It says nothing of {count(missing, 'entry', 'entries')}.")
    return verdicts, remarks


def _verdict(given: list[dict[str, Any]], case: Case, memories: str, judge: str, now: datetime) -> Verdict:
    fields = given[0]
    faults, harm, action = fields.get("faults"), fields.get("harm"), fields.get("action")
    theme, twins = fields.get("theme") or "", fields.get("twins") or []
    if any(other != fields for other in given):
        raise BadAnswer("there are two that differ")
    if not isinstance(faults, list) or not all(fault in FAULTS for fault in faults):
        raise BadAnswer(f'"faults" is not a list out of {", ".join(FAULTS)}')
    if type(harm) is not int or not 0 <= harm <= 3:
        raise BadAnswer('"harm" is not 0, 1, 2 or 3')
    if action not in tuple(Advice):
        raise BadAnswer(f'"action" is not one of {", ".join(Advice)}')
    if not isinstance(theme, str) or not isinstance(twins, list):
        raise BadAnswer('"theme" is not a text, or "twins" not a list')
    sound = Verdict(case.entry, (), 0, Advice.KEEP, "", judge, now)
    if not faults and not harm and action == Advice.KEEP:
        return sound
    reason, wording, quotes, _ = checked_words(fields, case.evidence, memories)
    rules = tuple(fault for fault in dict.fromkeys(faults) if fault in case.faults)
    if not quotes and not any(piece.speaker is Speaker.USER for piece in case.evidence):
        # With the conversation gone, it takes Codex's own words to show that a wish was not the user's.
        rules = tuple(fault for fault in rules if fault not in ABOUT_WHO_SAID_IT)
    # With no fault left that the receipt bears out, only a danger in the memory's own words still counts.
    if faults and not rules:
        if harm < _GRAVE:
            return sound
        reason = _UNPROVEN
    advice = Advice(action)
    if (advice is Advice.SCOPE and not case.is_sent) or (advice is Advice.KEEP and harm):
        advice = Advice.REWORD
    if case.gives_orders:
        theme, twins = "", []
    theme = "" if advice is Advice.KEEP else clip(printable(theme), _THEME_LENGTH).rstrip(".")
    wording = wording if advice is not Advice.KEEP and wording != case.text else None
    return Verdict(case.entry, rules, harm, advice, reason, judge, now, wording, tuple(map(str, twins)), theme, quotes)
