"""Builds an entry's receipt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from math import inf

from inspector.model import (
    HANDBOOK_FILE,
    Clause,
    Conversations,
    Entry,
    Kind,
    Layer,
    Origin,
    Quote,
    Receipt,
    Report,
    Source,
    Speaker,
    Store,
    Turn,
)
from inspector.model.weights import Weights
from inspector.text.clauses import split_rule
from inspector.text.paths import project_key
from inspector.text.quotes import quotations
from inspector.text.tokens import tokens
from inspector.trace.accounts import Account, Cutter, cut_all
from inspector.trace.links import Linker, Links
from inspector.trace.support import Inquiry, Mention, Support
from inspector.trace.transcripts import Transcripts


class Tracer:
    def __init__(self, store: Store, conversations: Conversations, cutter: Cutter = cut_all) -> None:
        self._store, self._conversations, self._cutter = store, conversations, cutter
        self._transcripts = Transcripts(conversations)
        self._receipts: dict[str, Receipt] = {}
        self.threads_read: dict[str, list[str]] = {}  # by the id of the entry that was traced

    @property
    def weights(self) -> Weights:
        return self._linker.weights

    def trace(self, entry: Entry) -> Receipt:
        if entry.id not in self._receipts:
            self._transcripts.asked.clear()
            self._receipts[entry.id] = self._build(entry)
            self.threads_read[entry.id] = list(filter(None, self._transcripts.asked))
        return self._receipts[entry.id]

    def bullets_read(self, entry: Entry) -> frozenset[str]:
        """The ids of the entries that its receipt rests on. Taking another bullet out of MEMORY.md leaves it equal."""
        return frozenset(self.trace(entry).chain).union(self._linker.bullets_read[entry.id])

    def in_reading_order(self, entries: Iterable[Entry]) -> list[Entry]:
        """By their threads, in the order of the rollout summaries. One that names none may need any, and comes last.

        Traced so, entries find their conversations already read, and still open.
        """
        places = {account: place for place, account in enumerate(self._linker.accounts.all)}
        return sorted(entries, key=lambda e: max(map(places.__getitem__, self._linker.accounts_of(e)), default=inf))

    def above(self, entry: Entry) -> list[Entry]:
        """The entries whose chain may pass through this one."""

        def may_rest_on_it(other: Entry) -> bool:
            if other.file != HANDBOOK_FILE:
                return other.layer is Layer.INDEX
            cited = self._linker.references(other)
            return any(
                ref.file == entry.file or (entry.thread_id and ref.thread_id == entry.thread_id) for ref in cited
            )

        return [] if entry.is_sent else list(filter(may_rest_on_it, self._store.entries))

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self._store, self._transcripts, self._cutter)

    def _build(self, entry: Entry) -> Receipt:
        if entry.kind is Kind.RESOURCE:
            return Receipt(entry.id, Origin.EXTENSION)
        links = self._linker.link(entry)
        inquiry = Inquiry(entry, links, self._linker, self._transcripts)
        supports = inquiry.clauses()
        firsts = self._conversations.said_once(match.turn for support in supports for match in support.matches)
        resources = [support.resource for support in supports if support.resource]
        quotes: list[Quote] = []
        clauses = []
        for support in supports:
            cited = dict.fromkeys(_place(quote, quotes) for quote in self._quotes(support, links, firsts))
            origin = Origin.NOTE if links.is_note else support.origin
            clauses.append(Clause(support.span, entry.text[slice(*support.span)], origin, tuple(cited)))
        origin = Origin.NOTE if links.is_note else _overall(clauses)
        sources = tuple(self._source(account, score, inquiry) for account, score in links.sources.items())
        if origin is Origin.EXTENSION:  # no thread is a witness, and a guessed one is chance
            chain = _chain(entry, *links.hops, *resources)
            return Receipt(entry.id, origin, () if links.weak else sources, tuple(quotes), tuple(clauses), chain)
        mentions = [*inquiry.mentions, *(mention for support in supports for mention in support.mentions[:1])]
        witnesses = self._witnesses(links, supports, inquiry, firsts)
        times = sorted(filter(None, [*(account.time for account in witnesses), *(quote.time for quote in quotes)]))
        below = [mention.line.entry for mention in mentions or inquiry.work_mentions if mention.cover >= 0.15]
        best = [mention for mention in inquiry.mentions[:1] if mention.cover >= 0.2 and not links.weak]
        alike = [bullet for told in best for bullet in self._linker.quoting_alike(entry, told.account, told.line)]
        return Receipt(
            entry.id,
            origin,
            sources,
            tuple(quotes),
            tuple(clauses),
            _chain(entry, *links.hops, *alike, links.note, *resources, *below),
            (*_reports(inquiry, supports), *self._hops(entry, links)),
            len(witnesses),
            tuple({project_key(cwd): cwd for cwd in map(self._cwd, witnesses) if cwd}.values()),
            times[0] if times else None,
            times[-1] if times else None,
            links.weak,
            tuple(inquiry.missing),
        )

    def _source(self, account: Account, score: float, inquiry: Inquiry) -> Source:
        at_hand = account in inquiry.transcripts or self._transcripts.of(account.thread_id).is_at_hand
        return Source(account.thread_id, account.name, self._cwd(account), round(score, 3), account.time, at_hand)

    def _cwd(self, account: Account) -> str | None:
        thread = self._conversations.thread(account.thread_id) if account.thread_id and not account.cwd else None
        return thread.cwd if thread else account.cwd

    def _hops(self, entry: Entry, links: Links) -> Iterator[Report]:
        """A MEMORY.md bullet opens with a report of its own: "when the user said …"."""
        for hop in links.hops[:2]:
            if trigger := hop.text[slice(*split_rule(hop.text)[0])]:
                yield Report(hop.id, trigger, None, self.weights.cover(tokens(entry.text), tokens(hop.text)), True)

    def _quotes(self, support: Support, links: Links, firsts: dict[Turn, Turn]) -> Iterator[Quote]:
        """The turns behind a clause, one quote to a turn. Where a thread gave none, Codex's report of it."""
        folders = {account.thread_id: account.cwd for account in links.sources}
        matches = [replace(match, turn=firsts[match.turn]) for match in support.matches]
        turns = {(match.turn.thread_id, match.turn.number): match for match in reversed(matches)}
        yield from (match.quote(folders.get(match.turn.thread_id)) for match in reversed(turns.values()))
        heard: set[str | None] = {match.turn.thread_id for match in (*matches, *support.matches)}
        for mention in support.mentions[:3]:
            account, text = mention.account, mention.report
            if account.thread_id not in heard and (support.origin is Origin.USER or not turns):
                heard.add(account.thread_id)
                span = next(iter(quotations(text)), None)
                yield Quote(
                    account.thread_id, Speaker.REPORTED, text, account.time, None, account.cwd, span, exact=False
                )

    def _witnesses(
        self, links: Links, supports: list[Support], inquiry: Inquiry, firsts: dict[Turn, Turn]
    ) -> list[Account]:
        """One account for each independent thread behind the entry.

        Where the user's words were found, a thread at hand that lacks them does not count.
        """
        said = {
            match.turn.thread_id: firsts[match.turn].inherited_from or firsts[match.turn].thread_id
            for support in supports
            if support.origin is Origin.USER
            for match in support.matches
        }
        witnesses: dict[object, Account] = {}
        for account in links.sources:
            if account.thread_id in said:
                witnesses.setdefault(said[account.thread_id], account)
            elif not (said and account in inquiry.transcripts):
                witnesses.setdefault(self._root(account.thread_id) if account.thread_id else account, account)
        return list(witnesses.values())

    def _root(self, thread_id: str) -> str:
        """The same for a thread, its forks, its sub-agents and its copies."""
        seen = set()
        while thread_id not in seen and (thread := self._conversations.thread(thread_id)):
            seen.add(thread_id)
            thread_id = thread.parent_id or thread.forked_from or thread_id
        return self._conversations.original(thread_id)


