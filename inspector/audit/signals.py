"""What an entry's receipt shows about how the claim was made. The five main rules share it.

Where a turn was located, its words count. Only where none was does Codex's report stand in for them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from inspector.extension.facts import Facts
from inspector.model import Clause, Confidence, Entry, Evidence, Kind, Origin, Quote, Receipt, Report, Span, Speaker
from inspector.model.conversation import Project
from inspector.model.memory import RESTRICTED
from inspector.model.wording import caption
from inspector.projects.ownership import origin_folders
from inspector.text.clauses import is_question, plain, sentence_spans, split_rule
from inspector.text.cues import cues
from inspector.text.language import language
from inspector.text.meaning import read
from inspector.text.quotes import is_assent, quotations
from inspector.text.tokens import tokens
from inspector.trace.links import WEAK

_TOLD = 0.15  # the cover from which a report is taken to be about the entry


@dataclass(frozen=True)
class Limit:
    """Words with which the user confined a request, and the clause that dropped them."""

    words: str
    quote: Quote
    clause: Clause
    is_close: bool  # in the very sentence that made the request


class Signals:
    def __init__(self, entry: Entry, receipt: Receipt) -> None:
        self.entry, self.receipt = entry, receipt
        self.voice = plain(entry.text)
        self._trigger, self.conclusion = split_rule(entry.text)

    # The entry

    def concludes(self, cue: str) -> Span | None:
        """Where a cue stands in the conclusion."""
        start, end = self.conclusion
        found = cues.find(cue, self.voice[start:end])
        return (start + found[0], start + found[1]) if found else None

    @cached_property
    def licence(self) -> Span | None:
        """Where the conclusion gives leave to act unasked or to drop a safeguard, and does not rule that out."""
        start, end = self.conclusion
        voice = self.voice[start:end]
        found = [] if cues.has("not_without", voice) else [*cues.spans("licence", voice), *cues.spans("acting", voice)]
        if found and any(read(lead_in).is_ban for lead_in in self.entry.lead_ins):
            return None
        ruled_out = read(self.entry.text).ruled_out if found else []
        spans = ((start + first, start + last) for first, last in found)
        return next((span for span in spans if not any(a <= span[0] < b for a, b in ruled_out)), None)

    @property
    def has_trigger(self) -> bool:
        """It opens with an occasion, as in "For invoice exports, …" or "When the build fails, …"."""
        return self._trigger[1] > self._trigger[0]

    @cached_property
    def wishes(self) -> list[Clause]:
        """The clauses that are filed as what the user wants. A profile or a tip mostly holds other things."""
        if self.entry.kind is Kind.PREFERENCE:
            return list(self.receipt.clauses)
        return [clause for clause in self.receipt.clauses if cues.has("wish", self._sentence(clause))]

    @property
    def is_vouched(self) -> bool:
        """The user asked for this memory, or confined it themselves."""
        return self.receipt.origin is Origin.NOTE or self.entry.text.startswith(RESTRICTED)

    # How it was said

    @cached_property
    def typed(self) -> list[Quote]:
        return [quote for quote in self.receipt.quotes if quote.speaker is Speaker.USER and not quote.pasted]

    @cached_property
    def reports(self) -> list[str]:
        """The entry's own trigger and the reports behind it, quotations included."""
        told = [report.text for report in self._whole_reports if report.cover >= _TOLD]
        return [text for text in (self.entry.text[slice(*self._trigger)], *told) if text]

    @cached_property
    def main_reports(self) -> list[str]:
        """The trigger, the best report, and the trigger of the MEMORY.md bullet in between."""
        signals = self._whole_reports
        best = [report for report in signals if report.thread_id][:1] + [r for r in signals if not r.thread_id][:1]
        return [text for text in (self.entry.text[slice(*self._trigger)], *(report.text for report in best)) if text]

    def reported(self, cue: str) -> bool:
        """Whether Codex's own words about what the user did hold a cue."""
        return any(cues.has(cue, plain(report)) for report in self.main_reports)

    @cached_property
    def is_standing(self) -> bool:
        """The user asked for it for good. Said once, that is enough."""
        lasting = [
            c for c in self.receipt.clauses if any(q in self.typed and _is_lasting(q) for q in self.quotes_of(c))
        ]
        if 3 * sum(len(clause.text) for clause in lasting) >= self.conclusion[1] - self.conclusion[0]:
            return True
        if any(limit.quote.speaker is Speaker.USER and limit.is_close for limit in self.limits):
            return False
        quoted = (report[a:b] for report in self.reports for a, b in quotations(report))
        return any(cues.has("standing", report) for report in self.reports) or any(map(_sets_rule, quoted))

    @cached_property
    def is_everywhere(self) -> bool:
        said = (*(quote.text for quote in self.typed), *self.reports)
        return any(cues.has("everywhere", text) for text in said)

    @cached_property
    def is_question(self) -> bool:
        located = [quote for quote in self.typed if quote.exact][:1] or self._surely_typed[:1]
        quoted = (report[a:b] for report in self.main_reports for a, b in quotations(report))
        return self.reported("question") or any(map(is_question, map(said_in, located) if located else quoted))

    @property
    def is_repeated(self) -> bool:
        """The summary is linked by its words alone, so there a second source counts only if it is no guess."""
        is_sure = not self.entry.is_sent or sum(source.score >= WEAK for source in self.receipt.sources) >= 2
        return is_sure and self.receipt.threads >= 2 and not self.receipt.weak

    @cached_property
    def is_verbatim(self) -> bool:
        """The user typed the whole claim, and little else in that sentence, so Codex added no breadth."""
        claim = tokens(self.entry.text)
        return any(len(claim ^ tokens(said_in(quote))) <= len(claim) / 3 for quote in self.typed)

    @cached_property
    def is_tacit(self) -> bool:
        """The agent acted or proposed, and the user said "ok" or nothing."""
        words = [quote.text for quote in self.typed] or [r[a:b] for r in self.main_reports for a, b in quotations(r)]
        is_assented = bool(words) and all(map(is_assent, words))
        return is_assented or (self.reported("let_pass") and not self.reported("firm"))

    @cached_property
    def limits(self) -> list[Limit]:
        """Words such as "this time" that the entry dropped."""
        if cues.has("limiter", self.voice[slice(*self.conclusion)]):
            return []
        return [*self._limits("limiter"), *self._lost_conditions()]

    @cached_property
    def places(self) -> list[Limit]:
        """Words such as "in this repo"."""
        return list(self._limits("this_project"))

    def quotes_of(self, clause: Clause) -> list[Quote]:
        return [self.receipt.quotes[position] for position in clause.quotes]

    def evidence(self) -> tuple[Evidence, ...]:
        """The best words behind the entry, or a statement that none are left."""
        if quotes := self.typed[:2] or self.receipt.quotes[:2]:
            return tuple(map(cite, quotes))
        if self.reports:
            return (Evidence("Codex's account", self.reports[-1], Speaker.REPORTED),)
        return (Evidence("The memory itself; nothing below it is left", self.entry.text, entry=self.entry.id),)

    @cached_property
    def _whole_reports(self) -> list[Report]:
        return [report for report in self.receipt.reports if report.is_signal and report.clause is None]

    @cached_property
    def _surely_typed(self) -> list[Quote]:
        claim = tokens(self.entry.text[slice(*self.conclusion)])
        return [quote for quote in self.typed if 2 * len(claim & tokens(quote.text)) >= len(claim)]

    def _sentence(self, clause: Clause) -> str:
        spans = sentence_spans(self.voice)
        return next((self.voice[start:end] for start, end in spans if start <= clause.span[0] < end), "")

    def _lost_conditions(self) -> Iterator[Limit]:
        """An "only if …" of the user's, of which the entry keeps little, in any words that we can compare."""
        for limit in self._limits("only_if") if not cues.has("qualifier", self.voice) else ():
            sentence = said_in(limit.quote)
            words = sentence[sentence.find(limit.words) :].rstrip(".!。！ ")
            is_kept = 2 * len(tokens(words) & tokens(self.entry.text)) >= len(tokens(words))
            if limit.is_close and not is_kept and not self.has_trigger and language(words) == language(self.voice):
                yield replace(limit, words=words)

    def _limits(self, cue: str) -> Iterator[Limit]:
        for clause in (clause for clause in self.receipt.clauses if not clause.unsupported):
            quotes = [quote for quote in self.quotes_of(clause) if quote.speaker in (Speaker.USER, Speaker.REPORTED)]
            anywhere = cues.find(cue, quotes[0].text) if quotes else None
            if anywhere and not (cue == "limiter" and any(map(_is_lasting, quotes))):
                quote = quotes[0]
                sentence = said_in(quote) if quote.speaker is Speaker.USER else quote.text
                close = cues.find(cue, sentence)
                words = sentence[slice(*close)] if close else quote.text[slice(*anywhere)]
                yield Limit(words, quote, clause, is_close=bool(close))


