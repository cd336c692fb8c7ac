"""A report as people read it. The text, Markdown, HTML and PDF formats only draw these pieces."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from inspector import __version__
from inspector.model import Claim, Decision, Entry, Shelf
from inspector.model.health import Briefing, Check
from inspector.model.history import Version
from inspector.present import wording
from inspector.present.cards import Card, Fact, claim_card
from inspector.present.report import Report
from inspector.text.wording import day, dotted

_MOST_PUSH_BACKS = 2
_OPEN = (Shelf.URGENT, Shelf.UNREVIEWED)
_SHELVES = {
    Shelf.URGENT: ("Could hurt", "Most harmful first."),
    Shelf.UNREVIEWED: ("Unreviewed", "Facts, and no judgement. The most worth reading come first."),
    Shelf.PROJECT: ("Belong to one project", "True of one project, but sent to all of them."),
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

    @property
    def size(self) -> int:
        return len(self.cards) or len(self.rows)


@dataclass(frozen=True)
class Outline:
    title: str
    subtitle: str
    tallies: tuple[str, ...]
    notices: tuple[str, ...]
    sections: tuple[Section, ...]
    footer: str


def outline(report: Report) -> Outline:
    created, problems = report.created.astimezone(), [(each.file, each.message) for each in report.audit.problems]
    sections = [
        *_card_sections(report),
        gone_section(report.gone),
        Section("Could not be read", "Everything else was read.", headers=("File", "Cause"), rows=problems),
        _health_section(report.checks),
        _decisions_section(report),
        _strength_section(report),
        versions_section(report.versions),
    ]
    briefing = _briefing_sections(report.briefing) if report.briefing else ()
    home = "The demo home" if report.is_demo else report.home
    return Outline(
        title="Codex memory audit",
        subtitle=dotted(home, f"{report.layout} store", f"{created.day} {created:%B %Y}"),
        tallies=wording.tallies(report.audit),
        notices=tuple(filter(None, (wording.review_notice(report.audit), *report.notices))),
        sections=(*(section for section in sections if section.size), *briefing),
        footer=f"Codex Memory Inspector {__version__}. {report.privacy}",
    )


def gone_section(gone: Sequence[Decision]) -> Section:
    rows = [(day(each.time), each.detail.get("note") or "flagged", each.text) for each in gone]
    return Section("Flags and notes whose memory has gone", headers=("Date", "Mark", "The memory was"), rows=rows)


def versions_section(versions: Sequence[Version]) -> Section:
    rows = [(str(each.number), day(each.time), each.source.label, wording.version_changes(each)) for each in versions]
    return Section("History", headers=("Version", "Date", "Source", "Changes"), rows=rows, folded=True)


def _card_sections(report: Report) -> Iterator[Section]:
    audit, facts = report.audit, _facts(report)
    open_entries = {finding.entry for finding in audit.findings}

    def card(claim: Claim) -> Card:
        claim = replace(claim, findings=tuple(each for each in claim.findings if each.entry in open_entries))
        more = [fact for entry in (claim.entry, *claim.twins) for fact in facts[entry.id]]
        receipt, highlights = audit.receipts.get(claim.entry.id), report.highlights.get(claim.entry.id, ())
        return claim_card(claim, receipt, report.marks, highlights, more)

    def plain_cards(entries: Sequence[Entry]) -> list[Card]:
        return [card(Claim(entry, (), (), Shelf.HARMLESS)) for entry in entries]

    for shelf, (title, intro) in _SHELVES.items():
        claims = audit.shelf(shelf)
        if shelf is Shelf.PROJECT:
            claims.sort(key=lambda claim: claim.project or "")
        yield Section(title, intro, [*map(card, claims)], folded=shelf not in _OPEN)
    yield Section("Fine", "The review found these sound.", plain_cards(audit.fine), folded=True)
    shown = {entry.id for claim in audit.claims for entry in (claim.entry, *claim.twins)}
    shown |= {entry.id for entry in audit.fine}
    marked = {entry_id for entry_id, marks in report.marks.items() if marks.flagged or marks.notes} - shown
    others = [entry for entry in report.entries.values() if entry.id in marked]
    yield Section("Other flags and notes", cards=plain_cards(others))


def _facts(report: Report) -> defaultdict[str, list[Fact]]:
    facts: defaultdict[str, list[Fact]] = defaultdict(list)
    for opinion in report.opinions:
        facts[opinion.entry].append(("Second opinion", wording.opinion_sentence(opinion)))
    for reach in report.reaches if report.counted and report.counted.indexed else ():
        sentence = wording.reach_sentence(reach.sent, reach.outside, reach.opened, reach.cited)
        turns = [("You pushed back", f"{day(turn.time)}: {turn.text}") for turn in reach.push_backs[:_MOST_PUSH_BACKS]]
        facts[reach.entry] += [("Exposure", sentence), *turns]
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
    return Section("Decisions", headers=("Date", "Fix", "State", "Memory"), rows=rows)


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
    yield Section("What Codex sees", budget, verbatim=summary.text, folded=True)
    if summary.cut:
        yield Section("What the size limit cuts out", "No task gets this part.", verbatim=summary.cut)
    if instructions:
        yield Section("The global AGENTS.md", "Every task gets it too.", verbatim=instructions, folded=True)


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, dict.fromkeys(lines)))