def _chain(entry: Entry, *below: Entry | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(link.id for link in below if link and link.id != entry.id))


def _place(quote: Quote, quotes: list[Quote]) -> int:
    """Add a quote, or widen the one of the same words that another clause brought. Returns its position."""
    for position, known in enumerate(quotes):
        if replace(known, span=quote.span, exact=quote.exact) == quote:
            if known.span and quote.span:
                span = min(known.span[0], quote.span[0]), max(known.span[1], quote.span[1])
                quotes[position] = replace(known, span=span, exact=known.exact or quote.exact)
            return position
    quotes.append(quote)
    return len(quotes) - 1


def _reports(inquiry: Inquiry, supports: list[Support]) -> Iterator[Report]:
    """The reports of the whole entry, best first, then those of single clauses."""
    told: list[tuple[int | None, Mention]] = [
        (None, mention) for mention in (*inquiry.mentions, *inquiry.work_mentions)
    ]
    told += [(position, mention) for position, support in enumerate(supports) for mention in support.mentions[:1]]
    seen = set()
    for clause, mention in told:
        line = mention.line
        if line not in seen:
            seen.add(line)
            yield Report(
                line.entry.id, mention.report, mention.account.thread_id, mention.cover, line.is_signal, clause=clause
            )


def _overall(clauses: list[Clause]) -> Origin:
    """The user's, if their words carry the first clause or a third of the text. Else whoever said most of it."""
    shares: Counter[Origin] = Counter()
    for clause in clauses:
        shares[clause.origin] += len(clause.text)
    if clauses and (clauses[0].origin is Origin.USER or 3 * shares[Origin.USER] >= shares.total()):
        return Origin.USER
    ranked = [origin for origin, _ in shares.most_common()]
    unspoken = (Origin.NOT_FOUND, Origin.UNAVAILABLE, Origin.EXTENSION)
    spoken = (origin for origin in ranked if origin not in unspoken)
    return next(spoken, ranked[0] if ranked else Origin.UNAVAILABLE)
