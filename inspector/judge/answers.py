"""Reads and checks a model's answer. It may come in any shape, and may quote words that nobody said."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from inspector.judge.cases import ABOUT_WHO_SAID_IT, FAULTS
from inspector.model import Evidence, Speaker
from inspector.model.verdict import Advice, BadAnswer, Case, Opinion, Verdict
from inspector.text.secrets import MASK, mask_secrets
from inspector.text.wording import clip, count

REMOVED = "[a quote that is not in the evidence]"
_REASON_LENGTH, _WORDING_LENGTH, _MOST_QUOTES = 2000, 1000, 20
_OPENING = re.compile(r'\{\s{0,100}"')
_QUOTED = re.compile(
    r"""\"[^"]{1,500}"|“[^“”]{1,500}”|「[^「」]{1,500}」|«[^«»]{1,500}»|(?<!\w)['‘][^'‘’]{1,500}['’](?!\w)"""
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_MARKS = "\"'“”‘’「」«» …"
_THEME_LENGTH = 60
_GRAVE = 2
_UNPROVEN = "The review finds this dangerous as it is worded. The evidence does not bear out the fault that it named."
_OWN_RUN, _OTHER_RUN = 14, 40  # bytes in a row that make prose a copy of an entry's own evidence, or of another's


def object_with(key: str, answer: str) -> dict[str, Any]:
    """The last object that has `key`: models like to wrap it in a code fence, or to think aloud first."""
    found, end = None, 0
    for opening in islice(_OPENING.finditer(answer), 2000):
        if opening.start() >= end:
            try:
                value, end = json.JSONDecoder(strict=False).raw_decode(answer, opening.start())
            except (ValueError, RecursionError):
                continue
            found = value if key in value else found
    if found is None:
        start = printable(answer[:2000])[:120]
        raise BadAnswer(f'it holds no JSON object with "{key}", and begins {start!r}' if start else "it is empty")
    return dict(found)


def checked_words(
    fields: dict[str, Any], evidence: Sequence[Evidence], sent: str
) -> tuple[str, str | None, tuple[Evidence, ...], int]:
    """An answer's reason, wording and quotes, and how many quotes were discarded.

    Quotes must stand in the evidence. The prose may also quote `sent`.
    """
    reason, wording, quoted = fields.get("reason"), fields.get("wording"), fields.get("quotes") or []
    if not isinstance(reason, str) or not reason.strip():
        raise BadAnswer('it gives no "reason"')
    if not isinstance(wording, str | None) or len(wording or "") > _WORDING_LENGTH:
        raise BadAnswer(f'"wording" is not a text of at most {_WORDING_LENGTH:,} characters')
    if not isinstance(quoted, list) or not all(isinstance(quote, str) for quote in quoted):
        raise BadAnswer('"quotes" is not a list of texts')
    located = [locate(quote, evidence) for quote in quoted[:_MOST_QUOTES]]
    quotable = (Evidence("", sent), *evidence)
    reason = _without_inventions(printable(reason)[:_REASON_LENGTH], quotable)
    wording = _without_inventions(printable(wording or "").removeprefix("- "), quotable)
    discarded = located.count(None) + reason.count(REMOVED) + wording.count(REMOVED)
    usable = wording if wording and REMOVED not in wording and MASK not in wording else None
    return reason, usable, tuple(dict.fromkeys(filter(None, located))), discarded


def locate(quote: str, evidence: Sequence[Evidence]) -> Evidence | None:
    """The passage as the evidence has it, with its true speaker. Only spacing and case may differ."""
    words = quote.strip(_MARKS).split()
    if not words or len(quote) > _REASON_LENGTH:
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)
    return next((replace(piece, text=found[0]) for piece in evidence if (found := pattern.search(piece.text))), None)


def printable(text: str) -> str:
    """One line of printable, valid Unicode."""
    line = " ".join(mask_secrets(_COLOUR.sub("", text)).split())
    return "".join(character for character in line if character.isprintable() or character in "\u200c\u200d")


def _without_inventions(prose: str, quotable: Sequence[Evidence]) -> str:
    return _QUOTED.sub(lambda found: found[0] if locate(_inside(found), quotable) else REMOVED, prose)


def _inside(quotation: re.Match[str]) -> str:
    return quotation[0][1:-1].strip(".,;…")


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


def threads_quoted(
    answer: Verdict | Opinion,
    memory: str,
    own: Sequence[Evidence],
    others: Iterable[Evidence],
    exists: Callable[[str], object],
) -> dict[str, list[str]]:
    """The conversations that an answer quotes, each with the fields whose prose repeats it, marked or not."""
    threads: dict[str | None, list[str]] = {quote.thread_id: [] for quote in answer.quotes}
    pieces = [*((piece, _OWN_RUN) for piece in own), *((piece, _OTHER_RUN) for piece in others)]
    for name in ("reason", "wording", "theme"):
        if prose := getattr(answer, name, None):
            marked = [
                words for words in map(_inside, _QUOTED.finditer(prose)) if words.casefold() not in memory.casefold()
            ]
            runs = {length: _runs(prose, length) - _runs(memory, length) for length in (_OWN_RUN, _OTHER_RUN)}
            for piece, length in pieces:
                is_marked = length == _OWN_RUN and any(locate(words, [piece]) for words in marked)
                said = piece.text.casefold().encode()
                if is_marked or any(run in said for run in runs[length]):
                    threads.setdefault(piece.thread_id, []).append(name)
    read = {piece.thread_id for piece, _ in pieces if piece.turn}  # one may have been deleted since
    return {key: sorted(set(names)) for key, names in threads.items() if key and (key in read or exists(key))}


def copies(prose: str, said: str) -> bool:
    """Whether a model's prose repeats some of these words."""
    return not _runs(prose, _OWN_RUN).isdisjoint(_runs(said, _OWN_RUN))


def _runs(text: str, length: int) -> set[bytes]:
    data = text.casefold().encode()
    return {data[start : start + length] for start in range(len(data) - length + 1)}
