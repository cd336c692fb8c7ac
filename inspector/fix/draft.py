"""The wording that a reword starts from."""

from __future__ import annotations

from inspector.fix.phrasing import cut
from inspector.model import Entry, Receipt
from inspector.text.clauses import untagged


def draft(entry: Entry, receipt: Receipt, condition: str | None) -> str:
    """If no clause is supported they all stay: that entry is one to demote."""
    unsupported = [clause.span for clause in receipt.clauses if clause.unsupported]
    text = entry.text if len(unsupported) == len(receipt.clauses) else cut(entry.text, unsupported) or entry.text
    if entry.text[:1].isupper() and text.split()[0].isalpha() and text.split()[0].islower():
        text = text[0].upper() + text[1:]
    limit = " ".join((condition or "").split()).strip(" .,;")
    if limit and limit.casefold() not in text.casefold():
        text = f'{untagged(text).rstrip(".。")}, but only as the user put it: "{limit}".'
    return " ".join(text.split()) if text != entry.text else text
