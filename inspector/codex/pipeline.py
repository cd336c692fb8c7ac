"""The rules and timers by which Codex turns threads into memory, and where they stand in one home."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from inspector.codex.databases import EXTRACTION, Extraction, Job, MemoryDatabase
from inspector.codex.home import Home
from inspector.model import Layout, Thread

COOLDOWN = timedelta(hours=6)  # between two consolidations
LEASE = timedelta(hours=1)
UNEXTRACTED_SOURCES = ("exec", "mcp", "subagent")
_RENEWED_WITHIN = timedelta(minutes=5)  # a Codex at work renews its lease every 90 seconds
_LOCKS_SINCE = (0, 167)


def may_be_at_work(home: Home, layout: Layout, lease_until: datetime) -> bool:
    """For one who holds a store's lock: whether a consolidation's lease may be more than the leftover of a crash.

    A Codex that picks v2 also takes its lock. So there a lease counts only while it is renewed, and only if the home
    is in use by an older Codex, or from across the border between Windows and WSL, which locks do not cross.
    """
    left = lease_until - datetime.now(UTC)
    if layout is Layout.V1:
        return left > timedelta(0)
    if left < LEASE - _RENEWED_WITHIN:
        return False
    from inspector.codex.recent import recent_starts

    is_told = home.setting("memories", "version") == Layout.V2 or home.setting("memories", "dual_write")
    return any(
        (is_told and start.release and start.release < _LOCKS_SINCE)
        or (start.cwd and start.cwd.startswith("/") == (os.name == "nt"))
        for start in recent_starts(home.path)
    )


@dataclass(frozen=True)
class Pipeline:
    """Codex has no timer: a pass of extraction and consolidation starts only when the user sends a message."""

    home: Home
    database: MemoryDatabase
    threads: Sequence[Thread]  # newest first
    now: datetime

    def limit(self, key: str) -> int:
        return self.home.number(key)

    @property
    def is_known(self) -> bool:
        """Whether Codex's record of its jobs could be read."""
        return self.database.path is not None and not self.database.problems

    @cached_property
    def rows(self) -> dict[str, Extraction]:
        return {row.thread_id: row for row in self.database.extractions}

    @cached_property
    def extraction_jobs(self) -> dict[str, Job]:
        return {job.key: job for job in self.database.jobs if job.kind == EXTRACTION}

    @cached_property
    def consolidated(self) -> datetime | None:
        """When the last consolidation ended, unless it failed."""
        job = self.database.consolidation
        return job.finished if job and job.status != "error" and not job.last_error else None

    @cached_property
    def next_consolidation(self) -> datetime | None:
        """The time before which Codex will not consolidate, or None if its next pass may."""
        job = self.database.consolidation
        if job is None:
            return None
        lease = job.lease_until if job.status == "running" else None
        waits = (job.retry_at, lease, self.consolidated and self.consolidated + COOLDOWN)
        return max((wait for wait in waits if wait and wait > self.now), default=None)

    @cached_property
    def last_pass(self) -> datetime | None:
        """The last time at which a pass ran, or should have."""
        turns = (thread.updated for thread in self.threads if not thread.is_subagent)
        jobs = (job.started or job.finished for job in self.extraction_jobs.values())
        return max(filter(None, (*turns, *jobs)), default=None)

    def is_abandoned(self, job: Job) -> bool:
        """Codex quit in the middle of it, and its lease has run out."""
        return job.status == "running" and (job.lease_until is None or job.lease_until <= self.now)

    def is_expired(self, row: Extraction) -> bool:
        used = row.last_usage or row.source_updated
        return used is not None and self.now - used > timedelta(days=self.limit("max_unused_days"))

    def is_too_old(self, thread: Thread) -> bool:
        age = timedelta(days=self.limit("max_rollout_age_days"))
        return thread.updated is not None and self.now - thread.updated > age

    def idle_from(self, thread: Thread) -> datetime | None:
        """When a thread that is still too fresh may be extracted."""
        idle = timedelta(hours=self.limit("min_rollout_idle_hours"))
        return thread.updated + idle if thread.updated and self.now - thread.updated < idle else None
