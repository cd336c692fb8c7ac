"""Decides who first said each clause of an entry.

Codex's reports only point the way. The turn that they lead to is the evidence, and it overrules them.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from inspector.model import RAW_MEMORIES_FILE, Channel, Entry, Kind, Layer, Origin, Span, Speaker, Turn
from inspector.text.clauses import clause_spans, plain, report_part, split_rule
from inspector.text.cues import cues
from inspector.text.language import language
from inspector.text.meaning import read
from inspector.text.quotes import is_assent, needles, quotations
from inspector.text.tokens import tokens
from inspector.trace.accounts import Account, Line
from inspector.trace.links import Linker, Links
from inspector.trace.transcripts import Match, Transcript, Transcripts, first_said

_NOT_ASKING = ("question", "no_request", "let_pass")
_MOST_CLAUSES = 16
_MOST_THREADS = 5
_TOLD = 0.2  # the cover from which a report counts as telling of a clause
_TYPED = 0.3  # the cover from which a sentence of the user's counts as saying it
_SURELY = 0.6  # the same when no report points to it, or one points elsewhere
_UNTYPED = 0.45  # the same for the others, who write far more, and so match by chance


@dataclass(frozen=True, slots=True)
class Mention:
    """A line of an account that tells of an entry or a clause."""

    account: Account
    line: Line
    cover: float

    @property
    def report(self) -> str:
        return report_part(self.line.text)

    @property
    def is_request(self) -> bool:
        """The user asked for something, and did not just wonder, paste or put up with it."""
        voice = plain(self.report)
        if cues.has("firm", voice):
            return True
        return cues.has("request", voice) and not any(cues.has(cue, voice) for cue in _NOT_ASKING)


@dataclass
class Support:
    span: Span
    origin: Origin = Origin.UNAVAILABLE
    matches: list[Match] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    resource: Entry | None = None


class Inquiry:
    """The search for one entry's support."""

    def __init__(self, entry: Entry, links: Links, linker: Linker, transcripts: Transcripts) -> None:
        self._entry, self._links, self._linker = entry, links, linker
        self._weights = linker.weights
        opened = {account: transcripts.of(account.thread_id) for account in list(links.sources)[:_MOST_THREADS]}
        self.transcripts = {account: transcript for account, transcript in opened.items() if transcript.is_at_hand}
        self.missing: list[str] = []
        self._located: dict[str, list[Match]] = {}

    def clauses(self) -> list[Support]:
        if self._entry.kind in (Kind.REFERENCE, Kind.KEYWORDS, Kind.SCOPE, Kind.RECORD):
            return []
        spans = clause_spans(self._entry.text)[:_MOST_CLAUSES]
        return [self._support(span, is_main=position == 0) for position, span in enumerate(spans)]

    @cached_property
    def mentions(self) -> list[Mention]:
        """Each source's best signal for the whole entry, also by way of the MEMORY.md bullet that carries it."""
        return self._signals_of(self._entry.text, self._links.hops[:1])

    @cached_property
    def work_mentions(self) -> list[Mention]:
        """The best line among those that tell what the agent did or learned."""
        return self._mentions(self._entry.text, [], signals=False)[:1]

    def _signals_of(self, text: str, hops: list[Entry]) -> list[Mention]:
        """A tip or a fact mostly comes from the agent's work, so a signal has to fit it well to count."""
        mentions = self._mentions(text, hops, signals=True)
        is_wish = self._entry.kind in (Kind.PREFERENCE, Kind.SIGNAL)
        return mentions if is_wish else [mention for mention in mentions if mention.cover >= 1.5 * _TOLD]

    def _mentions(self, text: str, hops: list[Entry], *, signals: bool) -> list[Mention]:
        """The best line of each source, and of its retelling in raw_memories.md."""
        wanted = [tokens(text), *(tokens(hop.text) for hop in hops)]
        best: dict[tuple[Account, str], Mention] = {}
        for account in self._links.sources:
            for line in (line for line in account.lines if line.is_signal == signals):
                cover = max(self._cover(each, line) for each in wanted)
                place = account, line.entry.file
                if cover > (best[place].cover if place in best else 0):
                    best[place] = Mention(account, line, cover)
        # raw_memories.md is the closer in wording, and the rollout summary the fuller in evidence.
        found = sorted(best.values(), key=lambda t: -t.cover * (0.7 if t.line.entry.file == RAW_MEMORIES_FILE else 1))
        return [mention for mention in found if mention.cover >= 0.5 * found[0].cover]

    def _cover(self, wanted: frozenset[str], line: Line) -> float:
        """One shared word is mostly chance."""
        cover = self._linker.line_cover(wanted, line)
        return cover / 2 if cover and len(wanted) > 1 and len(wanted.intersection(line.tokens)) == 1 else cover

    def _support(self, span: Span, *, is_main: bool) -> Support:
        entry, clause = self._entry, self._entry.text[slice(*span)]
        wanted = tokens(clause)
        # A trigger tells of the first clause. The others need words of their own.
        trigger = entry.text[slice(*split_rule(entry.text)[0])] if is_main else ""
        hops = [hop for hop in self._links.hops if self._weights.cover(wanted, tokens(hop.text)) >= 0.3]
        if trigger or len(clause_spans(entry.text)) == 1:
            hops, mentions = hops or self._links.hops[:1], self.mentions
        else:
            hops = [hop for hop in hops if len(wanted & tokens(hop.text)) >= min(2, len(wanted))]
            mentions = self._signals_of(clause, hops[:1])
        is_told = bool(mentions) and mentions[0].cover >= _TOLD
        support = Support(span, mentions=mentions if is_told else [])
        if self.transcripts and wanted:
            quoting = [f"{trigger} {clause}", *(hop.text for hop in hops[:2]), *(t.report for t in support.mentions)]
            self._decide(support, clause, trigger, quoting, is_main=is_main)
            if support.origin not in (Origin.USER, Origin.UNAVAILABLE) and self._may_be_users(clause):
                support.origin = Origin.UNAVAILABLE
        if support.origin in (Origin.NOT_FOUND, Origin.UNAVAILABLE) and not support.matches:
            self._ask_extensions(support, clause)
        return support

    def _ask_extensions(self, support: Support, clause: str) -> None:
        """Screen history also records Codex at work, so it must fit better than a thread that we could not search."""
        line = self._linker.resource_line(clause) if self._entry.layer is Layer.INDEX else None
        if line is None:
            return
        told = (*support.mentions, *self.work_mentions) if support.origin is Origin.UNAVAILABLE else ()
        if self._cover(tokens(clause), line) > max([_SURELY, *(mention.cover for mention in told)]):
            support.origin, support.resource, support.mentions = Origin.EXTENSION, line.entry, []

    def _may_be_users(self, text: str) -> bool:
        return any(thread.may_have_said(text, self._weights, _TYPED) for thread in self.transcripts.values())

    def _decide(self, support: Support, clause: str, trigger: str, quoting: list[str], *, is_main: bool) -> None:
        quoted = self._quoted(quoting, tokens(clause))
        assents = [match for match in quoted if match.is_users and is_assent(match.turn.text)]
        anchors = [match for match in quoted if match.is_users and match not in assents]
        is_settled = is_main and bool(anchors) and anchors[0] is quoted[0]
        typed = self._typed(clause, trigger, support.mentions, anchors if is_settled else [])
        surely_typed = [match for match in typed if match.cover >= _SURELY and not self._unsaid_names(clause)]
        if quoted and not quoted[0].is_users and not surely_typed:
            support.origin, support.matches = _origin(quoted[0]), quoted[:1]
            return
        anchors += [match for match in typed if all(match.turn.thread_id != a.turn.thread_id for a in anchors)]
        requested = not assents and any(mention.is_request for mention in support.mentions[:2])
        vouched = any(match.exact for match in anchors) and (is_main or requested)
        if surely_typed or vouched or self._links.weak:
            support.origin, support.matches = Origin.USER if anchors else Origin.UNAVAILABLE, anchors
        elif untyped := self._untyped(clause, anchors, support.mentions, requested=requested):
            if adoption := self._adoption(untyped):
                support.origin, support.matches = Origin.USER, [adoption, untyped]
            else:
                support.origin, support.matches = _origin(untyped), [untyped, *(assents or anchors)[:1]]
        elif anchors:
            # The user named it, but only to ask about it or to rule it out.
            is_doubted = any(self._unsaid_names(clause) & tokens(match.text) for match in anchors)
            support.origin, support.matches = Origin.NOT_FOUND if is_doubted else Origin.USER, anchors
        elif assents and (proposal := self._proposal(assents[0])):
            support.origin, support.matches = Origin.ASSISTANT, [proposal, assents[0]]
        elif is_main and (asked := self._asked_in_other_words()):
            support.origin, support.matches = Origin.USER, asked
        elif self._is_missing(clause, support.mentions, is_main=is_main):
            support.origin = Origin.NOT_FOUND

    def _asked_in_other_words(self) -> list[Match]:
        """The typed request behind the entry's best report. A first clause that nobody else said rewords it."""
        reports = [mention.report for mention in self.mentions[:2] if mention.is_request and mention.cover >= _TOLD / 2]
        quoted = self._quoted(["", *reports], tokens(self._entry.text))
        return [match for match in quoted[:1] if match.is_users and not self._unsaid_names(self._entry.text)]

    def _adoption(self, proposal: Match) -> Match | None:
        """The reply with which the user made the assistant's proposal a rule of their own."""
        turn = proposal.turn
        typed = (t for thread in self.transcripts.values() for t in thread.typed if t.thread_id == turn.thread_id)
        reply = next((each for each in typed if each.number > turn.number), None)
        if reply is None or turn.speaker is not Speaker.ASSISTANT or turn.channel is not Channel.MESSAGE:
            return None
        is_adopted = cues.has("assent", reply.text[:12]) and cues.has("lasting", reply.text[:80])
        return Match(reply, (0, min(len(reply.text), 80)), 0.0) if is_adopted and len(tokens(reply.text)) <= 4 else None

    def _proposal(self, assent: Match) -> Match | None:
        """What a bare "ok" answered."""
        turns = next(t.turns for t in self.transcripts.values() if assent.turn in t.typed)[: assent.turn.number - 1]
        replies = [turn for turn in turns if turn.speaker is Speaker.ASSISTANT and turn.channel is Channel.MESSAGE]
        return Match(replies[-1], (0, min(len(replies[-1].text), 200)), 0.0) if replies else None

    def _is_missing(self, clause: str, mentions: list[Mention], *, is_main: bool) -> bool:
        """Whether a clause that matched nothing is really absent, and not just said in other words."""
        has_own_thread = self._entry.kind is Kind.PREFERENCE or not self._entry.is_sent
        if not has_own_thread or not self._was_searched(clause, mentions):
            return False
        if is_main or cues.has("about_user", plain(clause)) or self._unsaid_names(clause):
            return True
        nearby = [mention.line.tokens for mention in (*mentions, *self.mentions)]
        nearby += [tuple(thread.typed_tokens) for thread in self.transcripts.values()]
        return len(tokens(clause).difference(*nearby)) >= max(3, 0.75 * len(tokens(clause)))

    def _quoted(self, texts: list[str], wanted: frozenset[str]) -> list[Match]:
        """Where the quotations of the entry, and then of the lines below it, stand. The nearest to the clause first."""
        matches = []
        for position, text in enumerate(texts):
            said = [text[start:end] for start, end in quotations(text)[:6]]
            for quotation in sorted(said, key=lambda quotation: -self._weights.cover(wanted, tokens(quotation))):
                matches += self._locate(quotation, is_own=position == 0)
        return matches

    def _locate(self, quotation: str, *, is_own: bool) -> list[Match]:
        if quotation not in self._located:
            threads = self.transcripts.values()
            found = [match for thread in threads if (match := thread.find_typed(quotation))]
            if not found:
                first = first_said(thread.find_untyped(quotation) for thread in threads)
                found = [first] if first else []
            is_absent = is_own and not found and needles(quotation) and self._was_searched(quotation, [])
            if is_absent and not self._may_be_users(quotation):
                self.missing.append(quotation)
            self._located[quotation] = sorted(found, key=lambda match: (match.pasted, match.turn.withdrawn))
        return self._located[quotation]

    def _typed(self, clause: str, trigger: str, mentions: list[Mention], known: list[Match]) -> list[Match]:
        """Each further thread's sentence that says the clause, or that says what the report of the clause tells."""
        matches = []
        for account, thread in self.transcripts.items():
            if any(match.turn.thread_id == account.thread_id for match in known):
                continue
            is_told = any(told.account is account and told.cover >= _TOLD for told in (*mentions, *self.mentions))
            match = self._typed_in(thread, clause, _TYPED if is_told or trigger else _SURELY)
            retold = [trigger] + [mention.report for mention in mentions if mention.account is account]
            for text in retold if match is None else ():
                if found := self._typed_in(thread, text, _TYPED + 0.05):
                    match = Match(found.turn, found.span, self._weights.cover(tokens(clause), tokens(found.turn.text)))
            matches += [match] if match else []
        return sorted(matches, key=lambda match: -match.cover)

    def _typed_in(self, thread: Transcript, text: str, least: float) -> Match | None:
        wanted = tokens(text)
        match = thread.best_typed(wanted, self._weights) if wanted else None
        if match is None or len(wanted & tokens(match.turn.text)) < min(2, (len(wanted) + 1) // 2):
            return None
        # Across languages only names, numbers and the glossary's words can match at all.
        return match if match.cover >= least * (1 if self._reads_like(thread, text) else 0.7) else None

    def _untyped(self, clause: str, anchors: list[Match], mentions: list[Mention], *, requested: bool) -> Match | None:
        """The first place where someone else said the clause, if the user did not."""
        unsaid = self._unsaid_names(clause)
        if requested and not unsaid and not self._was_searched(clause, []):
            return None  # most likely the agent is translating what the user asked for
        wanted, typed = tokens(clause), max((match.cover for match in anchors), default=0.0)

        def needed(turn: Turn, is_retold: bool) -> float:
            if requested and anchors:
                return 0.9  # or retelling it
            is_loose = turn.speaker is Speaker.TOOL or self._entry.kind is not Kind.PREFERENCE
            return (_SURELY if is_loose else _UNTYPED) * (0.7 if is_retold else 1)

        def says_it(thread: Transcript, match: Match) -> bool:
            held = tokens(match.text)
            fresh = self._weights.cover(wanted, held - thread.typed_tokens)
            least = needed(match.turn, bool(mentions and not requested) or language(match.text) != language(clause))
            says_most = match.cover >= least and fresh >= max(typed, least / 2) and len(wanted & held) >= 2
            return says_most or (bool(unsaid & held) and match.cover >= least / 2)

        def first_in(thread: Transcript) -> Match | None:
            matches = thread.untyped_matches(
                clause, self._weights, lambda turn: needed(turn, True) / (2 if unsaid else 1)
            )
            return next((match for match in matches if says_it(thread, match)), None)

        return first_said(map(first_in, self.transcripts.values()))

    def _unsaid_names(self, clause: str) -> frozenset[str]:
        """Products and tools that the clause asks for and the user never did. These survive translation."""
        reading = read(clause)
        products = [name for name in reading.names if name.startswith("--") or (name.isalnum() and not name.islower())]
        products += reading.choices
        if not products:
            return frozenset()
        is_ban = bool(reading.refused)
        typed = frozenset().union(
            *(thread.typed_tokens if is_ban else thread.chosen_tokens for thread in self.transcripts.values())
        )
        return frozenset().union(*(held for held in map(tokens, products) if held.isdisjoint(typed)))

    def _was_searched(self, text: str, mentions: list[Mention]) -> bool:
        """Whether finding nothing means anything: the right thread is at hand, and in the text's language."""
        likeliest = mentions[0].account if mentions else next(iter(self._links.sources))
        thread = self.transcripts.get(likeliest)
        return thread is not None and len(tokens(text)) >= 2 and self._reads_like(thread, text)

    @staticmethod
    def _reads_like(thread: Transcript, text: str) -> bool:
        return language(plain(text)) == thread.language


def _origin(match: Match) -> Origin:
    if match.turn.speaker is Speaker.UNKNOWN:
        return Origin.UNAVAILABLE
    return Origin.NOT_FOUND if match.pasted else Origin(match.turn.speaker.value)
