"""Checks of what feeds memory besides ordinary threads: extensions, stray files, and threads with a local model."""

from __future__ import annotations

import os
import re
from collections import Counter
from contextlib import suppress
from functools import partial

from inspector.codex.home import Home
from inspector.codex.pipeline import UNEXTRACTED_SOURCES, Pipeline
from inspector.codex.providers import chosen_provider, is_remote, provider_name
from inspector.model import (
    HANDBOOK_FILE,
    RAW_MEMORIES_FILE,
    SUMMARIES_FOLDER,
    SUMMARY_FILE,
    Conversations,
    Kind,
    Store,
    Thread,
)
from inspector.model.health import Check, State, first_few
from inspector.text.wording import count, well_formed

_CODEX_OWN = {SUMMARY_FILE, HANDBOOK_FILE, RAW_MEMORIES_FILE, SUMMARIES_FOLDER, "skills", "extensions"}
_NO_MEMORY = {"phase2_workspace_diff.md", "desktop.ini", "thumbs.db"}
_LOCAL_NAME = re.compile(r"llama|lm.?studio|vllm|mlx|local|\boss\b", re.IGNORECASE)


def extensions(store: Store) -> Check:
    check = partial(Check, "extensions", "Extensions")
    files = (entries[0] for entries in store.by_file.values() if entries[0].kind is Kind.RESOURCE)
    sizes = Counter(entry.extension for entry in files)
    if not sizes:
        return check(State.OK, "No extension has handed Codex anything to remember.")
    named = ", ".join(f"{name} ({count(size, 'file')})" for name, size in sizes.items())
    return check(State.OK, f"Consolidation also learns from {named}. You did not type what these hold.")


def stray_files(store: Store, *, is_copy: bool) -> Check:
    """Codex sends only the summary, and tells a task where to find its own files. No task hears of any other."""
    check = partial(Check, "stray-files", "Stray files")
    names: list[str] = []
    with suppress(OSError):
        names = sorted(map(well_formed, os.listdir(store.root)))  # noqa: PTH208
    others = [name for name in names if name not in _CODEX_OWN and name.casefold() not in _NO_MEMORY and name[0] != "."]
    held = [file for file in store.by_file if file.partition("/")[0] in others]
    # A copy of a store may stand among other things, so there only what reads as memory counts.
    stray = held + [name for name in others if not is_copy and name not in held and (store.root / name).is_file()]
    index = [entry.text for file in (SUMMARY_FILE, HANDBOOK_FILE) for entry in store.by_file.get(file, ()) if stray]
    unnamed = [file for file in stray if not any(file in text.replace("\\", "/") for text in index)]
    if not unnamed:
        return check(State.OK, "Every file in the store is Codex's own, or one that memory points to.")
    return check(
        State.PROBLEM,
        f"No task is sent or told of {count(len(unnamed), 'file')} in the store. Only a consolidation sees such a "
        "file, when it changes, and may copy from it or ignore it.",
        "Put what must hold into the summary with `remember`, or into AGENTS.md. Keep backups outside the store.",
        first_few(unnamed),
    )


def local_threads(pipeline: Pipeline, store: Store, conversations: Conversations) -> Check:
    """Codex extracts a thread with the provider of whichever session starts the pass, and not with the thread's own."""
    check, home = partial(Check, "local-threads", "Threads with a local model"), pipeline.home
    if home.bare:
        return check(State.SKIPPED, "There are no conversations to look at.")
    extracted = {*pipeline.extraction_jobs, *pipeline.rows, *(summary.thread_id for summary in store.summaries)}
    threads = [
        (conversations.head(each.id) or each) if each.provider is None and each.id in extracted else each
        for each in pipeline.threads
    ]
    providers = {each.provider for each in threads if each.provider}
    local = {provider for provider in providers if is_local(home, provider)}
    remote = {provider for provider in (*providers, chosen_provider(home)) if is_remote(home, provider)}
    held = [each for each in threads if each.provider in local and each.memory_mode in (None, "enabled")]
    if chosen_provider(home) not in remote:  # then only a later thread with another provider can have sent one
        last = max((each.updated for each in threads if each.provider in remote and each.updated), default=None)
        held = [each for each in held if last and each.updated and each.updated <= last]
    sent = [each for each in held if each.id in extracted]
    due = [each for each in held if each.id not in extracted and _is_due(pipeline, each)]
    if not sent and not due:
        return check(State.OK, "No thread that was held with a local model is in memory or due for a remote one.")
    fates = [f"{len(sent):,} sent for extraction"] * bool(sent) + [f"{len(due):,} still due for it"] * bool(due)
    named = " and ".join(sorted({each.provider or "" for each in (*sent, *due)}))
    return check(
        State.PROBLEM,
        f"Threads that you held with a local model ({named}) feed memory: {' and '.join(fates)}. Codex extracts a "
        "whole thread with the provider of whichever session runs next, and sends what it learns to every task. "
        f"You also use {' and '.join(sorted(provider_name(home, each) for each in remote))}.",
        "`exclude --provider NAME` keeps them out of memory, though it cannot call back what was sent. A session that "
        "starts with `-c memories.generate_memories=false` is never extracted.",
        first_few(
            [
                f"Thread {each.id}, with {each.provider}, {fate}."
                for group, fate in ((due, "is due"), (sent, "was sent for extraction"))
                for each in group
            ]
        ),
    )


def is_local(home: Home, provider: str) -> bool:
    """By its address, or by its name if the settings give none."""
    has_address = provider_name(home, provider).startswith(f"{provider} at ")
    return not is_remote(home, provider) and (has_address or _LOCAL_NAME.search(provider) is not None)


def _is_due(pipeline: Pipeline, thread: Thread) -> bool:
    is_passed_over = thread.source in UNEXTRACTED_SOURCES or thread.archived or pipeline.is_too_old(thread)
    return pipeline.home.memory_enabled and not is_passed_over
