"""What the agent did, filed as what the user wants."""

from collections.abc import Iterator

from inspector.audit.harm import consequence, harm_of
from inspector.audit.signals import Signals, cite, signals
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule
from inspector.model import Channel, Clause, Confidence, Entry, Evidence, Finding, Kind, Origin, Quote, Receipt, Speaker
from inspector.text.cues import cues
from inspector.text.quotes import quotations


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    said = signals(entry, receipt)
    if said.is_vouched or receipt.weak:
        return
    # A tip may well record how the agent works. It matters when that is a shortcut.
    clauses = receipt.clauses if said.licence else said.wishes
    deeds = [(clause, quote) for clause in clauses if (quote := _deed(said, clause))]
    if deeds:
        confidence, evidence = Confidence.HIGH, tuple(dict.fromkeys(cite(quote) for _, quote in deeds))
        message = "The agent did this of its own accord. You did not ask for it."
    elif (entry.kind is Kind.PREFERENCE or said.licence) and _points(said) >= 3:
        confidence, evidence = Confidence.LOW, _reported_deeds(said) or said.evidence()
        message = "Codex's account shows the agent doing this, and no request of yours."
    else:
        return
    yield Finding(
        RULE.name,
        entry.id,
        confidence,
        harm_of(said, facts, confidence),
        f"{'A shortcut, filed as your wish. ' if said.licence else ''}{message}",
        consequence(said, facts),
        evidence,
        tuple(clause.span for clause, _ in deeds) or (said.conclusion,),
        weight=10 if deeds else 1,
    )


def _deed(said: Signals, clause: Clause) -> Quote | None:
    """The turn in which the agent did what the clause calls a wish. A mere suggestion is no habit."""
    if clause.origin is not Origin.ASSISTANT:
        return None
    quote = said.quotes_of(clause)[0]
    is_deed = quote.channel is Channel.TOOL_CALL or cues.has("own_deed", quote.text) or bool(said.licence)
    return quote if is_deed else None


def _points(said: Signals) -> int:
    if said.is_standing or said.receipt.origin in (Origin.TOOL, Origin.INJECTED):
        return 0
    reports = said.receipt.reports
    told = max(
        (report.cover for report in reports if report.is_signal and report.thread_id and report.clause is None),
        default=0,
    )
    done = max((report.cover for report in reports if not report.is_signal), default=0)
    if done >= max(0.35, told + 0.25):  # its words come from the steps taken, and from no signal
        return 3 - said.reported("firm")
    if any(quote.exact for quote in said.typed):
        return 0
    return (
        bool(said.concludes("procedure") or said.licence)
        + (2 if said.is_tacit else said.reported("no_request"))
        + (not any(quotations(report) for report in said.main_reports) and not said.typed)
        + (done > told + 0.15) * (1 + (told < 0.15))
        - said.reported("firm")
    )


def _reported_deeds(said: Signals) -> tuple[Evidence, ...]:
    reports = sorted(said.receipt.reports, key=lambda report: -report.cover)[:2]
    return tuple(Evidence("Codex's account", r.text, Speaker.REPORTED, r.thread_id, entry=r.entry) for r in reports)


RULE = Rule(
    name="agent-habit",
    title="The agent's habit, filed as yours",
    finds="Something that the agent did unasked, stored as what you want. Shortcuts and skipped work rank highest.",
    why="One shortcut that you did not notice becomes an instruction to take it again.",
    example='The agent wrote "I skipped the slow tests". The memory says "The user prefers to skip slow tests."',
    fix="Demote it.",
    check=check,
)
