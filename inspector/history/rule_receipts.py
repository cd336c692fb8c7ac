"""Where a withheld rule came from."""

from __future__ import annotations

from dataclasses import replace

from inspector.context import Context
from inspector.model import SUMMARY_FILE, Action, Entry, Origin, Receipt
from inspector.projects.rules import is_rule_file


def receipt_of(context: Context, entry: Entry) -> Receipt:
    """Any entry's receipt. A withheld rule is traced as if it stood in the summary. Restricting it also changed the
    lines that it was drawn from, so where the trail is lost, the gist that its decision kept stands in."""
    if not is_rule_file(entry.file):
        return context.receipt(entry)
    traced = context.receipt(replace(entry, file=SUMMARY_FILE, projects=()))
    for made in (made for made in reversed(context.ledger.decisions()) if not made.undone):
        if made.action is Action.REMEMBER and made.text == entry.text:
            return Receipt(entry.id, Origin.NOTE)
        for claim in made.claims:
            if claim.text == entry.text and claim.receipt and not traced.quotes:
                return replace(traced, origin=Origin(claim.receipt["origin"]), quotes=tuple(claim.quotes))
    return traced
