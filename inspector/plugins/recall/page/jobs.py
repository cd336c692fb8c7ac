"""What the page asks of the worker process. The window itself never loads the model or numpy."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inspector.model import Progress
from inspector.plugins.recall.codex.setup import is_installed
from inspector.plugins.recall.options import ModelMissing, locate
from inspector.plugins.recall.passages import Delivery, Link, Passage, Said, Tier, new_passage, now
from inspector.plugins.recall.search.answer import Answer, Query
from inspector.workspace import Workspace

if TYPE_CHECKING:
    from inspector.plugins.recall.memory import Recall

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


@dataclass(frozen=True)
class Tidying:
    moves: list[tuple[Passage, Tier, float]]
    merges: list[tuple[Passage, list[Passage]]]


def _recall(workspace: Workspace, progress: Progress | None = None) -> Recall:
    from inspector.plugins.recall.memory import Recall

    if not _open or _open[0].workspace is not workspace:
        release(workspace)
        _open.append(Recall(workspace))
    _open[0].progress = progress
    return _open[0]


def release(workspace: Workspace) -> None:
    while _open:
        _open.pop().release()


def overview(workspace: Workspace) -> Overview:
    recall, question = _recall(workspace), ""
    options = recall.options
    try:
        if not options.endpoint:
            locate(options.model, recall.hub)
    except ModelMissing as missing:
        question = missing.question
    return Overview(recall.store.count(), options.threshold, is_installed(workspace), question)


def newest(workspace: Workspace) -> list[Passage]:
    return sorted(_recall(workspace).passages(everything=True), key=lambda each: each.time)[::-1][:NEWEST]


def save_threshold(workspace: Workspace, threshold: float) -> None:
    workspace.settings.set("recall.threshold", threshold)


def fetch_model(workspace: Workspace, progress: Progress) -> None:
    from inspector.plugins.recall.memory import Recall

    with Recall(workspace, consent=lambda _: True, progress=progress) as recall:
        recall.load(recall.options)


def ask(workspace: Workspace, text: str, threshold: float, progress: Progress) -> Answer:
    recall = _recall(workspace, progress)
    return recall.ask(Query(text), options=replace(recall.options, threshold=threshold))


def detail(workspace: Workspace, passage_id: str | None) -> Detail | None:
    if passage_id is None:
        return None
    recall = _recall(workspace)
    passage = recall.find(passage_id)
    return Detail(passage, *recall.lineage(passage), recall.evidence(passage))


def topics(workspace: Workspace, progress: Progress) -> list[tuple[str, list[Passage]]]:
    from inspector.plugins.recall import consolidation

    return [(topic.title, topic.timeline) for topic in consolidation.topics(_recall(workspace, progress))[:NEWEST]]


def ledgers(workspace: Workspace) -> list[ThreadLedger]:
    recall, scopes = _recall(workspace), dict[str, list[Delivery]]()
    for row in recall.scopes.ledger():
        scopes.setdefault(row.scope, []).append(row)
    found = []
    for scope, rows in list(scopes.items())[::-1][:NEWEST]:
        thread, passages = workspace.conversations.thread(scope), recall.store.by_id(row.passage for row in rows)
        found.append(
            ThreadLedger(scope, thread.title if thread else "", [(row, passages[row.passage]) for row in rows])
        )
    return found


def add(workspace: Workspace, text: str, private: bool, links: dict[str, Any], progress: Progress) -> Passage:
    return _recall(workspace, progress).add(new_passage(text, private=private), **links)


def change(workspace: Workspace, passage_id: str, changes: dict[str, Any]) -> Passage:
    return _recall(workspace).change(passage_id, **changes)


def undo(workspace: Workspace, passage_id: str) -> None:
    _recall(workspace).undo(passage_id)


def delete(workspace: Workspace, passage_id: str) -> None:
    _recall(workspace).delete([passage_id])


def import_passages(workspace: Workspace, file: Path | None, progress: Progress) -> str:
    return _recall(workspace, progress).import_from(file).summary


def tidying(workspace: Workspace, progress: Progress) -> Tidying:
    from inspector.plugins.recall import consolidation

    recall = _recall(workspace, progress)
    return Tidying(
        [(move.passage, move.tier, move.strength) for move in consolidation.moves(recall, now())],
        [(merge.keep, merge.duplicates) for merge in consolidation.merges(recall)],
    )


def tidy(workspace: Workspace, agreed: Tidying) -> None:
    from inspector.plugins.recall import consolidation

    recall = _recall(workspace)
    with recall.transaction():
        for keep, duplicates in agreed.merges:
            recall.merge(keep.id, [each.id for each in duplicates])
        consolidation.apply_moves(recall, {passage.id: tier for passage, tier, _ in agreed.moves})
