"""Checks of Codex's background jobs, and what their errors mean. Codex itself never says when they fail."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from inspector.codex.databases import Job
from inspector.codex.pipeline import COOLDOWN, LEASE, Pipeline
from inspector.model.health import Check, State
from inspector.text.secrets import mask_secrets
from inspector.text.wording import count, one_line

_OVERDUE = timedelta(days=3)  # of use without a consolidation; a low quota explains a day or two
_RUNAWAY = timedelta(hours=2)
_EXAMPLES = 3
_NUDGE = "Restart Codex, send a message, and leave it open for a few minutes."
_extractions = partial(Check, "extractions", "Extractions")
_consolidation = partial(Check, "consolidation", "Consolidation")
_AGAIN = "send one more message in the thread: that gives it new tries"


@dataclass(frozen=True, slots=True)
class Cause:
    name: str
    advice: str


_EXTRACTION = {
    r"context.{0,20}(?:window|length|overflow|limit)|ran out of room|too (?:long|large|many tokens)|\b413\b": Cause(
        "a context overflow",
        "The thread is too long for the model, and would fail the same way again. Say what matters in a short new "
        "thread, or ask Codex to remember it as a note.",
    ),
    r"\b429\b|rate.?limit|usage.?limit|quota|too many requests": Cause(
        "a used-up quota", f"Wait until your quota resets, then {_AGAIN}."
    ),
    r"\b40[13]\b|unauthori[sz]ed|forbidden|api.?key|(?:refresh|access).token|log ?in|sign ?in": Cause(
        "a refused login", f"Run `codex login`, then {_AGAIN}."
    ),
    r"model.{0,80}(?:not.(?:found|supported|available|exist)|unsupported)|(?:unknown|invalid).model": Cause(
        "a model that is not available",
        f"Set `extract_model` under [memories] to a model that your provider offers, then {_AGAIN}.",
    ),
    r"\b5\d\d\b|unavailable|overloaded|high demand|capacity|server error|gateway": Cause(
        "a server error", f"The outage was probably temporary. To retry, {_AGAIN}."
    ),
    r"timed? ?out|disconnect|connection|network|sending request|\bdns\b": Cause(
        "a lost connection", f"Check your network or proxy, then {_AGAIN}."
    ),
    r"no such file|not found|failed to (?:load|read|open)|permission denied": Cause(
        "a rollout that cannot be read", "Restore the thread's file under sessions/, or say it again in a new thread."
    ),
    r"json|pars(?:e|ing)|expected value|missing field|unknown field|schema": Cause(
        "a reply that Codex could not parse",
        f"If this is common, set `extract_model` under [memories] to a model with structured output. Then {_AGAIN}.",
    ),
}
_UNKNOWN = Cause("another error", f"To retry, {_AGAIN}. If it fails again, report the error to Codex's makers.")
_CONSOLIDATION = {
    "invalid_artifacts": "The agent left files that Codex does not accept. See Summary format and Summary size.",
    "spawn_agent": "The agent could not be started. Check that Codex's sandbox works, and that you are logged in.",
    "sandbox": "Codex could not set up the agent's sandbox. Check that your settings let it write to the store.",
    "agent": "The agent stopped with an error. Check your login, quota and network, and `consolidation_model` if set.",
    "workspace": "Codex could not prepare or commit the store. Check the folder's permissions and the disk's space.",
}


def extractions(pipeline: Pipeline) -> Check:
    if not pipeline.is_known:
        return _extractions(State.SKIPPED, _why_unknown(pipeline))
    jobs = list(pipeline.extraction_jobs.values())
    failed = [job for job in jobs if job.status == "error"]
    stuck = [job for job in jobs if pipeline.is_abandoned(job)]
    if not failed and not stuck:
        message = f"None of {count(len(jobs), 'extraction')} failed." if jobs else "No thread has been extracted yet."
        return _extractions(State.OK, message)
    by_cause: dict[Cause, list[Job]] = {}
    for job in sorted(failed, key=lambda job: job.finished or pipeline.now, reverse=True):
        by_cause.setdefault(extraction_cause(job), []).append(job)
    remedies = {_failures(cause, group): cause.advice for cause, group in by_cause.items()}
    if stuck:
        remedies[f"{len(stuck):,} stuck, because Codex quit in the middle ({_threads(stuck)})."] = _NUDGE
    advice, details = next(iter(remedies.values())), tuple(remedies)
    if len(remedies) > 1:
        advice, details = "Follow the advice given with each cause.", tuple(map(" ".join, remedies.items()))
    lost, bad = sum(map(is_given_up, failed)), len(failed) + len(stuck)
    verb = "failed or got stuck" if stuck else "failed"
    outlook = (
        f"Codex has given up on {count(lost, 'thread')}."
        if lost
        else "Codex will try again while the threads are recent."
    )
    return _extractions(
        State.PROBLEM if lost or stuck else State.WAITING,
        f"{bad:,} of {count(len(jobs), 'extraction')} {verb} ({bad / len(jobs):.0%}). {outlook}",
        advice,
        details,
    )


def _failures(cause: Cause, jobs: list[Job]) -> str:
    return f"{len(jobs):,} after {cause.name} ({_threads(jobs)}): “{error_of(jobs[0])}”."


def _threads(jobs: list[Job]) -> str:
    ids = ", ".join(job.key for job in jobs[:_EXAMPLES])
    return f"thread {ids}" if len(jobs) == 1 else f"threads {ids}{' and others' if len(jobs) > _EXAMPLES else ''}"


def consolidation(pipeline: Pipeline) -> Check:
    if not pipeline.is_known:
        return _consolidation(State.SKIPPED, _why_unknown(pipeline))
    job = pipeline.database.consolidation
    if job is None:
        return _consolidation(State.OK, "No consolidation has run yet.")
    if job.status == "running":
        return _running(pipeline, job)
    if job.status == "error" or job.last_error:
        ended = f" at {when(job.finished)}" if job.finished else ""
        return _consolidation(
            State.PROBLEM,
            f"The last consolidation failed{ended} with “{error_of(job)}”. Nothing new reaches the summary.",
            f"{consolidation_advice(job)} Codex tries again {next_chance(pipeline)}.",
        )
    last = f"The last consolidation ended at {when(job.finished)}." if job.finished else "None has ever finished."
    if job.status == "pending" and _is_stuck(pipeline, job):
        return _consolidation(
            State.PROBLEM,
            f"Consolidation is stuck: its job is pending, with no lease and no error, and no Codex took it up. {last}",
            f"{_NUDGE} {quota(pipeline)} Do not edit its database.",
        )
    used = pipeline.last_pass
    if pipeline.home.memory_enabled and job.finished and used and used - job.finished > _OVERDUE:
        return _consolidation(
            State.PROBLEM,
            f"Consolidation has stopped. {last} You used Codex as late as {when(used)}, and none has run since.",
            f"{_NUDGE} {quota(pipeline)}",
        )
    cooldown = "is running" if pipeline.next_consolidation else "is over"
    pause = f" The cooldown of {COOLDOWN.seconds // 3600} hours {cooldown}." if job.finished else ""
    return _consolidation(State.OK, f"{last}{pause} Codex can consolidate again {next_chance(pipeline)}.")


def _running(pipeline: Pipeline, job: Job) -> Check:
    since = f" since {when(job.started)}" if job.started else ""
    if pipeline.is_abandoned(job):
        return _consolidation(
            State.PROBLEM,
            f"Consolidation is stuck: it is marked as running{since}, but Codex quit and its lease has expired.",
            _NUDGE,
        )
    # Codex renews the lease while its agent works, so one that has quit does not count as running on.
    worked = job.lease_until - LEASE - job.started if job.started and job.lease_until else timedelta()
    if worked > _RUNAWAY:
        hours = count(round(worked / timedelta(hours=1)), "hour")
        return _consolidation(
            State.PROBLEM,
            f"Consolidation is running away: its agent has worked for {hours}{since}, on your quota.",
            "Quit every Codex, the desktop app and editors too, which stops the agent. If it happens again, set "
            "`consolidation_model` under [memories] to another model, or switch memory off.",
        )
    return _consolidation(State.OK, f"A consolidation has been running{since}.")


def _is_stuck(pipeline: Pipeline, job: Job) -> bool:
    """A job is rightly pending from a new extraction until the first message after the cooldown."""
    extracted = max(filter(None, (each.finished for each in pipeline.extraction_jobs.values())), default=None)
    if extracted is None or (job.finished and extracted <= job.finished):
        return True
    if job.finished is None:
        return pipeline.now - extracted > LEASE
    due = job.finished + COOLDOWN
    used = pipeline.last_pass or extracted
    # One long turn can end well after it began, and only its beginning starts a pass.
    return pipeline.now - extracted > timedelta(minutes=5) and (extracted > due or used > due + LEASE)


def _why_unknown(pipeline: Pipeline) -> str:
    return "Codex's memory database cannot be read." if pipeline.database.path else "There is no memory database here."


def error_of(job: Job) -> str:
    """On one line. Error text can echo a request, and with it a key."""
    return one_line(mask_secrets(job.last_error or "no error was recorded"), 240).rstrip(".")


def extraction_cause(job: Job) -> Cause:
    error = (job.last_error or "").casefold()
    return next((cause for pattern, cause in _EXTRACTION.items() if re.search(pattern, error)), _UNKNOWN)


def consolidation_advice(job: Job) -> str:
    known = (advice for code, advice in _CONSOLIDATION.items() if code in (job.last_error or ""))
    return next(known, "If it fails again, report the error to Codex's makers.")


def is_given_up(job: Job) -> bool:
    return job.status == "error" and not (job.retry_remaining or 0) > 0


def when(time: datetime) -> str:
    """In the user's own time zone."""
    try:
        return f"{time.astimezone():%Y-%m-%d %H:%M}"
    except (OverflowError, OSError, ValueError):
        return f"{time:%Y-%m-%d %H:%M} UTC"


def next_chance(pipeline: Pipeline) -> str:
    """When Codex may consolidate next."""
    if not pipeline.home.memory_enabled:
        return "once memory is switched on"
    if earliest := pipeline.next_consolidation:
        return f"at {when(earliest)} at the earliest, with your first message after that"
    return "with your next message at the earliest"


def quota(pipeline: Pipeline) -> str:
    least = pipeline.limit("min_rate_limit_remaining_percent")
    return f"Codex skips all memory work while less than {least}% of your quota is left."
