"""A claim beside its receipt, in pieces that the window, the terminal and each report only have to draw."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from inspector.model import Basis, Claim, Evidence, Finding, Marks, Quote, Receipt, Span
from inspector.present.wording import (
    FLAGGED,
    advice_lines,
    commas,
    file_line,
    judgement,
    origin_sentence,
    quote_caption,
)
from inspector.text.paths import project_name
from inspector.text.wording import count, day, dotted, one_line

Fact = tuple[str, str]  # a label and its words

_MOST_QUOTES = 3
_MOST_CHARACTERS = 4000
_BASES = {Basis.REVIEW: " (reviewed)", Basis.GUESS: " (a guess)"}


@dataclass(frozen=True)
class Excerpt:
    """Somebody's words, with some of them highlighted."""

    text: str
    highlights: tuple[Span, ...] = ()
    caption: str = ""

    def pieces(self) -> list[tuple[str, bool]]:
        """The text in order, each piece with whether it is highlighted."""
        pieces, position = [], 0
        for start, end in sorted(self.highlights):
            if end > position:
                start = max(start, position)
                pieces += [(self.text[position:start], False), (self.text[start:end], True)]
                position = end
        return [piece for piece in (*pieces, (self.text[position:], False)) if piece[0]]


@dataclass(frozen=True)
class Objection:
    """The findings that share one message: a verdict's sentence stands once, under all the faults that it names."""

    findings: tuple[Finding, ...]

    @property
    def label(self) -> str:
        """Such as `overgeneralized (a guess)`."""
        return commas(*(finding.rule for finding in self.findings)) + _BASES.get(self.findings[0].basis, "")

    @property
    def message(self) -> str:
        return self.findings[0].message


@dataclass(frozen=True)
class Card:
    """`harm` is None unless it is proved or reviewed. `facts` hold the advice, notes, twins, strength and the like."""

    id: str
    memory: Excerpt
    harm: int | None
    badge: str
    rules: str
    objections: tuple[Objection, ...]
    consequence: str  # of the most harmful finding
    origin: str
    witnesses: tuple[Excerpt, ...]
    facts: tuple[Fact, ...]
    marked: bool


def claim_card(
    claim: Claim,
    receipt: Receipt | None,
    marks: Mapping[str, Marks],
    highlights: Sequence[Span] = (),
    more_facts: Iterable[Fact] = (),
) -> Card:
    entry, findings = claim.entry, one_for_each_rule(claim.findings, claim.entry.id)
    judged = judgement(claim)
    own_marks = [marks[each.id] for each in (entry, *claim.twins) if each.id in marks]
    flagged = any(each.flagged for each in own_marks)
    notes = [("Your note", note) for each in own_marks for note in each.notes]
    under = [("Stands under", " > ".join(entry.lead_ins))] if entry.lead_ins else []
    verdict = next((finding.verdict for finding in findings if finding.verdict), None)
    quotes = best_quotes(receipt) if receipt else []
    return Card(
        id=entry.id,
        memory=_excerpt(entry.text, file_line(entry), highlights),
        harm=judged.harm,
        badge=dotted(judged.words if findings and judged.words != FLAGGED else "", "flagged" if flagged else ""),
        rules=dotted(commas(*(each.rule for each in findings)), claim.project and project_name(claim.project)),
        objections=objections(findings),
        consequence=max(findings, key=lambda finding: finding.harm).consequence if findings else "",
        origin=origin_sentence(receipt, claim.findings) if receipt else "",
        witnesses=(
            *(_excerpt(each.text, quote_caption(each), [each.span] if each.span else []) for each in quotes),
            *(_excerpt(each.text, commas(each.label, day(each.time))) for each in further(findings, quotes, entry.id)),
        ),
        facts=(*under, *(advice_lines(verdict) if verdict else ()), *notes, *_repeats(claim), *more_facts),
        marked=flagged or bool(notes),
    )


def one_for_each_rule(findings: Iterable[Finding], entry_id: str) -> list[Finding]:
    """A rule that fires on each twin is told once, by its finding about this entry if it has one."""
    chosen: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: finding.entry != entry_id):
        chosen.setdefault(finding.rule, finding)
    return list(chosen.values())


def objections(findings: Iterable[Finding]) -> tuple[Objection, ...]:
    by_message: dict[str, list[Finding]] = {}
    for finding in findings:
        by_message.setdefault(finding.message, []).append(finding)
    return tuple(Objection(tuple(alike)) for alike in by_message.values())


def doubtful_spans(entry_id: str, findings: Sequence[Finding], receipt: Receipt | None) -> list[Span]:
    """The words of an entry that its findings point at, or else those that nothing supports."""
    spans = [span for finding in findings if finding.entry == entry_id for span in finding.spans]
    clauses = receipt.clauses if receipt and findings else ()
    return sorted(set(spans or [clause.span for clause in clauses if clause.unsupported]))


def best_quotes(receipt: Receipt, most: int = _MOST_QUOTES) -> list[Quote]:
    return list({(quote.thread_id, quote.turn, quote.text): quote for quote in receipt.quotes}.values())[:most]


def further(findings: Iterable[Finding], quotes: Iterable[Quote], entry_id: str) -> list[Evidence]:
    """The evidence that is neither the entry itself nor already shown by `quotes`."""
    shown, found = [(quote.thread_id, quote.turn, quote.text) for quote in quotes], []
    for evidence in (each for finding in findings for each in finding.evidence if each.entry != entry_id):
        turn, words = (evidence.thread_id, evidence.turn), evidence.text or evidence.label
        if not any(turn == other[:2] and words in other[2] for other in shown):
            shown.append((*turn, words))
            found.append(evidence)
    return found


def _repeats(claim: Claim) -> list[Fact]:
    if claim.twins and claim.verdict and claim.verdict.theme:
        return [("Theme", claim.verdict.theme), *((file_line(twin), one_line(twin.text)) for twin in claim.twins)]
    return [("Repeated in", commas(*map(file_line, claim.twins)))] if claim.twins else []


def _excerpt(text: str, caption: str, highlights: Sequence[Span] = ()) -> Excerpt:
    if len(text) > _MOST_CHARACTERS:
        text = f"{text[:_MOST_CHARACTERS]}… ({count(len(text) - _MOST_CHARACTERS, 'more character')})"
    return Excerpt(text, tuple(highlights), caption)
