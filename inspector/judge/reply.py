"""Checks a judge's reply. A model may answer in any shape, and may quote words that nobody said."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from inspector.model import Evidence, InspectorError
from inspector.model.opinion import Opinion, Question, Verdict
from inspector.text.secrets import mask_secrets

REMOVED = "[a quote that is not in the evidence]"
_REASON_LENGTH, _WORDING_LENGTH, _MOST_QUOTES = 2000, 1000, 20
_OPENING = re.compile(r'\{\s{0,100}"')
_QUOTED = re.compile(
    r"""\"[^"]{1,500}"|“[^“”]{1,500}”|「[^「」]{1,500}」|«[^«»]{1,500}»|(?<!\w)['‘][^'‘’]{1,500}['’](?!\w)"""
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_MARKS = "\"'“”‘’「」«» "


def read(answer: str, question: Question) -> Opinion:
    fields = _object_in(answer, question.judge)
    verdict, reason = fields["verdict"], fields.get("reason")
    wording, quoted = fields.get("wording"), fields.get("quotes") or []
    verdict = verdict.strip(" .").lower() if isinstance(verdict, str) else None
    if verdict is None or verdict not in tuple(Verdict):
        raise _invalid(question.judge, f'"verdict" is not one of {", ".join(Verdict)}')
    if not isinstance(reason, str) or not reason.strip():
        raise _invalid(question.judge, 'it gives no "reason"')
    if not isinstance(wording, str | None) or len(wording or "") > _WORDING_LENGTH:
        raise _invalid(question.judge, f'"wording" is not a text of at most {_WORDING_LENGTH:,} characters')
    if not isinstance(quoted, list) or not all(isinstance(quote, str) for quote in quoted):
        raise _invalid(question.judge, '"quotes" is not a list of texts')
    located = [_locate(quote, question.evidence) for quote in quoted[:_MOST_QUOTES]]
    reason, removed = _without_inventions(_plain(reason)[:_REASON_LENGTH], question)
    wording, invented = _without_inventions(_plain(wording or "").removeprefix("- "), question)
    return Opinion(
        question.entry,
        question.rule,
        question.judge,
        datetime.now(UTC),
        Verdict(verdict),
        reason,
        wording if wording and not invented else None,  # an invented quote must not find its way into memory
        tuple(dict.fromkeys(filter(None, located))),
        located.count(None) + removed + invented,
    )


def _object_in(answer: str, judge: str) -> dict[str, Any]:
    """The last object with a verdict: models like to wrap it in a code fence, or to think aloud first."""
    found, end = None, 0
    for opening in islice(_OPENING.finditer(answer), 200):
        if opening.start() >= end:
            try:
                value, end = json.JSONDecoder(strict=False).raw_decode(answer, opening.start())
            except (ValueError, RecursionError):
                continue
            found = value if "verdict" in value else found
    if found is None:
        start = _plain(answer[:2000])[:120]
        raise _invalid(
            judge, f'it holds no JSON object with a "verdict", and begins {start!r}' if start else "it is empty"
        )
    return dict(found)


def _locate(quote: str, evidence: tuple[Evidence, ...]) -> Evidence | None:
    """The passage as the evidence has it, with its true speaker. Only spacing and case may differ."""
    words = quote.strip(_MARKS).split()
    if not words or len(quote) > _REASON_LENGTH:
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)
    return next((replace(piece, text=found[0]) for piece in evidence if (found := pattern.search(piece.text))), None)


def _without_inventions(text: str, question: Question) -> tuple[str, int]:
    """Prose may quote anything that was sent, the memory included, but nothing else."""
    sent = (Evidence("", question.prompt), *question.evidence)
    checked = _QUOTED.sub(lambda found: found[0] if _locate(found[0][1:-1].strip(".,;…"), sent) else REMOVED, text)
    return checked, checked.count(REMOVED)


def _plain(text: str) -> str:
    """One line of printable, valid Unicode."""
    line = " ".join(mask_secrets(_COLOUR.sub("", text)).split())
    return "".join(character for character in line if character.isprintable() or character in "\u200c\u200d")


def _invalid(judge: str, why: str) -> InspectorError:
    return InspectorError(f"The reply of {judge} was discarded: {why}.")