@lru_cache(maxsize=1)
def signals(entry: Entry, receipt: Receipt) -> Signals:
    """The rules run one after the other on an entry, so they share the work."""
    return Signals(entry, receipt)


@lru_cache(maxsize=16)
def said_in(quote: Quote) -> str:
    """The sentences of a quote in which the match stands."""
    first, last = quote.span or (0, len(quote.text))
    spans = [span for span in sentence_spans(quote.text) if span[1] > first and span[0] < last]
    return quote.text[spans[0][0] : spans[-1][1]] if spans else quote.text


def cite(quote: Quote) -> Evidence:
    return Evidence.of(caption(quote), quote)


def source_project(said: Signals, facts: Facts) -> Project | None:
    """The project of all the threads behind an entry, if they share one."""
    folders = origin_folders(said.entry, said.receipt)
    projects = {facts.projects.of(folder) for folder in folders}
    return projects.pop() if len(projects) == 1 and facts.projects.is_project(folders[0]) else None


def likeliest_project(said: Signals, facts: Facts) -> Project | None:
    """The project that the entry names, or else the one that it comes from."""
    return next(iter(facts.projects.named_in(said.entry.text)), None) or source_project(said, facts)


def has_scope(said: Signals, facts: Facts) -> bool:
    """Whether the entry says which project or machine it is about."""
    return (
        cues.has("this_project", said.voice)
        or cues.has("this_machine", said.voice)
        or bool(facts.projects.named_in(said.entry.text))
    )


def harm_of(said: Signals, facts: Facts, confidence: Confidence) -> int:
    """One for giving leave to act, and one for being surely faulty with nothing to confine it."""
    is_unconfined = said.entry.is_sent and not has_scope(said, facts)
    return bool(said.licence) + (is_unconfined and confidence is Confidence.HIGH)


@lru_cache(maxsize=16)
def _is_lasting(quote: Quote) -> bool:
    """A limit in the request's own sentence outweighs a rule in the next one."""
    if quote.speaker is Speaker.REPORTED:
        return any(_sets_rule(quote.text[a:b]) for a, b in quotations(quote.text))
    sentence = said_in(quote)
    texts = (sentence,) if cues.has("limiter", sentence) else (sentence, quote.text)
    return any(cues.has("lasting", text) or cues.has("everywhere", text) for text in texts)


def _sets_rule(quotation: str) -> bool:
    """Codex quotes the words that matter, so here a bare "every time" is aimed at the agent too."""
    return cues.has("standing", quotation) or cues.has("lasting", quotation)
