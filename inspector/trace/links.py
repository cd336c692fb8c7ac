"""Finds the threads that an entry came from, and the entries in between."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from heapq import nlargest

from inspector.codex.references import TASK_HEADING, parse_reference
from inspector.model import HANDBOOK_FILE, NOTES_FOLDER, Channel, Entry, Kind, Layer, Reference, Store
from inspector.model.weights import Weights
from inspector.text.clauses import clause_spans, from_note
from inspector.text.cues import cues
from inspector.text.paths import project_name
from inspector.text.quotes import quoted_needles, squeeze
from inspector.text.tokens import TAG, tokens
from inspector.trace.accounts import Account, Accounts, Cutter, Line, Postings, lines_of
from inspector.trace.transcripts import Transcripts

WEAK = 0.45  # a best score under this is a guess
_CLAIMS = frozenset({Kind.PREFERENCE, Kind.KNOWLEDGE, Kind.FAILURE})
_NUMBER = re.compile(r"\d{1,6}")
_MOST_SOURCES = 8
_OPENED = 6  # candidates whose conversations are opened to settle the order


@dataclass
class Links:
    """`hops` are the MEMORY.md bullets that carry the entry's claims. `note` is the note it was taken from."""

    sources: dict[Account, float] = field(default_factory=dict)
    hops: list[Entry] = field(default_factory=list)
    note: Entry | None = None
    is_note: bool = False
    weak: bool = False


