"""Answers "why did Codex not remember this?", and shows what the next task gets."""

from __future__ import annotations

import os
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from inspector.codex.agents_md import agents_files, file_for, joined
from inspector.codex.databases import read_memory_database
from inspector.codex.injection import sent_summary
from inspector.codex.paths import local_path
from inspector.codex.pipeline import Pipeline
from inspector.codex.project_settings import in_folder
from inspector.context import Context
from inspector.health import configuration, cost, delivery, exclusions, files, guard, jobs, sources
from inspector.health.fates import Fates
from inspector.model import InspectorError, find_by_id
from inspector.model.health import Briefing, Check, Fate, State
from inspector.text.paths import project_key, user_path


class Health:
    """It reads Codex's databases once, and judges timers by `now`. Make a new one to look again."""

    def __init__(self, context: Context, now: datetime | None = None) -> None:
        self._context = context
        self._now = now or datetime.now(UTC)

    def checks(self) -> list[Check]:
        """Every check, problems first."""
        home, store, pipeline = self._context.home, self._context.store, self._pipeline
        conversations = self._context.conversations
        found = [
            configuration.switched_on(home),
            configuration.active_store(home),
            *files.summary(home, store),
            delivery.sent_to_tasks(pipeline, store, conversations),
            jobs.extractions(pipeline),
            jobs.consolidation(pipeline),
            delivery.notes(pipeline, store),
            guard.project_rules(self._context),
            guard.remembered(self._context),
            exclusions.left_out(self._context, self._now),
            sources.local_threads(pipeline, store, conversations),
            sources.extensions(store),
            sources.stray_files(store, is_copy=home.bare),
            cost.per_task(pipeline),
            cost.background(pipeline),
            files.references(home, store),
            files.readable([*home.problems, *store.problems, *pipeline.database.problems, *conversations.problems]),
        ]
        return sorted(found, key=lambda check: list(State).index(check.state))

    def thread(self, thread_id: str) -> Fate:
        """Why one thread was or was not remembered. Any unique prefix of its id will do."""
        thread = find_by_id(self._fates.threads, thread_id, "threads")
        if thread is None:
            raise InspectorError(
                f"This home has no thread with the id {thread_id!r}. Codex keeps no record of an ephemeral thread, "
                "and never remembers one. `health --recent 20` lists the newest threads."
            )
        return self._fates.of(self._context.conversations.thread(thread.id) or thread)

    def threads(self, limit: int | None = None) -> list[Fate]:
        """The same for the newest threads."""
        return [self._fates.of(thread) for thread in self._fates.threads[:limit]]

    def sees(self, project: Path | str | None = None) -> Briefing:
        """What a task that starts in `project` gets. With no project, what every task gets."""
        folder = user_path(project) if project else None
        if folder and not folder.is_dir():
            raise InspectorError(f"The project {folder} is not a folder on this machine.")
        home = self._context.home
        found = agents_files(home, folder)
        summary = sent_summary(in_folder(home, folder) if folder else home)
        rules = guard.delivered_in(self._context, folder) if folder else ""
        return Briefing(folder, summary, tuple(found), joined(found), rules)

    def projects(self) -> list[str]:
        """The folders on this machine in which Codex has worked, the latest first."""
        activity = self._context.conversations.activity()
        named = [summary.cwd for summary in reversed(self._context.store.summaries) if summary.cwd]
        folders: dict[str, str] = {}
        for folder in (*sorted(activity, key=activity.__getitem__, reverse=True), *named):
            path = local_path(folder, self._context.home.path)
            if path and os.path.isdir(path):  # noqa: PTH112 - Path raises if it is forbidden
                folders.setdefault(project_key(folder), str(path))
        return list(folders.values())

    def instructions_file(self, folder: Path | None = None) -> Path:
        """The AGENTS.md, or its stand-in, in which a new instruction for `folder` or for every project takes effect."""
        return file_for(self._context.home, folder)

    @cached_property
    def _pipeline(self) -> Pipeline:
        home = self._context.home
        return Pipeline(home, read_memory_database(home), self._context.conversations.threads(), self._now)

    @cached_property
    def _fates(self) -> Fates:
        return Fates(self._pipeline, self._context.store)
