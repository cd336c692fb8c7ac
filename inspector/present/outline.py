"""A report as people read it. The text, Markdown, HTML and PDF formats only draw these pieces."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from rich.cells import cell_len

from inspector import __version__
from inspector.model import Claim, Decision, Shelf
from inspector.model.health import Briefing, Check
from inspector.model.history import Version
from inspector.present import wording
from inspector.present.cards import Card, Excerpt, Fact, Objection, claim_card
from inspector.present.first_page import (
    MOST_STEPS,
    OPEN,
    Item,
    fitted,
    missing_wishes,
    open_claims,
    short,
    step,
    verdict,
    wish_item,
)
from inspector.present.places import PATH
from inspector.present.redact import QUOTE
from inspector.present.report import Report
from inspector.text.wording import day, dotted

_MOST_PUSH_BACKS = 2
_BRIEF_FACTS = ("Stands under", "New wording", "Use")
_SHELVES = {
    Shelf.URGENT: ("Could hurt", "Most harmful first."),
    Shelf.PROJECT: ("Belong to one project", "True of one project, but sent to all of them."),
    Shelf.UNREVIEWED: ("Unreviewed", "Facts, and no judgement. The most worth reading come first."),
    Shelf.HARMLESS: ("Harmless", "Not quite right, but unlikely to change what Codex does."),
    Shelf.KEPT: ("Kept", "You accepted these. They return to the queue if their meaning changes."),
}


@dataclass(frozen=True)
class Section:
    """The last column of `rows` is the long one. A `folded` section starts closed wherever that is possible."""

    title: str
    intro: str = ""
    cards: Sequence[Card] = ()
    headers: tuple[str, ...] = ()
    rows: Sequence[Sequence[str]] = ()
    verbatim: str = ""
    folded: bool = False
    items: Sequence[Item] = ()

    @property
    def size(self) -> int:
        return len(self.cards) or len(self.rows) or len(self.items)


@dataclass(frozen=True)
class Outline:
    """All but `sections` makes the first page."""

    title: str
    subtitle: str
    tallies: tuple[str, ...]
    verdict: str
    lead: tuple[Section, ...]
    notices: tuple[str, ...]
    sections: tuple[Section, ...]
    footer: str


def outline(report: Report, parts: Collection[str]) -> Outline:
    """`parts` names what follows the first page."""
    audit, created, cards = report.audit, report.created.astimezone(), _Cards(report)
    wishes = [*map(wish_item, report.wishes.wishes)] if report.wishes else []
    every_part: dict[str, Callable[[], list[Section]]] = {
        "evidence": lambda: [] if "queue" in parts else [cards.evidence()],
        "queue": lambda: [*map(cards.shelf, OPEN)],
        "rest": lambda: [cards.shelf(Shelf.HARMLESS), cards.shelf(Shelf.KEPT), cards.fine()],
        "wishes": lambda: [Section("All your wishes", items=wishes)],
        "notes": lambda: [_marks_section(report), gone_section(report.gone)],
        "health": lambda: [_health_section(report.checks)],
        "changes": lambda: [_decisions_section(report)],
        "strength": lambda: [_strength_section(report)],
        "history": lambda: [versions_section(report.versions)],
        "sees": lambda: [*_briefing_sections(report.briefing)] if report.briefing else [],
    }
    sections = [section for name, make in every_part.items() if name in parts for section in make()]
    problems = [(each.file, each.message) for each in audit.problems]
    sections.append(Section("Could not be read", "Everything else was read.", headers=("File", "Cause"), rows=problems))
    home = "The demo home" if report.is_demo else "" if report.home == PATH else report.home
    return Outline(
        title="Codex memory audit",
        subtitle=dotted(home, f"{report.layout} store", f"{created.day} {created:%B %Y}"),
        tallies=wording.tallies(audit),
        verdict=verdict(audit),
        lead=tuple(_lead(report)),
        notices=tuple(report.notices),
        sections=tuple(section for section in sections if section.size or section.verbatim),
        footer=f"Codex Memory Inspector {__version__}. {report.privacy}",
    )


def _lead(report: Report) -> Iterator[Section]:
    claims = open_claims(report.audit)
    intro = f"The first {MOST_STEPS} of {len(claims):,}." if len(claims) > MOST_STEPS else "" if claims else "Nothing."
    if report.audit.waiting and not report.audit.reviewed:
        intro = f"Start with the review: `codex-inspector judge --all`. {intro if claims else ''}".strip()
    yield Section("What to do", intro, items=[*map(step, claims[:MOST_STEPS])])
    if report.wishes:
        intro, items = missing_wishes(report.wishes)
        yield Section("Wishes that are missing", intro, items=items)


def gone_section(gone: Sequence[Decision]) -> Section:
    rows = [(day(each.time), each.detail.get("note") or "flagged", each.text) for each in gone]
    return Section("Flags and notes whose memory has gone", headers=("Date", "Mark", "The memory was"), rows=rows)


def versions_section(versions: Sequence[Version]) -> Section:
    rows = [(str(each.number), day(each.time), each.source.label, wording.version_changes(each)) for each in versions]
    return Section("History", headers=("Version", "Date", "Source", "Changes"), rows=rows, folded=True)


class _Cards:
    def __init__(self, report: Report) -> None:
        self._report, self._audit, self._facts = report, report.audit, _facts(report)
        self._open = {finding.entry for finding in report.audit.findings}

    def evidence(self) -> Section:
        cards = [self._card(claim) for claim in open_claims(self._audit)[:MOST_STEPS]]
        brief = [_in_short(card, number) for number, card in enumerate(cards, 1)]
        return Section("The evidence", "Each memory as Codex has it, and where it came from.", brief)

    def shelf(self, shelf: Shelf) -> Section:
        return Section(*_SHELVES[shelf], [*map(self._card, self._audit.shelf(shelf))], folded=shelf not in OPEN)

    def fine(self) -> Section:
        cards = [self._card(Claim(entry, (), (), Shelf.HARMLESS)) for entry in self._audit.fine]
        return Section("Fine", "The review found these sound.", cards, folded=True)

    def _card(self, claim: Claim) -> Card:
        report, entry = self._report, claim.entry
        claim = replace(claim, findings=tuple(each for each in claim.findings if each.entry in self._open))
        more = [fact for each in (entry, *claim.twins) for fact in self._facts[each.id]]
        receipt, highlights = self._audit.receipts.get(entry.id), report.highlights.get(entry.id, ())
        return claim_card(claim, receipt, report.marks, highlights, list(dict.fromkeys(more)))


def _in_short(card: Card, number: int) -> Card:
    """Of a bounded height, whatever the store holds."""
    facts = {label: short(words, 300) for label, words in reversed(card.facts) if label in _BRIEF_FACTS}
    objections = [
        Objection(tuple(replace(each, message=short(each.message, 300)) for each in objection.findings))
        for objection in card.objections[:2]
    ]
    return replace(
        card,
        badge=f"{number}. {card.badge}".strip(),
        memory=_cut(card.memory, 380),
        objections=tuple(objections),
        consequence="",
        facts=tuple(reversed(facts.items())),
        witnesses=tuple(_cut(each, 240) for each in card.witnesses[:2] if each.text != QUOTE),
    )


def _cut(words: Excerpt, cells: int) -> Excerpt:
    """The highlighted words stay in sight."""
    text, spans = words.text.replace("\n", " "), words.highlights
    if spans and cell_len(text[: spans[0][1]]) > cells and (start := spans[0][0] - 30) > 0:
        text, spans = f"…{text[start:]}", tuple((begin - start + 1, end - start + 1) for begin, end in spans)
    return Excerpt(fitted(text, cells), tuple(span for span in spans if span[0] >= 0), short(words.caption, 120))


def _marks_section(report: Report) -> Section:
    rows = [
        (
            key,
            _lines("flagged" * marks.flagged, *marks.notes),
            short(wording.instruction(report.entries[key].text), 160),
        )
        for key, marks in report.marks.items()
        if marks.flagged or marks.notes
    ]
    return Section("Your flags and notes", headers=("Id", "Mark", "Memory"), rows=rows)


def _facts(report: Report) -> defaultdict[str, list[Fact]]:
    facts: defaultdict[str, list[Fact]] = defaultdict(list)
    for opinion in report.opinions:
        facts[opinion.entry].append(("Second opinion", wording.opinion_sentence(opinion)))
    for reach in report.reaches if report.counted and report.counted.indexed else ():
        sentence = wording.reach_sentence(reach.sent, reach.outside, reach.opened, reach.cited)
        turns = [("You pushed back", f"{day(turn.time)}: {turn.text}") for turn in reach.push_backs[:_MOST_PUSH_BACKS]]
        facts[reach.entry] += [("Use", sentence), *turns]
    for strength in report.strengths:
        facts[strength.entry].append(("Strength", wording.strength_sentence(strength)))
    for entry_id, (*_, before, now) in report.lineages.items():
        facts[entry_id].append((now.change.capitalize(), f"{day(now.since)}, from: {before.text}"))
    return facts


def _health_section(checks: Sequence[Check]) -> Section:
    healthy = all(check.ok for check in checks)
    intro = "Memory is working." if healthy else "Something about Codex's memory needs a look."
    rows = [(each.state.value, each.title, _lines(each.message, *each.details, each.advice)) for each in checks]
    return Section("Health", intro, headers=("State", "Check", "Result"), rows=rows, folded=healthy)


def _decisions_section(report: Report) -> Section:
    rows = []
    for standing in report.fixes:
        decision, effect = standing.decision, report.effects.get(standing.decision.id)
        text = _lines(decision.text, standing.reason, wording.effect_sentence(effect) if effect else "")
        rows.append((day(decision.time), decision.action.value, standing.state.value, text))
    return Section("Your changes", headers=("Date", "Fix", "State", "Memory"), rows=rows)


def _strength_section(report: Report) -> Section:
    texts = {entry.id: entry.text for entry in report.entries.values()}
    rows = [
        (f"{each.score:.2f}", _lines(texts.get(each.entry, each.entry), " ".join(each.reasons)))
        for each in report.strengths
    ]
    rest = "" if report.counted and report.counted.complete else " `codex-inspector exposure` reads the rest."
    intro = f"{report.counted}{rest} {wording.CITATION_CAVEAT}"
    return Section("Strength", intro, headers=("Score", "The memory, and why"), rows=rows, folded=True)


def _briefing_sections(briefing: Briefing) -> Iterator[Section]:
    summary, instructions = briefing.summary, briefing.instructions
    budget = summary.withheld or f"The next task gets this summary: {summary.size:,} of {summary.limit:,} bytes."
    yield Section("What Codex sees", budget, verbatim=summary.text or "(nothing)", folded=True)
    if summary.cut:
        yield Section("What the size limit cuts out", "No task gets this part.", verbatim=summary.cut)
    if instructions:
        yield Section("The global AGENTS.md", "Every task gets it too.", verbatim=instructions, folded=True)


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, dict.fromkeys(lines)))
