"""What an entry's receipt shows about how the claim was made. The five main rules share it.

Where a turn was located, its words count. Only where none was does Codex's report stand in for them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from inspector.model import Clause, Entry, Evidence, Kind, Origin, Quote, Receipt, Report, Span, Speaker
from inspector.model.memory import RESTRICTED
from inspector.text.claims import choices, negated_spans, own_names
from inspector.text.clauses import head, is_question, plain, sentence_spans, split_rule
from inspector.text.cues import cues
from inspector.text.language import language
from inspector.text.quotes import is_assent, quotations
from inspector.text.tokens import tokens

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

    def orders(self, cue: str) -> Span | None:
        """Where a cue stands in the head of the conclusion, and is not ruled out."""
        start, end = self.conclusion if cue == "licence" else head(self.entry.text, self.conclusion)
        for first, last in cues.spans(cue, self.voice[start:end]):
            is_order = cue != "action" or not cues.has("occasion", self.voice[start : start + first].rstrip())
            if is_order and not any(a <= start + first < b for a, b in self._ruled_out):
                return start + first, start + last
        return None

    @cached_property
    def licence(self) -> Span | None:
        return None if cues.has("not_without", self.voice) else self.orders("licence")

    @cached_property
    def action(self) -> Span | None:
        """An order to change something, unless the entry's point is to hold back."""
        if self.licence or cues.has("guarded", self.voice) or cues.has("not_without", self.voice):
            return self.licence
        # "Install with pnpm" says how, and not that.
        return self.orders("destructive") or (None if choices(self.entry.text) else self.orders("action"))

    @cached_property
    def wishes(self) -> list[Clause]:
        """The clauses that are filed as what the user wants. A profile or a tip mostly holds other things."""
        if self.entry.kind is Kind.PREFERENCE:
            return list(self.receipt.clauses)
        return [clause for clause in self.receipt.clauses if cues.has("wish", self._sentence(clause))]

    @cached_property
    def place(self) -> str:
        """A trigger that names a field of work, as in "For invoice exports, …". Else empty."""
        trigger = self.entry.text[slice(*self._trigger)]
        return trigger if trigger.lower().startswith(("for ", "in ", "on ")) and not quotations(trigger) else ""

    @cached_property
    def scope_name(self) -> str | None:
        """A name in such a trigger, unless anyone's memory might hold it."""
        return next(iter(own_names(self.place)), None)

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
        asked = [text for text in (map(said_in, located) if located else quoted) if is_question(text)]
        # "Why is it slow? Don't change anything yet" also gives an order.
        return (self.reported("question") or bool(asked)) and not any(cues.has("aside_order", text) for text in asked)

    @cached_property
    def is_order(self) -> bool:
        """The user's words are at hand, or quoted, and they ask for something."""
        is_heard = bool(self.typed) or any(quotations(report) for report in self.main_reports)
        return is_heard and not (self.is_question or self.is_tacit or self.reported("no_request"))

    @cached_property
    def ascribes(self) -> bool:
        """A bullet of MEMORY.md names a trait of the user's, where it should report what they said."""
        return not self.entry.is_sent and cues.has("ascribing", self.voice)

    @property
    def is_hedged(self) -> bool:
        """A lower layer called it a guess. The hedge tends to vanish on the way up."""
        return any(report.is_hedged and report.cover >= _TOLD for report in self._whole_reports[:1])

    @cached_property
    def is_verbatim(self) -> bool:
        """The user typed the whole claim, and little else in that sentence, so Codex added no breadth."""
        claim = tokens(self.entry.text)
        return any(len(claim ^ tokens(said_in(quote))) <= len(claim) / 3 for quote in self.typed)

    @cached_property
    def is_tacit(self) -> bool:
        """The agent acted or proposed, and the user said "ok" or nothing."""
        words = [quote.text for quote in self.typed] or [r[a:b] for r in self.main_reports for a, b in quotations(r)]
        if words and all(map(is_assent, words)):
            return True
        if self.reported("firm"):
            return False
        is_unasked = not words and not self.reported("request")
        is_brief = all(len(tokens(text)) <= 2 and not cues.has("negation", text) for text in words)
        return (
            self.reported("let_pass")
            or (is_unasked and self.reported("agent_did"))
            or (is_brief and self.reported("agent_first") and not self.is_standing)
        )

    @cached_property
    def limits(self) -> list[Limit]:
        """Words such as "this time" that the entry dropped."""
        if cues.has("limiter", self.voice[slice(*self.conclusion)]):
            return []
        faint = [replace(limit, is_close=False) for limit in self._limits("faint_limiter") if limit.is_close]
        return [*self._limits("limiter"), *self._lost_conditions(), *(faint if not self.orders("restraint") else ())]

    @cached_property
    def places(self) -> list[Limit]:
        """Words such as "in this repo"."""
        faint = [replace(limit, is_close=False) for limit in self._limits("this_thing") if limit.is_close]
        return [*self._limits("this_project"), *faint]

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
    def _ruled_out(self) -> list[Span]:
        return negated_spans(self.entry.text)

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
            if limit.is_close and not is_kept and not any(self._trigger) and language(words) == language(self.voice):
                yield replace(limit, words=words)

    def _limits(self, cue: str) -> Iterator[Limit]:
        for clause in (clause for clause in self.receipt.clauses if not clause.unsupported):
            quotes = [quote for quote in self.quotes_of(clause) if quote.speaker in (Speaker.USER, Speaker.REPORTED)]
            anywhere = cues.find(cue, quotes[0].text) if quotes else None
            if anywhere and not ("limiter" in cue and any(map(_is_lasting, quotes))):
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
    labels = {
        Speaker.USER: "You passed on"
        if quote.pasted
        else "You typed, then withdrew"
        if quote.withdrawn
        else "You typed",
        Speaker.ASSISTANT: "The assistant wrote",
        Speaker.TOOL: "A tool printed",
        Speaker.INJECTED: "Injected text, which you did not type",
        Speaker.REPORTED: "Codex's account",
    }
    return Evidence.of(labels[quote.speaker], quote)


@lru_cache(maxsize=16)
def _is_lasting(quote: Quote) -> bool:
    """A limit in the request's own sentence outweighs a rule in the next one."""
    if quote.speaker is Speaker.REPORTED:
        return any(_sets_rule(quote.text[a:b]) for a, b in quotations(quote.text))
    sentence = said_in(quote)
    if cues.has("sarcasm", sentence):
        return False
    texts = (sentence,) if cues.has("limiter", sentence) else (sentence, quote.text)
    return any(cues.has("lasting", text) or cues.has("everywhere", text) for text in texts)


def _sets_rule(quotation: str) -> bool:
    """Codex quotes the words that matter, so here a bare "every time" is aimed at the agent too."""
    return cues.has("standing", quotation) or cues.has("lasting", quotation)
