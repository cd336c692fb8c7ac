"""Why a thread was or was not remembered: Codex's own tests, in the order in which they decide it."""

from __future__ import annotations

from datetime import timedelta

from inspector.codex.databases import Extraction, Job
from inspector.codex.pipeline import UNEXTRACTED_SOURCES, Pipeline
from inspector.health.jobs import error_of, extraction_cause, is_given_up, next_chance, quota, when
from inspector.health.sources import is_local
from inspector.model import RolloutSummary, Store, Thread
from inspector.model.health import Fate, Outcome
from inspector.text.wording import count

_Answer = tuple[Outcome, str, str]  # with the message and the advice

_SAY_AGAIN = "To have it remembered, say it again in a new interactive thread, or ask Codex there to remember it."
_CONTINUE = "Send one more message in the thread to have it extracted again."
_SOURCES = {
    "exec": "It ran through `codex exec`.",
    "mcp": "It ran through Codex's MCP server.",
    "subagent": "It is a sub-agent's thread.",
}
_MODES = {
    "disabled": "Memory is disabled for this thread, by you, by a fix or by `generate_memories = false`.",
    "polluted": "It used web search or an MCP tool, and `disable_on_external_context` keeps such threads out.",
}


class Fates:
    """`threads` holds every thread, newest first, then those of which only a memory or a job is left."""

    def __init__(self, pipeline: Pipeline, store: Store) -> None:
        self._pipeline = pipeline
        self._summaries = {each.thread_id: each for each in store.summaries if each.thread_id and each.on_disk}
        threads = {thread.id: thread for thread in pipeline.threads}
        for thread_id, each in self._summaries.items():
            threads.setdefault(thread_id, Thread(thread_id, each.cwd, each.title, updated=each.updated))
        for thread_id in (*pipeline.rows, *pipeline.extraction_jobs):
            threads.setdefault(thread_id, Thread(thread_id))
        self.threads = list(threads.values())

    def of(self, thread: Thread) -> Fate:
        summary = self._summaries.get(thread.id)
        outcome, message, advice = self._answer(thread, summary)
        if outcome is not Outcome.EXCLUDED and thread.provider and is_local(self._pipeline.home, thread.provider):
            message += f" It was held with {thread.provider}, but Codex extracts with the provider of a later session."
        return Fate(thread, outcome, message, advice, summary.name if summary else None)

    def _answer(self, thread: Thread, summary: RolloutSummary | None) -> _Answer:
        row, job = self._pipeline.rows.get(thread.id), self._pipeline.extraction_jobs.get(thread.id)
        if thread.memory_mode in _MODES:
            leaving = " Its summary leaves the store at the next consolidation." if summary else ""
            return Outcome.EXCLUDED, _MODES[thread.memory_mode] + leaving, "" if summary else _SAY_AGAIN
        if job and job.status == "error":
            return self._failed(job, had_memory=summary is not None)
        if summary and (row is None or row.selected):
            return self._remembered(thread, summary, row)
        if row:
            return self._extracted(row)
        if job and job.status == "running":
            if self._pipeline.is_abandoned(job):
                return Outcome.FAILED, "Its extraction is stuck: Codex quit in the middle of it.", _CONTINUE
            return Outcome.WAITING, "Codex is extracting it at this moment.", ""
        if job and job.status == "done" and not (thread.updated and job.started and thread.updated > job.started):
            return self._left_no_row(thread)
        return self._not_extracted(thread)

    def _failed(self, job: Job, *, had_memory: bool) -> _Answer:
        cause = extraction_cause(job)
        message = f"Its extraction failed after {cause.name}: “{error_of(job)}”."
        if had_memory:
            message += " Only an earlier part of it is in memory."
        if is_given_up(job):
            return Outcome.FAILED, f"{message} Codex has no tries left.", cause.advice
        retry = f", from {when(job.retry_at)}" if job.retry_at else ""
        return Outcome.FAILED, f"{message} Codex will try {count(job.retry_remaining or 0, 'more time')}{retry}.", ""

    def _remembered(self, thread: Thread, summary: RolloutSummary, row: Extraction | None) -> _Answer:
        message = "Codex summarised it, and that account is in the store."
        if row and row.usage_count:
            message += f" Replies have cited it {'once' if row.usage_count == 1 else f'{row.usage_count:,} times'}."
        read_until = row.source_updated if row else summary.updated
        if read_until and thread.updated and thread.updated - read_until > timedelta(minutes=1) and not thread.archived:
            message += f" What was said after {when(read_until)} has not been extracted."
        if row and self._pipeline.is_expired(row):
            message += " It has expired, and leaves at the next consolidation."
        return Outcome.REMEMBERED, message, "Tasks get only what consolidation carried from it into the summary."

    def _extracted(self, row: Extraction) -> _Answer:
        pipeline = self._pipeline
        if pipeline.is_expired(row):
            days = pipeline.limit("max_unused_days")
            return Outcome.EXPIRED, f"It was extracted, but went {days} days without being cited.", _CONTINUE
        most = pipeline.limit("max_raw_memories_for_consolidation")
        passed_over = row.generated and pipeline.consolidated and row.generated <= pipeline.consolidated
        if passed_over and not row.selected and len(pipeline.rows) > most:
            message = f"It was extracted, but only the {most} most cited and most recent threads are consolidated."
            return Outcome.EXPIRED, message, "Raise `max_raw_memories_for_consolidation` under [memories]."
        return Outcome.WAITING, f"It was extracted, and waits for a consolidation: {next_chance(pipeline)}.", ""

    def _left_no_row(self, thread: Thread) -> _Answer:
        days = self._pipeline.limit("max_unused_days")
        if thread.updated is None or self._pipeline.now - thread.updated > timedelta(days=days):
            message = f"Codex read it. Either it kept nothing, or what it kept expired after {days} days uncited."
            return Outcome.EXPIRED, message, _SAY_AGAIN
        return Outcome.NOTHING_KEPT, "Codex read it, and its model found nothing worth keeping.", _SAY_AGAIN

    def _not_extracted(self, thread: Thread) -> _Answer:
        pipeline = self._pipeline
        if thread.source in UNEXTRACTED_SOURCES:
            return Outcome.EXCLUDED, f"{_SOURCES[thread.source]} Only interactive threads are remembered.", _SAY_AGAIN
        if thread.archived:
            return Outcome.EXCLUDED, "It was archived before Codex extracted it.", "Unarchive it in Codex."
        if not pipeline.home.memory_enabled:
            return Outcome.EXCLUDED, "Memory is switched off.", "Put `memories = true` under [features] in config.toml."
        if idle := pipeline.idle_from(thread):
            hours = count(pipeline.limit("min_rollout_idle_hours"), "hour")
            message = f"It is too recent: a thread must be idle for {hours}, which this one is at {when(idle)}."
            return Outcome.WAITING, message, "After that, send a message in another thread."
        days, batch = pipeline.limit("max_rollout_age_days"), pipeline.limit("max_rollouts_per_startup")
        pace = f"Each message that you send starts the extraction of at most {count(batch, 'thread')}, newest first."
        if not pipeline.is_known:
            old = f" It is too old to be extracted now: over {days} days." if pipeline.is_too_old(thread) else ""
            return (
                Outcome.UNKNOWN,
                f"It is not in memory, and there is no record of Codex's jobs to say why.{old}",
                _SAY_AGAIN,
            )
        if pipeline.is_too_old(thread):
            return Outcome.MISSED, f"It is too old: Codex did not get to it within {days} days. {pace}", _CONTINUE
        return Outcome.WAITING, f"It is in the queue. {pace}", quota(pipeline)
