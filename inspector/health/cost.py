"""What memory adds to each task, and what Codex's background work used, as far as Codex records it."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from inspector.codex.injection import BYTES_PER_TOKEN, sent_summary
from inspector.codex.logs import Work, read_memory_log
from inspector.codex.pipeline import Pipeline
from inspector.codex.providers import chosen_provider, provider_name
from inspector.model import Layout
from inspector.model.health import Check, State
from inspector.text.wording import count

# Codex's own text on how to use memory, which comes with every summary. Measured on the rig.
INSTRUCTION_BYTES = {Layout.V1: 6800, Layout.V2: 2150}
_DAYS = 7


def per_task(pipeline: Pipeline) -> Check:
    check, home = partial(Check, "task-cost", "Cost of each task"), pipeline.home
    sent = sent_summary(home)
    if sent.withheld:
        return check(State.OK, "Nothing is sent, so memory adds nothing to a task.", figures={"tokens": 0})
    summary = -(-len(sent.text.encode()) // BYTES_PER_TOKEN)
    instructions = INSTRUCTION_BYTES[home.active] // BYTES_PER_TOKEN
    return check(
        State.OK,
        f"Memory adds about {summary + instructions:,} tokens to every request of a task: {summary:,} for the summary, "
        f"and {instructions:,} for Codex's instructions on using it.",
        details=(
            f"That is at Codex's own estimate of {BYTES_PER_TOKEN} bytes to a token. After a task's first request, "
            "most providers charge it as cached input. Files that a task looks up in memory come on top.",
        ),
        figures={"tokens": summary + instructions, "summary_tokens": summary},
    )


def background(pipeline: Pipeline) -> Check:
    check = partial(Check, "background-cost", "Cost in the background")
    if not pipeline.is_known:
        return check(State.SKIPPED, "There is no record of Codex's jobs here.")
    since = pipeline.now - timedelta(days=_DAYS)
    log = read_memory_log(pipeline.home, {thread.id for thread in pipeline.threads})
    passes, runs = (
        [work for work in logged if work.time and work.time >= since]
        for logged in (log.extractions, log.consolidations)
    )
    # A thread has one job however often it was extracted, and the log may have been cut.
    jobs = sum(job.started is not None and job.started >= since for job in pipeline.extraction_jobs.values())
    extractions = max(jobs, sum(work.count for work in passes))
    tokens = sum(work.tokens for work in runs)
    extracted = f"Codex ran {count(extractions, 'extraction')}{_destinations(passes)}"
    sentences = [
        f"In the last {_DAYS} days {extracted}.",
        "It records no tokens for extraction." if extractions else "",
    ]
    if runs:
        used = f"at least {tokens:,} tokens in {count(sum(work.count for work in runs), 'request')}"
        used = f" used {used}" if tokens else " ran, whose tokens are not in the log"
        sentences.append(f"{count(len(runs), 'consolidation')}{_destinations(runs)}{used}.")
    else:
        sentences.append("Its log shows no consolidation, and only the log would say what one used.")
    if not any(work.host for work in (*passes, *runs)):
        provider = provider_name(pipeline.home, chosen_provider(pipeline.home))
        sentences.append(f"The provider is not recorded; your settings name {provider}.")
    return check(
        State.OK,
        " ".join(filter(None, sentences)),
        details=(
            "Codex drops old lines from its log, and keeps none with `enabled = false` under [feedback]. It records no "
            "price, no share of your quota, and not which tokens were cached.",
        ),
        figures={"days": _DAYS, "extractions": extractions, "consolidations": len(runs)}
        | ({"consolidation_tokens": tokens} if tokens else {}),
    )


def _destinations(works: Sequence[Work]) -> str:
    used = dict.fromkeys(" at ".join(filter(None, (work.model, work.host))) for work in works if work.model)
    return f" with {' and '.join(used)}" if used else ""
