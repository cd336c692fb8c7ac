"""Finds where else a claim stands: in the profile, the index, MEMORY.md, skills, earlier notes and a second layout."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from inspector.codex.home import Home
from inspector.fix.editing import MemoryText
from inspector.fix.edits import remainder
from inspector.fix.phrasing import may_lift_ban
from inspector.model import Entry, Kind, Layer, Receipt, Span
from inspector.model.plan import Request, Twin
from inspector.text.claims import opposed
from inspector.text.clauses import clause_spans, plain, split_rule
from inspector.text.comebacks import follows, is_denial, makes_claims
from inspector.text.quotes import quotations, squeeze
from inspector.text.statements import Likeness, Statement, is_report, statements, terms

_MOST_UNCERTAIN = 12  # for one claim; a longer list would not be read


@dataclass(frozen=True)
class Found:
    """An entry that a plan may edit. `certain` ones start ticked."""

    source: MemoryText
    entry: Entry
    spans: tuple[Span, ...]
    certain: bool
    reason: str

    def twin(self, home: Home, request: Request) -> Twin:
        """In the store that is not shown, ids and names carry their layout, since the ids may be the same."""
        layout, entry = self.source.layout, self.entry
        id_, file = entry.id, entry.file
        if layout is not home.layout:
            id_, file = f"{layout}:{id_}", f"{home.store_path(layout).name}/{file}"
        return Twin(id_, file, entry.line, entry.text, self.spans, is_ticked(id_, request, self.certain), self.reason)


def is_ticked(twin_id: str, request: Request, default: bool) -> bool:
    for fits in (str.__eq__, names_twin):
        for chosen, ticked in ((request.skip, False), (request.also, True)):
            if any(fits(name, twin_id) for name in chosen):
                return ticked
    return default


def names_twin(name: str, twin_id: str) -> bool:
    return bool(name) and any(id_.startswith(name.casefold()) for id_ in (twin_id, twin_id.rpartition(":")[2]))


def find_twins(texts: Sequence[MemoryText], gone: str, instead: str, receipt: Receipt | None) -> list[Found]:
    """The entries that state `gone`, likeliest first: those in the receipt's chain, and those that a search finds."""
    found = sorted(_search(texts, gone, instead, receipt), key=lambda each: -each[0])
    doubtful = [each for likeness, each in found if likeness is Likeness.MAYBE]
    return [each for likeness, each in found if likeness > Likeness.MAYBE] + doubtful[:_MOST_UNCERTAIN]


def _search(
    texts: Sequence[MemoryText], gone: str, instead: str, receipt: Receipt | None
) -> Iterator[tuple[Likeness, Found]]:
    for source in texts:
        for entry in filter(makes_claims, source.entries):
            chained = receipt is not None and entry.id in receipt.chain
            stated = statements(gone, entry.text)
            if receipt is not None and chained:
                stated = _with_receipt(gone, entry.text, stated, receipt)
            stated = [
                each
                for each in stated
                if not is_denial(gone, entry.text, each.span) and not follows(instead, gone, entry.text, each.span)
            ]
            if stated:
                best = max(each.likeness for each in stated)
                spans = tuple(each.span for each in stated if each.likeness is best)
                yield best, Found(source, entry, spans, *_verdict(source, entry, spans, best is Likeness.SURE, chained))


def _with_receipt(claim: str, text: str, stated: list[Statement], receipt: Receipt) -> list[Statement]:
    """For a line that the claim was drawn from. The receipt is a second witness, so fewer shared words will do."""
    wanted, whole, weak = terms(claim), (0, len(text)), receipt.weak
    clauses = {span: terms(text[slice(*span)]) for span in clause_spans(text)}
    foreign = [span for span, own in clauses.items() if len(own) > 1 and len(own & wanted) * 3 < len(own)]
    is_one_claim = not foreign or (len(clauses) == 1 and bool(wanted & clauses[foreign[0]]))
    is_covered = len(wanted & terms(text)) >= max(2, len(wanted) / 3)
    if not weak and is_report(text) and is_one_claim and is_covered and not opposed(claim, text):
        return [Statement(whole, Likeness.SURE)]
    sure = [
        Statement(each.span, Likeness.SURE)
        for each in stated
        if each.likeness is Likeness.SURE
        or (each.likeness is Likeness.LIKELY and not weak and not any(_holds(each.span, span) for span in foreign))
    ]
    return sure or [Statement(whole, Likeness.SURE if _same_lesson(claim, text, receipt) else Likeness.LIKELY)]


def _same_lesson(claim: str, text: str, receipt: Receipt) -> bool:
    """Whether a line draws one conclusion from words of the user's on which the claim itself rests."""
    conclusion = plain(text)[slice(*split_rule(text)[1])]
    if receipt.weak or not is_report(text) or any(joint in conclusion for joint in (";", "；", ". ", "。")):
        return False
    is_whole = all(clause.text in claim for clause in receipt.clauses)
    said = [squeeze(quote.text) for quote in receipt.quotes]
    quoted = [squeeze(text[slice(*span)]) for span in quotations(text)]
    return is_whole and bool(quoted) and all(len(words) > 3 and any(words in each for each in said) for words in quoted)


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _verdict(source: MemoryText, entry: Entry, spans: tuple[Span, ...], sure: bool, chained: bool) -> tuple[bool, str]:
    is_whole = not remainder(entry.text, spans)
    if not sure:
        return False, "the memory was drawn from it, but it may say more" if chained else "may be the same claim"
    if entry.kind is Kind.SKILL:
        return False, "the same claim, in a skill"
    if entry.layer is Layer.NOTES:
        return False, "the same claim, in an earlier note"
    if may_lift_ban(entry.text, spans):
        return False, 'the same claim, but its "never" may cover the rest of the sentence too'
    if is_whole and source.children(entry):
        return False, "the same claim, but the lines under it would go too"
    return True, "the same claim" if is_whole else "holds the same claim; the rest of it stays"
