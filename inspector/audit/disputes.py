"""Pairs of entries that contradict each other, and what each pair really is.

Two scopes are no fault. A change of mind is the older entry's fault. Only what is left is a conflict.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from inspector.extension.facts import Facts
from inspector.extension.rule import speaks_for_user
from inspector.model import Entry, Origin, Quote, Receipt, Span, Speaker
from inspector.projects.ownership import origin_folders
from inspector.text.clauses import plain
from inspector.text.context import in_one_line
from inspector.text.cues import cues
from inspector.text.definitions import Definition, definition
from inspector.text.meaning import Candidates, at_odds, contradiction, read
from inspector.text.meaning.stance import negations
from inspector.trace.saved import content

_MOST_PER_ENTRY = 3


@dataclass(frozen=True, slots=True)
class Dispute:
    """`span` is the clause of the faulty entry. With `overruled`, `other` is what the user asked for later."""

    other: Entry
    span: Span
    overruled: bool = False


def disputes(facts: Facts) -> dict[str, Dispute]:
    """By the id of the entry to blame, so that a pair makes one finding."""
    entries = [entry for entry in facts.store.entries if speaks_for_user(entry)]
    candidates = Candidates((read(in_one_line(entry)).conclusion, entry) for entry in entries)
    found: dict[str, Dispute] = {}
    for entry in entries:
        if not facts.remember(("objects", in_one_line(entry)), partial(_can_object, in_one_line(entry))):
            continue
        others = (other for other in candidates.near(entry.text) if other is not entry)
        clashing = [other for other in others if _may_meet(entry, other, facts) and _clash(entry, other, facts)]
        for other in clashing[:_MOST_PER_ENTRY]:
            first, second = sorted((entry, other), key=lambda each: (each.is_sent, each.line))
            if blamed := _settle(first, second, facts):
                found.setdefault(*blamed)
    for first, second in _defined_twice(entries):
        if blamed := _settle(first, second, facts):
            found.setdefault(*blamed)
    return found


def dispute_of(entry: Entry, facts: Facts) -> tuple[Dispute, Receipt] | None:
    """The dispute that the entry is to blame for, and the other entry's receipt."""
    dispute = facts.once(disputes).get(entry.id)
    return (dispute, facts.receipt(dispute.other)) if dispute else None


def contradicted(entry: Entry, text: str, *, loosely: bool = False) -> Span | None:
    """The words of the entry that `text` contradicts, once it is read below its lead-ins."""
    if not entry.lead_ins:
        return contradiction(entry.text, text, loosely=loosely)
    meant = in_one_line(entry)
    span = contradiction(meant, text, loosely=loosely)
    return (0, len(entry.text)) if span and span[1] > len(meant) - len(entry.text) else None


def _clash(entry: Entry, other: Entry, facts: Facts) -> Span | None:
    return facts.remember(("clash", content(entry), content(other)), lambda: contradicted(entry, in_one_line(other)))


def _defined_twice(entries: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Only in the summary: a task group's "workflow" is that of its own task."""
    seen: dict[frozenset[str], tuple[Definition, Entry]] = {}
    for entry in entries:
        if entry.is_sent and (defined := definition(entry.text)):
            other, first = seen.setdefault(defined.name, (defined, entry))
            if defined.disagrees(other):
                yield first, entry


def _can_object(text: str) -> bool:
    """In any clash one side rules something out, or picks a tool or a number."""
    claim = read(read(text).conclusion)
    return bool(claim.numbers or claim.rivals or negations(claim.text)) or cues.has("ruled_out_last", claim.text)


def _may_meet(first: Entry, second: Entry, facts: Facts) -> bool:
    """Whether one task can be handed both. Bullets of MEMORY.md hold for their group's project."""
    if first.is_sent or second.is_sent or first.group == second.group:
        return True
    return _share_a_project(first.projects, second.projects, facts)


def _share_a_project(first: Iterable[str], second: Iterable[str], facts: Facts) -> bool:
    return not set(map(facts.projects.of, first)).isdisjoint(map(facts.projects.of, second))


def _settle(first: Entry, second: Entry, facts: Facts) -> tuple[str, Dispute] | None:
    receipts = {entry: facts.receipt(entry) for entry in (first, second)}
    words = {entry: own_words(entry, receipt) for entry, receipt in receipts.items()}
    if _are_two_scopes(first, second, facts) and not any(
        cues.has("everywhere", quote.text) for quotes in words.values() for quote in quotes
    ):
        return None
    times = {
        entry: max(filter(None, (quote.time for quote in quotes)), default=None) for entry, quotes in words.items()
    }
    one_off = {
        entry: bool(quotes) and all(cues.has("limiter", q.text) for q in quotes) for entry, quotes in words.items()
    }
    for older, newer in ((first, second), (second, first)):
        if _precedes(times[older], times[newer]) and not one_off[newer]:
            return older.id, Dispute(newer, _at_fault(older, newer), overruled=True)

    def standing(entry: Entry) -> tuple[bool, bool]:
        return bool(words[entry]) or receipts[entry].origin is Origin.NOTE, not one_off[entry]

    weaker, other = (first, second) if standing(first) < standing(second) else (second, first)
    return weaker.id, Dispute(other, _at_fault(weaker, other))


def _at_fault(entry: Entry, other: Entry) -> Span:
    return contradicted(entry, in_one_line(other)) or (0, len(entry.text))


def _precedes(first: datetime | None, second: datetime | None) -> bool:
    return first is not None and second is not None and first < second


def _are_two_scopes(first: Entry, second: Entry, facts: Facts) -> bool:
    named = [{project.folder for project in facts.projects.named_in(entry.text)} for entry in (first, second)]
    mine, theirs = (origin_folders(entry, facts.receipt(entry)) for entry in (first, second))
    if first.is_sent != second.is_sent and not (mine and theirs):
        return True  # a project's own rule beside a general one
    this = [cues.has("this_project", plain(entry.text)) and entry.is_sent for entry in (first, second)]
    are_projects = bool(mine and theirs) and all(map(facts.projects.is_project, (*mine, *theirs)))
    return named[0] != named[1] or this[0] != this[1] or (are_projects and not _share_a_project(mine, theirs, facts))


def own_words(entry: Entry, receipt: Receipt) -> list[Quote]:
    """The user's words for an entry, typed or reported. Words for its opposite match too, and are left out."""
    return [
        quote
        for quote in receipt.quotes
        if quote.speaker in (Speaker.USER, Speaker.REPORTED) and not quote.pasted and not _denies(quote, entry)
    ]


def _denies(quote: Quote, entry: Entry) -> bool:
    said = quote.text[slice(*quote.span)] if quote.span else quote.text
    return contradicted(entry, said, loosely=True) is not None or at_odds(in_one_line(entry), said)
