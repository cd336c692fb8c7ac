"""The sentences in which the user changed something for good, and the entries that each one overrules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from inspector.audit.disputes import contradicted
from inspector.audit.exhibits import of_turn, shown
from inspector.extension.facts import Facts
from inspector.model import Entry, Evidence, Kind, Quote, Span, Speaker
from inspector.text.clauses import sentence_spans
from inspector.text.context import in_one_line
from inspector.text.cues import cues
from inspector.text.meaning import Candidates, read, rivals_of
from inspector.text.quotes import quotations
from inspector.text.tokens import tokens
from inspector.text.turnabouts import Turnabout, turnabout_in

_LONGEST_TURN = 2000  # characters; more is a paste
_MOST_PER_ENTRY = 5
_MEANS = re.compile(r"(?:\b(?:use|using|with|prefers?|via) |用 ?)`?(\w{2,40})", re.IGNORECASE | re.ASCII)
_MEDIUM = re.compile(r"\b(?:[Uu]se|as|to|in|through) (?:the )?`?([A-Z]\w{1,40})(?: ([A-Z]\w{1,40}))?")


@dataclass(frozen=True, slots=True)
class Change:
    """A turnabout, with when and where it was said."""

    said: Turnabout
    time: datetime
    folders: tuple[str, ...]
    is_everywhere: bool
    evidence: Evidence

    def is_source_of(self, quote: Quote) -> bool:
        return (quote.thread_id, quote.turn) == (self.evidence.thread_id, self.evidence.turn)


class Changes:
    """Use it through `facts.once(Changes)`."""

    def __init__(self, facts: Facts) -> None:
        changes = sorted((*_typed(facts), *_reported(facts)), key=lambda change: change.time, reverse=True)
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


def _change(text: str, span: Span, time: datetime, cwd: str | None, evidence: Evidence) -> Iterator[Change]:
    if turnabout := turnabout_in(text, span):
        is_everywhere = cues.has("everywhere", text) and not cues.has("this_project", text)
        yield Change(turnabout, time, (cwd,) if cwd else (), is_everywhere, evidence)
