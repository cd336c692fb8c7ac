"""What the page asks of the worker process. The window itself never loads the model or numpy."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from inspector.model import Progress
from inspector.plugins.recall.codex.setup import is_installed
from inspector.plugins.recall.memory import Recall
from inspector.plugins.recall.options import ModelMissing, locate
from inspector.plugins.recall.passages import Delivery, Link, Merge, Move, Passage, Said, Topic, new_passage, now
from inspector.plugins.recall.store import PassageStore
from inspector.workspace import Workspace

T = TypeVar("T")

NEWEST = 500  # how many passages, topics or threads a list shows

_open: list[Recall] = []


@dataclass(frozen=True)
class Overview:
    """`fetch` is the question to ask if the model is missing."""

    total: int
    threshold: float
    installed: bool
    fetch: str


@dataclass(frozen=True)
class Detail:
    passage: Passage
    links: list[Link]
    family: dict[str, Passage]
    evidence: list[Said]


@dataclass(frozen=True)
class ThreadLedger:
    scope: str
    title: str
    rows: list[tuple[Delivery, Passage]]


def is_set_up(workspace: Workspace) -> bool:
    return bool(PassageStore(workspace).count()) or is_installed(workspace)


def fetch_model(workspace: Workspace, progress: Progress) -> None:
    with Recall(workspace, consent=lambda _: True, progress=progress) as recall:
        recall.load(recall.options)


def with_recall(workspace: Workspace, progress: Progress, function: Callable[..., T], *arguments: object) -> T:
    """Run a method of Recall, or one of the functions below. The model stays loaded until `release`."""
    if not _open or _open[0].workspace is not workspace:
        release(workspace)
        _open.append(Recall(workspace, progress=progress))
    return function(_open[0], *arguments)


def release(workspace: Workspace) -> None:
    while _open:
        _open.pop().release()


def overview(recall: Recall) -> Overview:
    options, question = recall.options, ""
    try:
        if not options.endpoint:
            locate(options.model, recall.hub)
    except ModelMissing as missing:
        question = missing.question
    return Overview(recall.store.count(), options.threshold, is_installed(recall.workspace), question)


def newest(recall: Recall) -> list[Passage]:
    return sorted(recall.passages(everything=True), key=lambda each: each.time)[::-1][:NEWEST]


def detail(recall: Recall, passage_id: str | None) -> Detail | None:
    if passage_id is None:
        return None
    passage = recall.find(passage_id)
    return Detail(passage, *recall.lineage(passage), recall.evidence(passage))


def topics(recall: Recall) -> list[Topic]:
    from inspector.plugins.recall import consolidation

    return consolidation.topics(recall)[:NEWEST]


def ledgers(recall: Recall) -> list[ThreadLedger]:
    scopes: dict[str, list[Delivery]] = {}
    for row in recall.store.deliveries():
        scopes.setdefault(row.scope, []).append(row)
    found = []
    for scope, rows in list(scopes.items())[::-1][:NEWEST]:
        thread, passages = recall.workspace.conversations.thread(scope), recall.store.by_id(row.passage for row in rows)
        title = thread.title if thread else ""
        found.append(ThreadLedger(scope, title, [(row, passages[row.passage]) for row in rows]))
    return found


def import_passages(recall: Recall, file: Path | None) -> str:
    return recall.import_from(file).summary


def add(recall: Recall, text: str, private: bool, links: dict[str, Any]) -> Passage:
    return recall.add(new_passage(text, private=private), **links)


def proposals(recall: Recall) -> tuple[list[Move], list[Merge]]:
    from inspector.plugins.recall import consolidation

    return recall.moves(now()), consolidation.merges(recall)
