"""What the error of a failed job means, and what helps. Extraction errors are free text; consolidation has codes."""

from __future__ import annotations

import re
from dataclasses import dataclass

from inspector.codex.databases import Job
from inspector.text.secrets import mask_secrets
from inspector.text.wording import one_line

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