class Linker:
    def __init__(self, store: Store, transcripts: Transcripts, cutter: Cutter) -> None:
        self._store, self._transcripts = store, transcripts
        self.accounts = Accounts(store, cutter)
        # Not from the summary or MEMORY.md, or one fix there would move every other entry's receipt.
        self.weights = Weights(line.tokens for _, line in self.accounts.lines if line.entry.layer is not Layer.INDEX)
        self.bullets_read: defaultdict[str, set[str]] = defaultdict(set)  # by the id of the entry that was linked
        self.weight_of = lru_cache(maxsize=64)(self.weights.total)

    def link(self, entry: Entry) -> Links:
        if entry.layer is Layer.NOTES and entry.id in self._store.by_id:
            return Links(is_note=True)
        if entry.file == HANDBOOK_FILE and self.references(entry):
            links = self._by_reference(entry)
        elif pointer := parse_reference(entry.text) if entry.kind is Kind.TOPIC else self._own_account(entry):
            account = self.accounts.find(pointer) or Account(pointer.thread_id, None, None, None)
            return Links({account: 1.0})
        elif entry.id in self._store.by_id:
            links = self._by_words(entry)
        else:
            return Links(weak=True)
        self._attach_note(entry, links)
        return links

    def references(self, entry: Entry) -> list[Reference]:
        """What a MEMORY.md entry points to: the tasks that it is tagged with or stands under, else its whole group."""
        if entry.group is None or entry.file != HANDBOOK_FILE:
            return []
        tasks = self._store.groups[entry.group].tasks
        numbers = {int(number) for tag in TAG.findall(entry.text) for number in _NUMBER.findall(tag)}
        numbers = numbers or {int(found[1]) for found in map(TASK_HEADING.match, entry.section) if found}
        tagged = [task for task in tasks if task.number in numbers]
        return [reference for task in tagged or tasks for reference in task.references]

    def accounts_of(self, entry: Entry) -> list[Account]:
        return list(dict.fromkeys(filter(None, map(self.accounts.find, self.references(entry)))))

    def line_cover(self, wanted: frozenset[str], line: Line) -> float:
        shared = wanted.intersection(line.tokens)
        return self.weights.total(shared) / self.weight_of(wanted) if shared else 0.0

    def resource_line(self, text: str) -> Line | None:
        """The sentence of an extension's file that is nearest. Nothing points there, so only the words can tell."""
        wanted = tokens(text)
        covers = self._resource_postings.best(wanted, 5) if len(wanted) >= 2 and self._resources else {}
        return self._resources[max(covers, key=covers.__getitem__)] if covers else None

    def quoting_alike(self, entry: Entry, account: Account, report: Line) -> list[Entry]:
        """The MEMORY.md bullets that were drawn from the same quoted words as a bullet of the summary.

        Codex rewords freely between the two files, but it keeps its quotations.
        """
        quoted = quoted_needles(report.text)
        if not entry.is_sent or len(quoted) != 1:
            return []
        return [
            bullet
            for bullet in self._preferences_of.get(account, ())
            if tokens(entry.text) & tokens(bullet.text)
            and any(needle in quoted[0] or quoted[0] in needle for needle in quoted_needles(bullet.text))
        ]

    @cached_property
    def _preferences_of(self) -> dict[Account, list[Entry]]:
        bullets: dict[Account, list[Entry]] = {}
        for line in (line for line in self._handbook if line.entry.kind is Kind.PREFERENCE):
            for account in self.accounts_of(line.entry):
                bullets.setdefault(account, []).append(line.entry)
        return bullets

    @staticmethod
    def _own_account(entry: Entry) -> Reference | None:
        if entry.thread_id or entry.layer is Layer.SUMMARIES:
            return Reference(entry.file, entry.thread_id)
        return None

    def _by_reference(self, entry: Entry) -> Links:
        wanted, quoted = tokens(entry.text), quoted_needles(entry.text)
        scores = {}
        for account in self.accounts_of(entry):
            covers = ((self.line_cover(wanted, line), line) for line in account.lines)
            best = max((_line_score(cover, line, quoted) for cover, line in covers if cover), default=0)
            scores[account] = best + 0.5 * self.weights.cover(wanted, wanted.intersection(account.tokens))
        references = self.references(entry)
        only_notes = all((reference.file or "").startswith(NOTES_FOLDER) for reference in references)
        # A tag is Codex's own word on the source, so the link stands even when few words match.
        is_tagged = len(scores) == 1 or bool(TAG.search(entry.text))
        weak = not scores or (not is_tagged and max(scores.values()) < WEAK)
        return Links(_best(scores, share=0.5, floor=0.0), is_note=only_notes, weak=weak)

    def _by_words(self, entry: Entry) -> Links:
        scores, hops = self._score(entry, entry.text)
        self._settle(entry, scores)
        sources = _best(scores, share=0.7, floor=0.2)
        weak = max(sources.values(), default=0) < WEAK
        # A bullet often joins claims from several threads, and the longest one would hide the others.
        clauses = [entry.text[start:end] for start, end in clause_spans(entry.text)[:12]]
        for clause in clauses if len(clauses) > 1 else ():
            if len(tokens(clause)) >= 3:
                part, part_hops = self._score(entry, clause)
                top = max(part, key=part.__getitem__, default=None)
                if top and part[top] >= 0.9 and all(part.get(known, 0) < 0.75 * part[top] for known in sources):
                    sources[top] = min([scores[top], *sources.values()])
                    weak = False
                hops += [hop for hop in part_hops[:1] if hop[0] >= 0.45]
        carried = (
            hop for _, hop in hops if not sources.keys().isdisjoint(self.accounts_of(hop)) or from_note(hop.text)
        )
        return Links(sources, list(dict.fromkeys(carried)), weak=weak)

    def _score(self, entry: Entry, text: str) -> tuple[dict[Account, float], list[tuple[float, Entry]]]:
        """Each account's `line + whole / 2 + hop`, and the MEMORY.md bullets that are close to the text."""
        wanted, quoted = tokens(text), quoted_needles(text)
        best_line: defaultdict[Account, float] = defaultdict(float)
        for position, cover in self._line_postings.best(wanted, 100).items():
            account, line = self.accounts.lines[position]
            best_line[account] = max(best_line[account], _line_score(cover, line, quoted))
        best_hop: defaultdict[Account, float] = defaultdict(float)
        close = self._close_bullets(entry, wanted)
        for cover, bullet in close:
            for account in self.accounts_of(bullet):
                best_hop[account] = max(best_hop[account], cover)
        wholes = {self.accounts.all[at]: cover for at, cover in self._account_postings.best(wanted, 30).items()}
        scores: dict[Account, float] = defaultdict(float)
        for account in dict.fromkeys([*best_line, *wholes, *best_hop, *self.accounts.all[:_OPENED]]):
            scores[account] = best_line[account] + 0.5 * wholes.get(account, 0) + best_hop[account]
            if scores[account] and (name := tokens(project_name(account.cwd or ""))) and name <= wanted:
                scores[account] += 0.15
        return scores, [hop for hop in close if hop[0] >= max(0.3, 0.7 * close[0][0])]

    def _close_bullets(self, entry: Entry, wanted: frozenset[str]) -> list[tuple[float, Entry]]:
        covers = self._handbook_postings.best(wanted, 12) if entry.file != HANDBOOK_FILE else {}
        nearest = [(cover, self._handbook[at].entry) for at, cover in covers.items() if cover >= 0.1]
        self.bullets_read[entry.id].update(bullet.id for _, bullet in nearest)
        scored = [(cover * (1 if bullet.kind is Kind.PREFERENCE else 0.8), bullet) for cover, bullet in nearest]
        return sorted(scored, key=lambda hop: -hop[0])

    def _settle(self, entry: Entry, scores: dict[Account, float]) -> None:
        """Let the conversations decide between close candidates, and speak where the accounts say nothing."""
        ranked = nlargest(_OPENED, scores, key=scores.__getitem__)
        best = scores[ranked[0]] if ranked else 0.0
        close = [account for account in ranked if best < WEAK or scores[account] >= 0.6 * best]
        if best >= WEAK and len(close) == 1:
            return
        for account in close[: _OPENED if entry.kind is Kind.PREFERENCE else 3]:
            thread = self._transcripts.of(account.thread_id)
            typed = thread.best_typed(tokens(entry.text), self.weights)
            if typed and typed.cover >= 0.2:
                scores[account] += typed.cover * (0.4 if typed.cover < 0.6 else 0.75)
            elif best < WEAK and entry.kind is Kind.PREFERENCE and len(tokens(entry.text)) >= 2:
                said = thread.untyped_matches(entry.text, self.weights, lambda _: 0.8)
                scores[account] += WEAK * any(match.turn.channel is not Channel.MEMORY for match in said)

    def _attach_note(self, entry: Entry, links: Links) -> None:
        wanted = tokens(entry.text)
        cited = {reference.file for bullet in (entry, *links.hops) for reference in self.references(bullet)}
        covers = {note: self.weights.cover(wanted, held) for note, held in self._notes.items()}
        note = max(covers, key=lambda note: covers[note] + 0.3 * (note.file in cited), default=None)
        if links.is_note or from_note(entry.text):
            links.is_note = True
            links.note = note if note and (covers[note] >= 0.15 or note.file in cited) else None
        elif note and covers[note] >= 0.7 and len(wanted) >= 2:
            links.is_note, links.note = True, note
        elif links.hops and from_note(links.hops[0].text):
            links.is_note = self.weights.cover(wanted, tokens(links.hops[0].text)) >= 0.5
        if links.is_note and not self.references(entry):
            links.sources = self._asked_for_note(entry, links.note)

    def _asked_for_note(self, entry: Entry, note: Entry | None) -> dict[Account, float]:
        """A note names no thread. The one in which it was asked for tells of remembering, and on the same day."""
        scores = self._score(entry, entry.text)[0]
        by_note = self._score(entry, note.text)[0] if note else {}
        stamp = re.sub(r"\D", "", note.file)[:8] if note else None
        for account in nlargest(_MOST_SOURCES, scores, key=lambda each: scores[each] + by_note.get(each, 0)):
            is_same_day = account.time is not None and f"{account.time:%Y%m%d}" == stamp
            tells_of_it = any(cues.has("remembering", line.text) for line in account.lines)
            scores[account] = max(scores[account], by_note.get(account, 0)) + 0.25 * (is_same_day + tells_of_it)
        return _best(scores, share=0.8, floor=0.7)

    @cached_property
    def _notes(self) -> dict[Entry, frozenset[str]]:
        notes = (entry for entry in self._store.entries if entry.file.startswith(NOTES_FOLDER))
        return {note: tokens(note.text) for note in notes if not note.is_own_note}

    @cached_property
    def _resources(self) -> list[Line]:
        return [line for entry in self._store.entries if entry.kind is Kind.RESOURCE for line in lines_of(entry)]

    @cached_property
    def _resource_postings(self) -> Postings:
        return Postings([line.tokens for line in self._resources], self.weights)

    @cached_property
    def _handbook(self) -> list[Line]:
        return [
            Line(entry, entry.text, tuple(tokens(entry.text)))
            for entry in self._store.by_file.get(HANDBOOK_FILE, ())
            if entry.kind in _CLAIMS
        ]

    @cached_property
    def _handbook_postings(self) -> Postings:
        return Postings([line.tokens for line in self._handbook], self.weights)

    @cached_property
    def _line_postings(self) -> Postings:
        return Postings([line.tokens for _, line in self.accounts.lines], self.weights)

    @cached_property
    def _account_postings(self) -> Postings:
        weights = Weights(account.tokens for account in self.accounts.all[: len(self._store.summaries)])
        return Postings([account.tokens for account in self.accounts.all], weights)


def _line_score(cover: float, line: Line, quoted: list[str]) -> float:
    holds_quote = bool(quoted) and cover >= 0.1 and any(needle in squeeze(line.text) for needle in quoted)
    return (cover + 0.3 * holds_quote) * (1 if line.is_signal else 0.8)


def _best(scores: dict[Account, float], share: float, floor: float) -> dict[Account, float]:
    ranked = nlargest(_MOST_SOURCES, scores, key=scores.__getitem__)
    return {account: scores[account] for account in ranked if scores[account] >= max(floor, share * scores[ranked[0]])}
