"""The wording that a reword starts from."""

from __future__ import annotations

from inspector.fix.plan.parts import can_cut
from inspector.fix.plan.phrasing import cut
from inspector.model import Entry, Receipt
from inspector.text.clauses import untagged
from inspector.text.cues import cues

_CONDITIONS = ("only", "when", "if", "unless", "until", "while", "except", "as", "provided")


def draft(entry: Entry, receipt: Receipt, condition: str | None) -> str:
    """If no clause is supported they all stay: that entry is one to demote."""
    unsupported = [clause.span for clause in receipt.clauses if clause.unsupported]
    loose = [span for span in unsupported if can_cut(entry.text, span)]
    text = entry.text if len(unsupported) == len(receipt.clauses) else cut(entry.text, loose) or entry.text
    if entry.text[:1].isupper() and text.split()[0].isalpha() and text.split()[0].islower():
        text = text[0].upper() + text[1:]
    limit = " ".join((condition or "").split()).strip(" .,;")
    if limit and limit.casefold() not in text.casefold():
        rule = untagged(text).rstrip(".。")
        is_condition = limit.split()[0].casefold() in _CONDITIONS and not cues.has("one_occasion", limit)
        once = f'but only when the user asks for it in that task (they once said "{limit}")'
        text = f"{rule}, {limit[0].lower() + limit[1:] if is_condition else once}."
    return " ".join(text.split()) if text != entry.text else text
