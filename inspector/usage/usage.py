"""What an entry did: when it entered a task, how that went, and how well it is holding up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from inspector.history.graph import Graphs, edits_of
from inspector.history.history import History, injected, save_injected
from inspector.history.lineage import locate
from inspector.history.linking import text_key
from inspector.history.timeline import FILES
from inspector.model import SUMMARY_FILE, Audit, Decision, Entry, Kind, Problem, Progress, Receipt
from inspector.model.conversation import MemoryBlock
from inspector.model.usage import Counted, Exposure, FixEffect, InPlay, Strength
from inspector.projects.ownership import confined_to
from inspector.projects.reach import Reach
from inspector.usage.exposure import Tally, Trail, after_reaching, periods
from inspector.usage.in_play import find_thread, in_play
from inspector.usage.strength import held_to, strength_of
from inspector.usage.survey import Survey

if TYPE_CHECKING:
    from inspector.context import Context

_READ_AT_ONCE = 200  # the most threads that a question reads before it answers
_CLAIMS = (Kind.PREFERENCE, Kind.PROFILE, Kind.TIP, Kind.KNOWLEDGE, Kind.FAILURE)


class Usage:
    """Only `update` reads every conversation. The rest count over those read so far, and say how many that is.

    One object answers from one reading of the home, so keep it for a series of questions.
    """

    def __init__(self, context: Context, audit: Callable[[], Audit]) -> None:
        self._context, self._audit = context, audit
        self._reach = Reach(lambda: context.projects)

    def update(self, progress: Progress | None = None) -> list[Problem]:
        """Back-fill the history, and look through every conversation. It resumes where a cancelled run stopped."""
        problems = History(self._context).backfill(progress)
        for name in ("_blocks", "_graphs", "_tally", "_survey"):
            self.__dict__.pop(name, None)
        self._survey.catch_up(progress=progress)
        return problems

    def counted(self) -> Counted:
        return self._tally.survey.counted

    def exposure(self, entry_id: str) -> Exposure:
        """The id, or its unique prefix, may be that of an entry that has gone."""
        entry, _ = locate(self._context, self._graphs, entry_id)
        return self.exposures([entry])[entry.id]

    def exposures(self, entries: Iterable[Entry]) -> dict[str, Exposure]:
        chosen = list(entries)
        receipts = self._context.receipts([entry for entry in chosen if entry.id in self._context.store.by_id])
        return {entry.id: self._exposure(entry, receipts.get(entry.id)) for entry in chosen}

    def effect(self, decision: Decision) -> FixEffect:
        """How often the text that a fix removed or reworded reached a task, before the fix and after it."""
        texts = [text for claim in decision.claims for text in (claim.entry_text, *claim.twins)]
        wordings = {wording for file in FILES for text in texts for wording in self._wordings(file, text)}
        trail = Trail(tuple(sorted(wordings)), in_summary=True)
        return FixEffect(decision.id, decision.time, *periods(self._tally, trail, decision.time))

    def in_play(self, thread_id: str) -> InPlay:
        """The memories that reached a thread. A unique prefix of its id will do."""
        thread = find_thread(self._context, thread_id)
        self._context.conversations.turns(thread.id)  # so that its summary is among the versions
        save_injected(self._context, injected(self._context))
        return in_play(self._context, Graphs(self._context), thread)

    def strength(self, entry_id: str, audit: Audit | None = None) -> Strength:
        return self.strengths([self._context.entry(entry_id)], audit=audit)[0]

    def strengths(
        self, entries: Iterable[Entry] | None = None, progress: Progress | None = None, audit: Audit | None = None
    ) -> list[Strength]:
        """Strongest first. Without `entries`, of the summary's profile, preferences and tips.

        What the audit doubts is never strong.
        """
        chosen = self.claims(SUMMARY_FILE) if entries is None else list(entries)
        receipts = self._context.receipts(chosen, progress)
        audit = audit or self._audit()
        claims = {each.id: claim for claim in audit.claims for each in (claim.entry, *claim.twins)}
        fine = {entry.id for entry in (audit.fine if audit else ())}
        scored = (self._strength(entry, receipts[entry.id]) for entry in chosen)
        found = (held_to(each, claims.get(each.entry), is_fine=each.entry in fine) for each in scored)
        return sorted(found, key=lambda each: -each.score)

    def claims(self, file: str) -> list[Entry]:
        """The entries of a file that claim something, without those that only point elsewhere."""
        return [entry for entry in self._context.store.by_file.get(file, ()) if entry.kind in _CLAIMS]

    @cached_property
    def _survey(self) -> Survey:
        return Survey(self._context)

    @cached_property
    def _blocks(self) -> list[MemoryBlock]:
        self._survey.catch_up(_READ_AT_ONCE)
        return injected(self._context)

    @cached_property
    def _graphs(self) -> Graphs:
        save_injected(self._context, self._blocks)
        return Graphs(self._context)

    @cached_property
    def _tally(self) -> Tally:
        return Tally(self._context, self._graphs.timeline, self._survey, self._blocks)

    @cached_property
    def _today(self) -> datetime:
        """The newest activity stands in for today, so that a holiday or an old copy weakens nothing."""
        written = (summary.updated for summary in self._context.store.summaries)
        active = (thread.updated for thread in self._survey.threads.values())
        return max(filter(None, (*written, *active)), default=datetime.now(UTC))

    def _exposure(self, entry: Entry, receipt: Receipt | None) -> Exposure:
        tally, trail, projects = self._tally, self._trail(entry, receipt), confined_to(entry, receipt)
        sent, opened, cited = tally.sent(trail), tally.opened(trail), tally.cited(trail)
        folders = {use.project for use in sent if use.project and projects}
        elsewhere = {each for each in folders if not any(self._reach.covers(project, each) for project in projects)}
        outside = tuple(use for use in sent if use.project in elsewhere)
        push_backs = tuple(after_reaching(tally.objections(trail), (*sent, *opened, *cited)))
        fix = self._last_fix(trail.wordings)
        effect = self.effect(fix) if fix else None
        uses = tuple(sent), tuple(opened), tuple(cited)
        return Exposure(entry.id, entry.text, *uses, projects, outside, push_backs, tally.survey.counted, effect)

    def _strength(self, entry: Entry, receipt: Receipt) -> Strength:
        tally, trail = self._tally, self._trail(entry, receipt)
        opened, cited, objections = tally.opened(trail), tally.cited(trail), tally.objections(trail)
        push_backs = after_reaching(objections, (*tally.sent(trail), *opened, *cited)) if objections else []
        return strength_of(entry, receipt, opened, cited, len({each.thread_id for each in push_backs}), self._today)

    def _trail(self, entry: Entry, receipt: Receipt | None) -> Trail:
        chain = [self._context.store.by_id[each] for each in receipt.chain] if receipt else []
        below = tuple(wording for each in chain for wording in self._wordings(each.file, each.text))
        threads = [entry.thread_id, *(source.thread_id for source in (receipt.sources[:1] if receipt else ()))]
        return Trail(self._wordings(entry.file, entry.text), entry.is_sent, below, frozenset(filter(None, threads)))

    def _wordings(self, file: str, text: str) -> tuple[str, ...]:
        node = self._graphs.of(file).find(text) if file in FILES else None
        return tuple(each.entry.text for each in self._graphs.of(file).ancestors(node)) if node else (text,)

    @cached_property
    def _fixes(self) -> list[Decision]:
        return [each for each in self._graphs.decisions() if not each.undone]

    def _last_fix(self, wordings: Sequence[str]) -> Decision | None:
        keys = set(map(text_key, wordings))
        about = (fix for fix in reversed(self._fixes) if any(edit.text in keys for edit in edits_of(fix)))
        return next(about, None)
