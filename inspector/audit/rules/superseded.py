"""The user has since said otherwise."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from inspector.audit.disputes import contradicted, dispute_of, disputes, own_words
from inspector.audit.exhibits import misleading, of_entry, of_quote, of_turn, reach, shown
from inspector.codex.references import note_time
from inspector.extension.facts import Facts
from inspector.extension.rule import Rule
from inspector.model import Confidence, Entry, Evidence, Finding, Kind, Origin, Quote, Receipt, Span, Speaker
from inspector.projects.ownership import origin_folders
from inspector.text.clauses import sentence_spans
from inspector.text.context import in_one_line
from inspector.text.cues import cues
from inspector.text.meaning import Candidates, at_odds, contradiction, read, rivals_of
from inspector.text.paths import is_project
from inspector.text.quotes import quotations
from inspector.text.tokens import tokens
from inspector.text.turnabouts import Turnabout, turnabout_in

Case = tuple[Confidence, str, tuple[Evidence, ...], Span | None]


_LONGEST_TURN = 2000  # characters; more is a paste
_MOST_PER_ENTRY = 5
_MEANS = re.compile(r"(?:\b(?:use|using|with|prefers?|via) |用 ?)`?(\w{2,40})", re.IGNORECASE | re.ASCII)
# Codex writes a note about the user, and a change of mind is read in the user's own voice.
_PREFERS = re.compile(r"\bprefers? (\S{1,40}) (?:over|to(?= [A-Z]))")
_THIRD_PERSON = re.compile(r"(?<=no longer )(use|want|need)s\b")
_MEDIUM = re.compile(r"\b(?:[Uu]se|as|to|in|through) (?:the )?`?([A-Z]\w{1,40})(?: ([A-Z]\w{1,40}))?")


@dataclass(frozen=True, slots=True)
class Change:
    """A turnabout, with when and where it was said."""

    said: Turnabout
    time: datetime
    folders: tuple[str, ...]
    is_everywhere: bool
    evidence: Evidence
    note: Entry | None = None

    def is_source_of(self, quote: Quote) -> bool:
        return (quote.thread_id, quote.turn) == (self.evidence.thread_id, self.evidence.turn)


class Changes:
    """Use it through `facts.once(Changes)`."""

    def __init__(self, facts: Facts) -> None:
        changes = sorted(
            (*_typed(facts), *_reported(facts), *_noted(facts)), key=lambda change: change.time, reverse=True
        )
        self._is_empty = not changes
        self._by_words = Candidates((change.said.order, change) for change in changes)
        self._by_name: dict[str, list[Change]] = {}
        for change in changes:
            for name in change.said.given_up:
                self._by_name.setdefault(name, []).append(change)

    def against(self, entry: Entry) -> Iterator[tuple[Change, Span | None]]:
        """Newest first, each with the words of the entry that it overrules. The caller weighs time and place."""
        if self._is_empty:
            return
        claim = read(entry.text).conclusion
        for name in sorted(_chosen(read(in_one_line(entry)).conclusion) & _chosen(claim) & self._by_name.keys()):
            for change in self._by_name[name][:_MOST_PER_ENTRY]:
                if change.said.given_up[name] <= tokens(entry.text):
                    found = re.search(rf"\b{re.escape(name)}\b", entry.text[entry.text.rfind(claim) :], re.IGNORECASE)
                    start = entry.text.rfind(claim) + found.start() if found else 0
                    yield change, (start, start + len(name)) if found else None
        for change in self._by_words.near(entry.text):
            if span := contradicted(entry, change.said.order):
                yield change, span


def _chosen(claim: str) -> set[str]:
    """The tools and formats that an entry tells Codex to use. One that speaks of a change already knows of it."""
    if cues.has("abandoned", claim) or cues.has("for_good", claim):
        return set()
    named = [*read(claim).choices, *_MEANS.findall(claim), *(name for pair in _MEDIUM.findall(claim) for name in pair)]
    picked = {name.lower() for name in named if tokens(name) and tokens(name) <= read(claim).wanted}
    return {name for name in picked if not rivals_of(name) & picked}


def _typed(facts: Facts) -> Iterator[Change]:
    for turn in facts.typed([*cues.classes["for_good"], *cues.classes["correcting"]]):
        if turn.time and not turn.withdrawn and len(turn.text) <= _LONGEST_TURN and "```" not in turn.text:
            thread = facts.conversations.thread(turn.thread_id)
            for span in sentence_spans(turn.text):
                evidence = of_turn("Later", turn, span)
                yield from _change(turn.text, span, turn.time, thread.cwd if thread else None, evidence)


def _reported(facts: Facts) -> Iterator[Change]:
    """Where the conversation is gone, the words that Codex quoted from it."""
    for summary in facts.store.summaries:
        signals = [entry for entry in summary.entries if entry.kind is Kind.SIGNAL and cues.has("for_good", entry.text)]
        if signals and summary.updated and not (summary.thread_id and facts.conversations.turns(summary.thread_id)):
            for entry in signals:
                label, text = "Later, in Codex’s account", shown(entry.text)
                evidence = Evidence(label, text, Speaker.REPORTED, summary.thread_id, None, summary.updated, entry.id)
                for said in (entry.text[slice(*span)] for span in quotations(entry.text)):
                    for span in sentence_spans(said):
                        yield from _change(said, span, summary.updated, summary.cwd, evidence)


def _noted(facts: Facts) -> Iterator[Change]:
    """A note is meant to last, whether or not it says so. It holds everywhere, unless it names a place."""
    for note in facts.store.entries:
        if note.kind is Kind.NOTE and not note.is_own_note and (time := note_time(note.file)):
            text = _THIRD_PERSON.sub(r"\1", _PREFERS.sub(r"use \1 instead of", in_one_line(note)))
            for span in sentence_spans(text) if len(text) <= _LONGEST_TURN else ():
                if said := turnabout_in(text, span) or _standing_order(text[slice(*span)]):
                    folders = tuple(project.folder for project in facts.projects.named_in(text))
                    is_everywhere = not folders and not cues.has("this_project", text)
                    evidence = replace(of_entry("A later note", note), time=time)
                    yield Change(said, time, folders, is_everywhere, evidence, note)


def _standing_order(sentence: str) -> Turnabout | None:
    lasting = f"From now on, {sentence}"
    said = turnabout_in(lasting, (0, len(lasting)))
    return replace(said, is_lasting=False) if said else None


def _change(text: str, span: Span, time: datetime, cwd: str | None, evidence: Evidence) -> Iterator[Change]:
    if turnabout := turnabout_in(text, span):
        is_chat = cwd is not None and not is_project(cwd)
        is_everywhere = (is_chat or cues.has("everywhere", text)) and not cues.has("this_project", text)
        yield Change(turnabout, time, (cwd,) if cwd else (), is_everywhere, evidence)


def check(entry: Entry, receipt: Receipt, facts: Facts) -> Iterator[Finding]:
    if case := _said_otherwise(entry, receipt, facts) or _taken_back(entry, receipt, facts) or _overruled(entry, facts):
        confidence, message, evidence, span = case
        yield Finding(
            RULE.name,
            entry.id,
            confidence=confidence,
            harm=misleading(entry, confidence),
            message=message,
            consequence=f"{reach(entry)}, Codex will go back to what you gave up.",
            evidence=evidence,
            spans=(span,) if span else (),
            weight=2,
        )


def _said_otherwise(entry: Entry, receipt: Receipt, facts: Facts) -> Case | None:
    for change, span in facts.once(Changes).against(entry):
        words = [quote for quote in own_words(entry, receipt) if not change.is_source_of(quote)]
        notes = _notes_behind(receipt, facts)
        if change.note and change.note.file in notes and not change.said.is_lasting:
            continue
        noted = (time for file, time in notes.items() if not (change.note and file == change.note.file))
        learnt = max(filter(None, (_last_confirmed(words, receipt, change), *noted)), default=None)
        places = set(map(facts.projects.of, origin_folders(entry, receipt)))
        is_its_place = bool(places) and places <= set(map(facts.projects.of, change.folders))
        is_later = learnt is not None and learnt < change.time and (is_its_place or change.is_everywhere)
        is_firm = change.said.is_lasting and (change.evidence.speaker is Speaker.USER or change.note is not None)
        # An entry whose sources have all expired is most likely the older of the two.
        is_orphan = not receipt.sources and learnt is None and (change.note or receipt.origin is not Origin.NOTE)
        if is_later or (is_firm and entry.is_sent and is_orphan):
            before = (of_quote("Before", quote) for quote in words[:1])
            return (
                Confidence.HIGH if is_later and is_firm else Confidence.LOW,
                _message(change, is_later=is_later),
                (change.evidence, *before),
                span,
            )
    return None


def _message(change: Change, *, is_later: bool) -> str:
    if change.note:
        return "A later note says otherwise." if is_later else "A note says otherwise, and no source of it is left."
    return "You later said otherwise." if is_later else "You said otherwise, and no source of it is left."


def _notes_behind(receipt: Receipt, facts: Facts) -> dict[str, datetime | None]:
    """The files of the notes that an entry was drawn from, each with its time."""
    chain = filter(None, map(facts.store.by_id.get, receipt.chain))
    return {each.file: note_time(each.file) for each in chain if each.kind is Kind.NOTE}


def _last_confirmed(words: list[Quote], receipt: Receipt, change: Change) -> datetime | None:
    """When the entry was last known to hold. None if it may have come from the very thread of the change."""
    if words:
        return max(filter(None, (quote.time for quote in words)), default=None)
    others = [source for source in receipt.sources if source.thread_id != change.evidence.thread_id]
    return others[0].time if others and not receipt.weak else None


def _taken_back(entry: Entry, receipt: Receipt, facts: Facts) -> Case | None:
    """A turn that was rolled back is mostly sent again with a typo mended. It counts only if the new one differs."""
    typed = [quote for quote in receipt.quotes if quote.speaker is Speaker.USER]
    withdrawn = next((quote for quote in typed if quote.withdrawn and quote.exact), None)
    if withdrawn is None or withdrawn.thread_id is None or any(q.exact and not q.withdrawn for q in typed):
        return None
    later = facts.conversations.turns(withdrawn.thread_id)[withdrawn.turn :]
    turn = next((turn for turn in later if turn.speaker is Speaker.USER and not turn.withdrawn), None)
    if turn is None or facts.weights.similarity(tokens(withdrawn.text), tokens(turn.text)) < 0.25:
        return None
    old, new = read(withdrawn.text).numbers, read(turn.text).numbers
    lost_number = (old - new) & read(read(entry.text).conclusion).numbers and new - old
    if not (lost_number or (at_odds(withdrawn.text, turn.text) and at_odds(entry.text, turn.text))):
        return None
    evidence = of_turn("What you sent in its place", turn), of_quote("The turn that you rolled back", withdrawn)
    return (
        Confidence.HIGH,
        "It rests on a turn that you rolled back and replaced.",
        evidence,
        contradiction(entry.text, turn.text),
    )


def _overruled(entry: Entry, facts: Facts) -> Case | None:
    dispute = facts.once(disputes).get(entry.id)
    if dispute is None or not dispute.overruled:
        return None
    words = own_words(dispute.other, facts.receipt(dispute.other))
    evidence = of_entry("The newer memory", dispute.other), *(of_quote("Later", quote) for quote in words[:1])
    confidence = Confidence.HIGH if any(cues.has("for_good", quote.text) for quote in words) else Confidence.LOW
    return confidence, "A newer memory, from later words of yours, says otherwise.", evidence, dispute.span


RULE = Rule(
    name="superseded",
    title="You changed your mind",
    finds="An entry that you overruled later, in a thread or a note, or that rests on a turn which you rolled back and "
    "replaced. An exception for one occasion, a question, or a different choice in another project does not count. "
    "A correction without words such as “from now on” gives a finding of low confidence.",
    why="Codex keeps the old wish beside the new one, or never hears of the new one.",
    example='The memory says "Format with Black". Months later you typed "From now on, use Ruff instead of Black."',
    fix="Reword it to what holds today, or demote it.",
    check=check,
    depends_on=dispute_of,
)
